"""The monthly logs of Cumulus and Cumulus MX, which have neither a header nor units."""

from microcast.ingest.files.formats.declaration import Format, headed, headerless

_VALUES = (
    *("Outdoor Temperature", "Outdoor Humidity", "Dew Point", "Wind Speed", "Gust", "Wind Direction", "Rain Rate"),
    *("Rain Today", "Pressure", "Rain Counter", "Indoor Temperature", "Indoor Humidity", "Latest Gust", "Wind Chill"),
    *("Heat Index", "UV Index", "Solar Radiation"),
)
_DATE, _CLOCK, _NUMBER = r"\d\d[-./]\d\d[-./]\d\d", r"\d\d[:.]\d\d", r"-?[\d.,]+"

# The day comes first in every country.
CUMULUS = Format(
    "Cumulus",
    lambda table: headerless(table, _DATE, _CLOCK, _NUMBER, r"\d{1,3}([.,]0)?", columns=15),
    date_orders=("dmy",),
    prepare=headed("Date", "Time", *_VALUES),
)

# Later versions of MX write the date and time in one column, and the Unix time in the next.
CUMULUS_MX = Format(
    "Cumulus MX",
    lambda table: headerless(table, f"{_DATE} {_CLOCK}", r"\d{10}", _NUMBER, columns=15),
    prepare=headed("Date", "Timestamp", *_VALUES),
)
