"""The trials of a search so far, kept so that it can go on later."""

from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.tuning.problem import Figures

_KEPT_FOR = timedelta(days=7)


class Journal(BaseModel, ser_json_inf_nan="constants"):
    begun: datetime
    until: datetime
    """Readings after this are left out, so that trials of different sittings can be compared."""
    fingerprint: str = ""
    trials: dict[str, Figures] = {}
    """By `Problem.key`."""

    @classmethod
    def unfinished(cls, path: Path, now: datetime) -> Self | None:
        with suppress(FileNotFoundError, ValidationError):
            journal = cls.model_validate_json(path.read_bytes())
            return journal if now - journal.begun < _KEPT_FOR else None
        return None

    def save(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json().encode())


def journal_path(home: Home, target: str) -> Path:
    return home.data / "tuning" / f"{target}.json"
