"""The last thing that was wrong with an upload. A console shows no reply, so `doctor` tells the owner instead."""

from datetime import datetime, timedelta
from pathlib import Path

from microcast.core.errors import MicrocastError
from microcast.core.files import write_atomically
from microcast.core.home import Home

RENEWED_EVERY = timedelta(minutes=10)
"""While the fault lasts."""


def note_fault(home: Home, fault: MicrocastError) -> None:
    write_atomically(_path(home), f"{fault.cause}\n{fault.remedy}".encode())


def clear_fault(home: Home) -> None:
    _path(home).unlink(missing_ok=True)


def recent_fault(home: Home, now: datetime) -> MicrocastError | None:
    path = _path(home)
    if not path.exists() or now.timestamp() - path.stat().st_mtime > 2 * RENEWED_EVERY.total_seconds():
        return None
    cause, _, remedy = path.read_text(encoding="utf-8", errors="replace").partition("\n")
    return MicrocastError(cause, remedy)


def _path(home: Home) -> Path:
    return home.state / "push-fault.txt"
