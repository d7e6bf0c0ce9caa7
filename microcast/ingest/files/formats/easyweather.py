"""EasyWeather, the program of Fine Offset stations such as the PCE-FWS 20 and the WH1080."""

from microcast.core.variables import STATION_VARIABLES
from microcast.ingest.files.formats.declaration import Format, has, headed, headerless
from microcast.ingest.files.table import Table

_STAMP = r"\d+[-./]\d+[-./]\d+ \d+:.*"
_AIR = ("Interval", "Indoor Humidity", "Indoor Temperature", "Outdoor Humidity", "Outdoor Temperature")

# These are sums over a sliding week and month, not running totals.
_SLIDING = dict.fromkeys(f"{span} rainfall{unit}" for span in ("week", "month") for unit in ("", " mm", " inch", " in"))

EASYWEATHER = Format(
    "EasyWeather", has("no", "time", "interval", "outdoor"), variables=_SLIDING, date_orders=("dmy", "mdy")
)

# The same export without its header, and so without units.
EASYWEATHER_BARE = Format(
    "EasyWeather",
    lambda table: headerless(table, r"[\d.]+", _STAMP, r"[\d.]+", columns=19),
    date_orders=("dmy", "mdy"),
    prepare=headed(
        *("No", "Time", *_AIR, "Absolute Pressure", "Wind", "Gust", "Direction", "Relative Pressure", "Dew Point"),
        *("Wind Chill", "Hour Rainfall", "24 Hour Rainfall", "Week Rainfall", "Month Rainfall", "Total Rainfall"),
    ),
    variables=_SLIDING,
)


def _name_data_file(table: Table) -> Table:
    """Its first stamp tells when the row was fetched from the console, so it is hidden."""
    table.sample = [[number, "", *rest] for number, _, *rest in table.sample]
    values = ("", "", "Absolute Pressure", "", "Wind", "", "Gust", "", "", "Direction")
    return headed("No", "", "Time", *_AIR, *values)(table)


# EasyWeather.dat, the program's own store, which is always metric.
EASYWEATHER_DAT = Format(
    "EasyWeather.dat",
    lambda table: headerless(table, r"\d+", _STAMP, _STAMP, columns=30),
    units=STATION_VARIABLES,
    prepare=_name_data_file,
)
