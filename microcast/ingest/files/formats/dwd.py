"""The hourly and ten-minute `produkt` files of the DWD's Climate Data Center."""

from datetime import UTC

from microcast.core.variables import STATION_VARIABLES
from microcast.ingest.files.formats.declaration import Format, has

_COLUMNS = {
    "temperature": ("tt tu", "tt 10", "tt", "tt std"),
    "humidity": ("rf tu", "rf 10", "rf std"),
    "pressure": ("p0", "pp 10", "p std"),
    "wind_speed": ("f", "ff", "ff 10"),
    "wind_gust": ("fx 911", "fx 10"),
    "wind_direction": ("d", "dd", "dd 10"),
    "rain": ("r1", "rws 10"),
}

DWD = Format(
    "DWD",
    has("stations id", "mess datum"),
    variables={column: variable for variable, columns in _COLUMNS.items() for column in columns},
    units=STATION_VARIABLES,
    zone=UTC,
)
