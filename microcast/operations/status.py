"""Whether an installation is doing its work, for its owner and for a monitor."""

from datetime import datetime, timedelta

from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.job_health import Health, read_health
from microcast.operations.troubles import Facts, find_troubles, gather_facts
from microcast.presentation.status_text import NOT_RUNNING, Status, job_problem, stalled_problem
from microcast.store.database import has_begun
from microcast.store.freshness import Freshness

PATIENCE_SECONDS = 3.0
STARTING = timedelta(minutes=15)
"""For this long after the daemon starts, old data is expected and alarms no monitor."""
STALLED_AFTER = timedelta(minutes=20)
"""The daemon checks for warnings every five minutes."""
_OLD_DATA = ("forecasts", "station")


def read_status(home: Home, settings: Settings, now: datetime) -> Status:
    health = read_health(home)
    jobs = health.jobs if health.running else {}
    if health.running or has_begun(home):
        facts = gather_facts(home, settings, now, jobs, patience=PATIENCE_SECONDS)
    else:
        facts = Facts(home, settings, now, jobs, Freshness())
    troubles = {trouble.name: text for trouble, text in find_troubles(facts).items() if text}
    is_starting = health.started_at is not None and abs(now - health.started_at) < STARTING
    excused = [name for name in _OLD_DATA if name in troubles and (is_starting or not health.running)]
    problems = [text for name, text in troubles.items() if name not in excused]
    problems += [
        job_problem(name, job)
        for name, job in jobs.items()
        if job.keeps_failing and not job.optional and not any(job.error in text for text in problems)
    ]
    if not health.running:
        problems.insert(0, NOT_RUNNING)
    elif (last_check := _last_check(health)) and abs(now - last_check) > STALLED_AFTER:
        problems.append(stalled_problem(last_check, settings))
    return Status(health, facts.freshness, problems, catching_up=health.running and bool(excused))


def _last_check(health: Health) -> datetime | None:
    if (job := health.jobs.get("alerts")) is None:
        return None
    return max(filter(None, (job.last_success, job.failed_at, health.started_at)), default=None)
