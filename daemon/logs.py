"""The daemon's log: bounded, and free of keys."""

import logging
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TextIO

from microcast.core.errors import NotEnoughDataError
from microcast.core.home import Home
from microcast.core.secrets import without_secrets

LARGEST_BYTES = 1_000_000
OLDER_FILES = 3


def log_path(home: Home) -> Path:
    return home.logs / "daemon.log"


class _Formatter(logging.Formatter):
    def __init__(self, secrets: list[str]) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S%z")
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record), self._secrets)


class _LogFile(RotatingFileHandler):
    """Open only while it takes a line, so that a disk that fails and recovers loses no more than the lines between."""

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        stream, self.stream = self.stream, None
        with suppress(OSError):
            if stream:
                stream.close()


def start_logging(home: Home, secrets: list[str], *, to_terminal: bool) -> None:
    """Libraries' warnings and errors are logged too, and keys are struck from them as well."""
    with suppress(OSError):
        home.logs.mkdir(parents=True, exist_ok=True)
    handlers: list[logging.Handler] = [
        _LogFile(log_path(home), maxBytes=LARGEST_BYTES, backupCount=OLDER_FILES, encoding="utf-8", delay=True)
    ]
    if to_terminal:
        handlers.append(logging.StreamHandler(sys.stderr))
    for handler in handlers:
        handler.setFormatter(_Formatter(secrets))
    logging.basicConfig(handlers=handlers, level=logging.WARNING, force=True)
    logging.getLogger("microcast").setLevel(logging.INFO)
    logging.captureWarnings(True)
    threading.excepthook = lambda died: logging.error("A thread died.", exc_info=died.exc_value)
    # On a full disk, logging would print the message that it could not write, uncleaned.
    logging.raiseExceptions = False


def read_log(home: Home, lines: int, *, follow: bool = False) -> Iterator[str]:
    """The last lines and, with `follow`, all that come after them, across rotations."""
    path = log_path(home)
    if not path.exists():
        raise NotEnoughDataError(f"There is no log at {path} yet.", "Run `microcast daemon start`.")
    earlier: list[str] = []
    with suppress(FileNotFoundError):
        earlier = Path(f"{path}.1").read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)
    with path.open(encoding="utf-8", errors="replace") as file:
        yield from deque([*earlier, *file], lines)
        if follow:
            yield from _until_rotated(file, path)
    while follow:
        with path.open(encoding="utf-8", errors="replace") as file:
            yield from _until_rotated(file, path)


def _until_rotated(file: TextIO, path: Path) -> Iterator[str]:
    rotated = False
    while not rotated:
        time.sleep(0.2)
        with suppress(FileNotFoundError):
            rotated = not os.path.samestat(path.stat(), os.fstat(file.fileno()))
        yield from file
