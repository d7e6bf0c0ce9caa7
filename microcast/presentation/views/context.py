"""Where a view's data comes from."""

from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from microcast.config import Settings
from microcast.core.home import Home
from microcast.presentation.formatting import Clock, Units
from microcast.store.access import log_of
from microcast.store.database import Connection, reading


@dataclass(frozen=True)
class ViewContext:
    """Nothing after `now` is shown, even if the store holds it, as it does in a replay."""

    home: Home
    settings: Settings
    now: datetime
    patience: float = 2.0
    """These seconds outlast one of the daemon's writes. After them, a screen keeps what it has and tries later."""

    @property
    def units(self) -> Units:
        return Units.of(self.settings)

    @property
    def clock(self) -> Clock:
        return Clock.of(self.settings)

    def reading(self) -> AbstractContextManager[Connection]:
        return reading(self.home, patience=self.patience)

    def data_version(self) -> object:
        """Differs after every write to the database, and is known without opening it."""
        return last_written(self.home.database), last_written(log_of(self.home.database))


def last_written(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None
