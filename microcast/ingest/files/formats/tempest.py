"""The CSV form of the Tempest API's observations, which are metric whatever the app shows."""

from microcast.core.variables import STATION_VARIABLES
from microcast.ingest.files.formats.declaration import Format, has

TEMPEST = Format(
    "Tempest",
    has("timestamp", "wind lull"),
    variables={"precip": "rain", "local daily precip": None, "precip final": None, "local daily precip final": None},
    units=STATION_VARIABLES,
)
