"""An installation's status, as text and as JSON."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from microcast.config import Settings
from microcast.core.job_health import Health, JobHealth
from microcast.core.text import count, percent
from microcast.core.times import iso
from microcast.presentation.formatting import Clock, ago
from microcast.store.freshness import Freshness

NOT_RUNNING = "The daemon is not running. Run `microcast daemon start`."
CATCHING_UP = "The daemon has just started, and the forecast or the readings are not up to date yet."


@dataclass(frozen=True)
class Status:
    health: Health
    freshness: Freshness | None
    """This is None while the database cannot be read."""
    problems: list[str]
    catching_up: bool = False
    """The daemon has just started, and the forecast or the readings are still old."""

    @property
    def state(self) -> Literal["ok", "attention", "stopped"]:
        return "stopped" if not self.health.running else "attention" if self.problems else "ok"

    @property
    def exit_code(self) -> int:
        return {"ok": 0, "attention": 1, "stopped": 3}[self.state]


def job_problem(name: str, job: JobHealth) -> str:
    return f"{name.capitalize()}: {job.error}"


def stalled_problem(last_check: datetime, settings: Settings) -> str:
    return (
        f"The daemon has recorded no check for warnings since {Clock.of(settings).moment(last_check)}. "
        "Check the disk and this computer's clock, then restart the daemon."
    )


def status_json(status: Status) -> str:
    health, freshness = status.health, status.freshness or Freshness()
    document = {
        "state": status.state,
        "problems": status.problems,
        "running": health.running,
        "pid": health.pid,
        "started_at": health.started_at,
        "jobs": {
            name: {
                "last_success": job.last_success,
                "failed_at": job.failed_at,
                "error": job.error,
                "failures": job.failures,
                "next_try": job.next_try,
            }
            for name, job in health.jobs.items()
        },
        "backfill": {stage: {"done": each.done, "total": each.total} for stage, each in health.backfill.items()},
        "last_reading": freshness.last_reading,
        "last_forecast": freshness.last_forecast,
    }
    return json.dumps(document, default=iso, indent=2)


def status_text(status: Status, settings: Settings, now: datetime) -> str:
    health, moment = status.health, Clock.of(settings).moment

    def age(time: datetime | None) -> str:
        return ago(now - time) if time else "none yet"

    def describe(job: JobHealth) -> str:
        if not job.error or not job.failed_at:
            return f"ok, {age(job.last_success)}" if job.last_success else "no result yet"
        again = f" Next try: {moment(job.next_try)}." if job.next_try and health.running else ""
        return f"failed {age(job.failed_at)}. {job.error}{again}"

    running = f"running since {moment(health.started_at)} (pid {health.pid})" if health.started_at else "running"
    rows = {
        "Site": f"{settings.site.name}, with {settings.model_label}",
        "Daemon": running if health.running else "not running",
        "Warnings": f"go to {count(len(urls), 'URL')}" if (urls := settings.alerts.urls) else "off: set [alerts] urls",
    }
    if status.freshness is not None:
        rows |= {
            "Last reading": age(status.freshness.last_reading),
            "Last forecast": age(status.freshness.last_forecast),
        }
    rows |= {stage: f"{percent(each.done / each.total)} fetched" for stage, each in health.backfill.items()}
    blocks = [rows, {name.capitalize(): describe(job) for name, job in health.jobs.items()}]
    tables = ["\n".join(f"{name:<18}{value}" for name, value in block.items()) for block in blocks if block]
    return "\n\n".join([*tables, _verdict(status)])


def _verdict(status: Status) -> str:
    if status.problems:
        return "\n".join(status.problems)
    if any(job.error for job in status.health.jobs.values()):
        return "What failed will be tried again."
    return CATCHING_UP if status.catching_up else "All is well."
