"""Backing up a database that is in use, or on a read-only disk. Nobody waits for it, however long the history is.

Between checkpoints DuckDB changes no block that is in use, and each checkpoint changes the file's header. So the file
can be checked and copied without a lock, and the copy is sound if the header is the same afterwards.
"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from microcast.core.errors import StoreError
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.store import archives, schema, spool_file
from microcast.store.access import (
    HEADER_BYTES,
    PATIENCE_SECONDS,
    UnreadableStoreError,
    close_between_connections,
    connect,
    exclusive_access,
    log_of,
    open_file,
)
from microcast.store.archives import DAMAGE, INVENTORY, SPOOLED, Files
from microcast.store.database import Connection, has_database, lost, migrate_file, refuse_if_lost
from microcast.store.inventory import Inventory, count_hours, take_inventory
from microcast.store.spool import drain

SLICE_ROWS = 4 * 122_880
"""This many rows are checked in one turn at the database. It is four of DuckDB's row groups."""

_TRIES_WITHOUT_LOCK = 3


class _CheckpointedError(Exception):
    """The file changed while it was being copied."""


def write_backup(home: Home, target: Path, base: Path | None = None) -> None:
    """Read every value, and then write a backup: whole, or as the changes since `base`."""
    for _ in range(_TRIES_WITHOUT_LOCK):
        with suppress(_CheckpointedError):
            return _try_backup(home, target, base)
    # Only bulk work, such as an import, changes the file so often. It can wait.
    with exclusive_access(home, read_only=True):
        return _try_backup(home, target, base)


def _try_backup(home: Home, target: Path, base: Path | None) -> None:
    header = _header(home)
    inventory = _check_in_slices(home)
    with _opened_files(home) as files, archives.drafting(target) as archive:
        if base:
            archives.add_changes(archive, files, base)
        else:
            archives.add_whole(archive, files)
        archive.writestr(INVENTORY, inventory.to_bytes())
        if _header(home) != header:
            raise _CheckpointedError


def _header(home: Home) -> bytes:
    with exclusive_access(home, read_only=True), home.database.open("rb") as file:
        return file.read(HEADER_BYTES)


@contextmanager
def _brief_turn(home: Home) -> Iterator[Connection]:
    """It does not upgrade the database, whose disk may be read-only."""
    with connect(home, read_only=True, patience=PATIENCE_SECONDS) as db, schema.frugally(db):
        yield db


def _check_in_slices(home: Home) -> Inventory:
    with _brief_turn(home) as db:
        if not schema.version(db):
            raise lost(home)
        tables = schema.tables(db)
    hours = []
    for turn in _turns(tables):
        with _brief_turn(home) as db:
            for table, condition in turn:
                schema.read_rows(db, table, condition)
                if table.name == "readings":
                    hours.append(count_hours(db, condition))
    with _brief_turn(home) as db:
        return take_inventory(db, hours)


def _turns(tables: list[schema.StoredTable]) -> Iterator[list[tuple[schema.StoredTable, str]]]:
    """The small tables share a turn, and each slice of a large one has its own."""
    yield [(table, "true") for table in tables if table.rows <= SLICE_ROWS]
    for table in tables:
        if table.rows > SLICE_ROWS:
            *firsts, last = range(0, table.rows, SLICE_ROWS)
            yield from ([(table, f"rowid >= {first} AND rowid < {first + SLICE_ROWS}")] for first in firsts)
            yield [(table, f"rowid >= {last}")]


@contextmanager
def _opened_files(home: Home) -> Iterator[Files]:
    """The log and the spool go on changing, so they are read at once. A model's file is only ever replaced whole."""
    files: dict[str, IO[bytes]] = {}
    with ExitStack() as stack:
        with exclusive_access(home, read_only=True):
            for name in archives.contents(home):
                if (path := home.data / name) == log_of(home.database):
                    files[str(name)] = BytesIO(path.read_bytes())
                    continue
                with suppress(FileNotFoundError):  # A training has just retired this model.
                    files[str(name)] = path.open("rb")
                    stack.callback(close_between_connections, files[str(name)])
            # A damaged spool must not also cost the backup. The next drain reports it.
            with suppress(StoreError):
                if entries := spool_file.all_waiting(home):
                    files[SPOOLED] = BytesIO(spool_file.encode(entries))
        yield files


def in_present_format(home: Home, scratch: Home) -> Home:
    """`home`, or if it has an earlier format, an upgraded copy in `scratch`. Its own disk may be read-only."""
    refuse_if_lost(home)
    if not has_database(home):
        return scratch
    with _brief_turn(home) as db:
        if schema.version(db) in (0, schema.FORMAT_VERSION):
            return home
    with exclusive_access(home, read_only=True):
        for path in filter(Path.exists, (home.database, log_of(home.database))):
            shutil.copyfile(path, scratch.data / path.name)
        spool_file.add(scratch, spool_file.encode(spool_file.all_waiting(home)))
    migrate_file(scratch.database)
    drain(scratch)
    return scratch


def inventory_of(home: Home, backup: Path) -> Inventory | None:
    """None if the backup is damaged. One that came without an inventory is unpacked to take it, but only once."""
    with suppress(*DAMAGE), ZipFile(backup) as archive:
        return Inventory.from_bytes(archive.read(INVENTORY))
    cached = home.cache / "backups" / f"{backup.stem}-{backup.stat().st_size}.npz"
    with suppress(FileNotFoundError, *DAMAGE):
        return Inventory.from_bytes(cached.read_bytes())
    home.data.mkdir(parents=True, exist_ok=True)
    with archives.scratch_home(home.data) as scratch:
        try:
            archives.unpack(backup, scratch)
        except UnreadableStoreError:
            return None
        with open_file(scratch.database, read_only=True) as db:
            inventory = take_inventory(db, [count_hours(db)])
    write_atomically(cached, inventory.to_bytes())
    return inventory
