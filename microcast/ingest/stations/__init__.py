"""Where live readings come from.

A new service is one entry in `core.station_sources`, and one module here with a subclass of `Cloud`: its `url`, its
`limits`, `_between` for one window of history, `_devices`, and `_sensors` if a device has several thermometers. Pacing,
windows, malformed replies, `init` and `doctor` follow from that. A synthetic server in
`tests/support/station_services.py` gives it the tests that all clouds share.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from microcast.core.errors import ConfigError
from microcast.core.home import Home
from microcast.core.station_sources import SOURCES

if TYPE_CHECKING:
    from microcast.config import Settings
    from microcast.ingest.stations.station import Station


def require_keys(settings: "Settings") -> None:
    """Checked on use rather than on loading, so that a missing key stops no report."""
    source = SOURCES[settings.station.source]
    if missing := [key for key in source.needs if not getattr(settings.station, key)]:
        raise ConfigError(
            f'[station] source = "{settings.station.source}" also needs {" and ".join(missing)}.',
            "Add that to the config, or run `microcast init`.",
        )


def open_station(settings: "Settings", home: Home) -> "Station | None":
    """The configured station, or None where there is nothing to poll. Opening makes no request."""
    require_keys(settings)
    module, _, name = SOURCES[settings.station.source].station.partition(".")
    if not module:
        return None
    station: Station = getattr(import_module(f"{__name__}.{module}"), name)(settings, home)
    return station
