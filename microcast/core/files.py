"""Writing a file so that a power cut leaves either the old one or the new one, and locks that write nothing."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

ROOM_BYTES = 1_000_000
"""A disk with less free space counts as full: the database cannot save its changes in less."""


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` in one step. Only the owner can read the result, since some such files hold keys."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = mkstemp(dir=path.parent, prefix=".writing-")
    try:
        with os.fdopen(descriptor, "wb") as draft:
            draft.write(content)
        move_durably(Path(name), path)
    finally:
        Path(name).unlink(missing_ok=True)


def move_durably(source: Path, target: Path) -> None:
    """Once this returns, both the content and its new name are on disk."""
    sync(source)
    source.replace(target)
    sync(target.parent)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def can_write(folder: Path) -> bool:
    """False if the folder is missing or forbidden, or its disk is read-only or full."""
    return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free >= ROOM_BYTES


@contextmanager
def locked(path: Path, timeout: float) -> Iterator[None]:
    """Keep other threads and processes from locking this file or folder. Raises `TimeoutError` if one has it.

    Unlike a lock file, this writes nothing, so it works on a full or read-only disk and does not wear an SD card.
    """
    descriptor = os.open(path, os.O_RDONLY)
    try:
        busy = retry_if_exception_type(BlockingIOError)
        patiently = Retrying(retry=busy, wait=wait_fixed(0.01), stop=stop_after_delay(timeout), reraise=True)
        try:
            patiently(fcntl.flock, descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TimeoutError(f"{path} is locked") from None
        yield
    finally:
        os.close(descriptor)
