"""The CSV form of the Tempest API's observations, which are metric whatever the app shows."""

from microcast.importers.formats.declaration import Format, has
from microcast.variables import STATION_VARIABLES

TEMPEST = Format(
    "Tempest",
    has("timestamp", "wind lull"),
    variables={"precip": "rain", "local daily precip": None, "precip final": None, "local daily precip final": None},
    units=STATION_VARIABLES,
)
