"""Where an installation keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs


@dataclass(frozen=True)
class Home:
    """Paths only: whoever writes a file creates its folder."""

    config: Path
    data: Path
    logs: Path

    @classmethod
    def at(cls, folder: Path) -> Self:
        """Everything in one folder."""
        return cls(folder / "config.toml", folder, folder / "logs")

    @classmethod
    def locate(cls) -> Self:
        """`$MICROCAST_HOME` when it is set, otherwise the platform's folders."""
        if folder := os.environ.get("MICROCAST_HOME"):
            return cls.at(Path(folder).expanduser().absolute())
        folders = platformdirs.PlatformDirs("microcast", appauthor=False)
        return cls(folders.user_config_path / "config.toml", folders.user_data_path, folders.user_log_path)

    @property
    def database(self) -> Path:
        return self.data / "microcast.duckdb"

    @property
    def models(self) -> Path:
        return self.data / "models"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def cache(self) -> Path:
        """What can be worked out again. It may be deleted at any time, and backups leave it out."""
        return self.data / "cache"

    @property
    def reports(self) -> Path:
        return self.data / "reports"

    @property
    def state(self) -> Path:
        """Small files that must be writable while the database is held: job health, tokens, locks, the push spool."""
        return self.data / "state"
