"""EasyWeather, the program of Fine Offset stations such as the PCE-FWS 20 and the WH1080."""

from microcast.importers.formats.declaration import Format, has, headed, headerless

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
