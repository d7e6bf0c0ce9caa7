"""Brief connections. A DuckDB writer locks out every other process, so nobody keeps one open."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from duckdb import DuckDBPyConnection as Connection

from microcast.core.errors import StoreError
from microcast.core.files import can_write, move_durably
from microcast.core.home import Home
from microcast.core.times import utc_now
from microcast.store import schema, spool_file
from microcast.store.access import PATIENCE_SECONDS, UnreadableStoreError, connect, exclusive_access, log_of, open_file
from microcast.store.spool_file import Entry

__all__ = ["PATIENCE_SECONDS", "Connection", "reading", "writing"]

_HEADER_BYTES = 3 * 4096
"""A shorter file cannot hold a single row."""
_OVERDUE_SECONDS = 300
"""The daemon stores waiting readings every minute, so one that is older than this is held up."""


@contextmanager
def reading(home: Home, *, patience: float = PATIENCE_SECONDS) -> Iterator[Connection]:
    """A read-only connection. Readers in other processes are not held up by it, and it needs no writable disk.

    Readings that are held up in the spool appear as if they were stored, so forecasts and warnings still follow them.
    """
    held_up = _held_up(home)
    with _connect_migrated(home, read_only=True, patience=patience) as db:
        if held_up:
            from microcast.store.spool import show_as_stored

            show_as_stored(db, held_up)
        yield db


def _held_up(home: Home) -> list[Entry]:
    """A spool that cannot be read must not also hide the database. The next drain reports it."""
    with suppress(StoreError):
        entries = spool_file.all_waiting(home)
        overdue = utc_now().timestamp() - _OVERDUE_SECONDS
        if entries and (any(each.time < overdue for each in entries) or not can_write(home.data)):
            return entries
    return []


@contextmanager
def writing(home: Home, *, patience: float = PATIENCE_SECONDS) -> Iterator[Connection]:
    """One transaction: all of it is stored, or none."""
    with _connect_migrated(home, read_only=False, patience=patience) as db:
        db.begin()
        yield db
        db.commit()


@contextmanager
def _connect_migrated(home: Home, *, read_only: bool, patience: float) -> Iterator[Connection]:
    if _exists(home):
        with connect(home, read_only=read_only, patience=patience) as db:
            if schema.version(db) == schema.FORMAT_VERSION:
                yield db
                return
    with exclusive_access(home, read_only=True, patience=patience):
        if _exists(home):
            _upgrade(home, patience)
        else:
            _create(home)
    with connect(home, read_only=read_only, patience=patience) as db:
        yield db


def _exists(home: Home) -> bool:
    return home.database.exists() and home.database.stat().st_size >= _HEADER_BYTES


def _create(home: Home) -> None:
    """Create the file under another name first, so that it appears whole or not at all."""
    from microcast.store.archives import archives_in, scratch_home

    if home.database.exists() and archives_in(home.backups):
        # Starting afresh would hide the loss until the last good backup had been rotated away.
        raise UnreadableStoreError(f"{home.database} is empty.", "Run `microcast restore` to go back to a backup.")
    with scratch_home(home.data) as scratch:
        with open_file(scratch.database) as db:
            schema.migrate(db)
        log_of(home.database).unlink(missing_ok=True)
        move_durably(scratch.database, home.database)


def _upgrade(home: Home, patience: float) -> None:
    from microcast.store.archives import archive_name, archives_in, pack

    with open_file(home.database, read_only=True) as db:
        found = schema.version(db)
    if found == schema.FORMAT_VERSION:  # Another process came first.
        return
    if found:
        kind = f"format-{found}"
        target = home.backups / archive_name(utc_now(), kind)
        home.backups.mkdir(exist_ok=True)
        pack(home, target)
        # A migration that keeps failing must not fill the disk with copies.
        for earlier in archives_in(home.backups):
            if earlier.kind == kind and earlier.path != target:
                earlier.path.unlink()
    with connect(home, read_only=False, patience=patience) as db:
        schema.migrate(db)
