"""The checks of this computer, and the list of all checks. One that fails never stops the next."""

import shlex
import shutil
from collections.abc import Callable, Iterator
from datetime import datetime

from microcast.config import Settings, load_settings
from microcast.core.errors import MicrocastError, StoreBusyError, ThrottledError
from microcast.core.home import Home
from microcast.core.job_health import is_running
from microcast.operations.doctor import station, weather_model
from microcast.operations.doctor.findings import Finding
from microcast.operations.status import read_status
from microcast.operations.troubles import data_folder, disk_fault
from microcast.presentation.status_text import CATCHING_UP

LEAST_FREE_MEGABYTES = 100


def check_config(home: Home, settings: Settings, now: datetime) -> Finding:
    if settings.secrets() and home.config.stat().st_mode & 0o044:
        remedy = f"Run `chmod 600 {shlex.quote(str(home.config))}`."
        return Finding("warning", "Other users of this computer can read the config, which may hold keys.", remedy)
    return Finding("ok", f"{home.config} is valid.")


def check_disk(home: Home, settings: Settings, now: datetime) -> Finding:
    if fault := disk_fault(home):
        return Finding("fault", fault)
    folder = data_folder(home)
    free = shutil.disk_usage(folder).free / 1e6
    # A backup or an upgrade needs room for a copy of the database.
    needed = LEAST_FREE_MEGABYTES + (2 * home.database.stat().st_size / 1e6 if home.database.exists() else 0)
    detail = f"{free:,.0f} MB are free in {folder}."
    if free < needed:
        return Finding("fault", detail, f"Make it at least {needed:,.0f} MB; old backups are in {home.backups}.")
    return Finding("ok", detail)


def check_daemon(home: Home, settings: Settings, now: datetime) -> Finding:
    if not is_running(home):
        remedy = "Run `microcast daemon install`, or `microcast daemon start`."
        if settings.alerts.urls:
            return Finding("fault", "It is not running, so no warnings go out.", remedy)
        return Finding("warning", "It is not running.", remedy)
    status = read_status(home, settings, now)
    if status.problems:
        return Finding("fault", " ".join(status.problems))
    if failing := [f"Its {name} job fails: {job.error}" for name, job in status.health.jobs.items() if job.error]:
        return Finding("warning", " ".join(failing), "`microcast daemon logs` has the details.")
    return Finding("warning", CATCHING_UP) if status.catching_up else Finding("ok", "It is running.")


CHECKS: dict[str, Callable[[Home, Settings, datetime], Finding]] = {
    "config": check_config,
    "disk": check_disk,
    "clock": weather_model.check_clock,
    "station": station.check_station,
    "readings": station.check_readings,
    "time zone": station.check_shift,
    "coverage": weather_model.check_coverage,
    "model runs": weather_model.check_runs,
    "companions": weather_model.check_companions,
    "daemon": check_daemon,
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
