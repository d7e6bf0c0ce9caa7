"""Running every check. One that fails never stops the next."""

from collections.abc import Callable, Iterator
from datetime import datetime

from microcast.config import Settings, load_settings
from microcast.core.errors import MicrocastError, StoreBusyError, ThrottledError
from microcast.core.home import Home
from microcast.operations.doctor import installation, station, weather_model
from microcast.operations.doctor.findings import Finding

CHECKS: dict[str, Callable[[Home, Settings, datetime], Finding]] = {
    "config": installation.check_config,
    "disk": installation.check_disk,
    "clock": weather_model.check_clock,
    "station": station.check_station,
    "readings": station.check_readings,
    "time zone": station.check_shift,
    "coverage": weather_model.check_coverage,
    "model runs": weather_model.check_runs,
    "daemon": installation.check_daemon,
}


def diagnose(home: Home, now: datetime) -> Iterator[tuple[str, Finding]]:
    try:
        settings = load_settings(home)
    except (MicrocastError, OSError) as error:
        yield "config", _failure(error)
        return
    for name, check in CHECKS.items():
        try:
            finding = check(home, settings, now)
        except (MicrocastError, OSError) as error:
            finding = _failure(error)
        yield name, finding


def _failure(error: MicrocastError | OSError) -> Finding:
    if isinstance(error, OSError):
        return Finding("fault", f"{error}.", "Check the path, its permissions and the free disk space.")
    passing = isinstance(error, StoreBusyError | ThrottledError)
    return Finding("warning" if passing else "fault", error.cause, error.remedy)
