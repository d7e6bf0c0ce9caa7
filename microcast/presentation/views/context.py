"""Where a view's data comes from."""

from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from microcast.config import Settings
from microcast.core.home import Home
from microcast.presentation.formatting import Units
from microcast.store.access import log_of
from microcast.store.database import Connection, reading

_PATIENCE_SECONDS = 2.0
"""This outlasts one of the daemon's writes. After it, a screen keeps what it has and tries again later."""


@dataclass(frozen=True)
class ViewContext:
    """Nothing after `now` is shown, even if the store holds it, as it does in a replay."""

    home: Home
    settings: Settings
    now: datetime

    @property
    def units(self) -> Units:
        return Units(self.settings.display.units)

    def reading(self) -> AbstractContextManager[Connection]:
        return reading(self.home, patience=_PATIENCE_SECONDS)

    def data_version(self) -> object:
        """Differs after every write to the database, and is known without opening it."""
        return last_written(self.home.database), last_written(log_of(self.home.database))


def last_written(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
