"""The state of the daemon and its jobs. It is kept in small files, so it can be read while the database is locked."""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from microcast.core.files import locked, write_atomically
from microcast.core.home import Home
from microcast.core.times import iso


@dataclass(frozen=True)
class JobHealth:
    last_success: datetime | None = None
    failed_at: datetime | None = None
    error: str = ""
    """The cause and remedy of the latest failure. Empty once the job has succeeded again."""
    failures: int = 0
    """The number of failures in a row."""
    next_try: datetime | None = None
    """Set while the job is backing off."""
    optional: bool = False
    """The failures of an optional job are shown, but alarm no monitor."""
    blames_clock: bool = False

    @property
    def keeps_failing(self) -> bool:
        """Two failures in a row are tolerated, because networks hiccup and the daemon retries within minutes."""
        return self.failures > 2


@dataclass(frozen=True)
class Progress:
    done: int
    total: int

    def leaving(self, steps_left: int) -> "Progress":
        """The total grows as older readings turn up."""
        total = max(self.total, self.done + steps_left)
        return Progress(total - steps_left, total)


@dataclass(frozen=True)
class Health:
    running: bool = False
    pid: int | None = None
    started_at: datetime | None = None
    jobs: Mapping[str, JobHealth] = field(default_factory=dict)
    backfill: Mapping[str, Progress] = field(default_factory=dict)
    """The stages that have work left, by their names for the owner."""


def daemon_lock(home: Home, timeout: float = 0.5) -> AbstractContextManager[None]:
    """Held for the daemon's life. The system frees it however the daemon ends, so it cannot go stale as a pid can.

    `is_running` holds it briefly to test it, so others wait longer than that before they raise `TimeoutError`.
    """
    if not _lock_path(home).exists():
        home.state.mkdir(parents=True, exist_ok=True)
        _lock_path(home).touch()
    return locked(_lock_path(home), timeout)


def is_running(home: Home) -> bool:
    try:
        with locked(_lock_path(home), timeout=0.02):
            return False
    except FileNotFoundError:
        return False
    except TimeoutError:
        return True


def read_health(home: Home) -> Health:
    running = is_running(home)
    try:
        saved = json.loads(_path(home).read_bytes(), object_hook=_with_times)
        return Health(
            running,
            saved["pid"] if running else None,
            saved["started_at"] if running else None,
            {name: JobHealth(**job) for name, job in saved["jobs"].items()},
            {stage: Progress(**progress) for stage, progress in saved["backfill"].items()},
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        # A damaged file can be ignored, since the daemon writes it afresh after its next job.
        return Health(running)


def write_health(home: Home, health: Health) -> None:
    write_atomically(_path(home), json.dumps(asdict(health), default=iso).encode())


def _lock_path(home: Home) -> Path:
    return home.state / "daemon.lock"


def _path(home: Home) -> Path:
    return home.state / "health.json"


def _with_times(fields: dict[str, Any]) -> dict[str, Any]:
    times = ("started_at", "last_success", "failed_at", "next_try")
    return fields | {name: datetime.fromisoformat(fields[name]) for name in times if fields.get(name)}
