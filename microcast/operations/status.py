"""Whether an installation is doing its work, for its owner and for a monitor."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Literal

from microcast.config import Settings
from microcast.core.errors import StoreError
from microcast.core.home import Home
from microcast.core.job_health import Health, JobHealth, read_health
from microcast.core.text import percent
from microcast.core.times import HOUR, iso
from microcast.presentation.formatting import ago, moment
from microcast.store.database import reading
from microcast.store.freshness import Freshness, load_freshness

PATIENCE_SECONDS = 3.0
STARTING = timedelta(minutes=15)
"""For this long after a start, old data is what one would expect."""
FORECAST_AGE = 2 * HOUR
TOLERATED_FAILURES = 2
"""In a row. Networks hiccup, and the daemon tries again within minutes."""
EXTRAS = ("outlook", "station history", "model history")
"""Jobs without which the forecast goes on and nothing is lost. Their failures are shown, but alarm no monitor."""

State = Literal["ok", "attention", "stopped"]
EXIT_CODES: dict[State, int] = {"ok": 0, "attention": 1, "stopped": 3}


@dataclass(frozen=True)
class Status:
    health: Health
    freshness: Freshness | None
    """None while the database cannot be read."""
    problems: list[str]

    @property
    def state(self) -> State:
        return "stopped" if not self.health.running else "attention" if self.problems else "ok"

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.state]


def read_status(home: Home, settings: Settings, now: datetime) -> Status:
    health = read_health(home)
    problems = [] if health.running else ["The daemon is not running. Run `microcast daemon start`."]
    freshness: Freshness | None = Freshness()
    try:
        if home.database.exists():
            with reading(home, patience=PATIENCE_SECONDS) as db:
                freshness = load_freshness(db)
    except StoreError as error:
        freshness = None
        problems.append(str(error))
    if health.running:
        problems += [
            f"{name.capitalize()}: {job.error}"
            for name, job in health.jobs.items()
            if job.failures > TOLERATED_FAILURES and name not in EXTRAS
        ]
        if freshness is not None and not (health.started_at and abs(now - health.started_at) < STARTING):
            problems += _staleness(freshness, settings, now)
    return Status(health, freshness, problems)


def _staleness(freshness: Freshness, settings: Settings, now: datetime) -> list[str]:
    problems = []
    if not freshness.last_forecast or now - freshness.last_forecast > FORECAST_AGE:
        problems.append("There is no recent forecast. See `microcast daemon logs`.")
    silence = settings.alerts.silent_hours * HOUR
    if settings.station.source != "none" and (not freshness.last_reading or now - freshness.last_reading > silence):
        problems.append("The station is silent. Check its batteries and connection, or run `microcast doctor`.")
    return problems


def status_json(status: Status) -> str:
    fields = {"state": status.state, "problems": status.problems, **asdict(status.health)}
    return json.dumps(fields | (status.freshness or Freshness())._asdict(), default=iso, indent=2)


def status_text(status: Status, settings: Settings, now: datetime) -> str:
    health, zone = status.health, settings.site.timezone

    def age(time: datetime | None) -> str:
        return ago(now - time) if time else "none yet"

    def describe(job: JobHealth) -> str:
        if not job.error or not job.failed_at:
            return f"ok, {age(job.last_success)}" if job.last_success else "no result yet"
        again = f" Next try: {moment(job.next_try, zone)}." if job.next_try and health.running else ""
        return f"failed {age(job.failed_at)}. {job.error}{again}"

    running = f"running since {moment(health.started_at, zone)} (pid {health.pid})" if health.started_at else "running"
    rows = {
        "Site": f"{settings.site.name}, with {settings.model_label}",
        "Daemon": running if health.running else "not running",
    }
    if status.freshness is not None:
        rows |= {
            "Last reading": age(status.freshness.last_reading),
            "Last forecast": age(status.freshness.last_forecast),
        }
    rows |= {stage: f"{percent(each.done / each.total)} fetched" for stage, each in health.backfill.items()}
    blocks = [rows, {name.capitalize(): describe(job) for name, job in health.jobs.items()}]
    tables = ["\n".join(f"{name:<18}{value}" for name, value in block.items()) for block in blocks if block]
    failing = any(job.error for job in health.jobs.values())
    verdict = "\n".join(status.problems) or ("What failed will be tried again." if failing else "All is well.")
    return "\n\n".join([*tables, verdict])
