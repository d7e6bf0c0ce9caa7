"""Going back to a backup, or beginning afresh. Neither deletes anything that the owner had."""

import shutil
from contextlib import AbstractContextManager, ExitStack, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

from microcast.config import Settings
from microcast.core.errors import StoreError
from microcast.core.files import move_durably
from microcast.core.home import Home
from microcast.core.job_health import daemon_lock
from microcast.operations.backups import list_backups
from microcast.store import spool_file
from microcast.store.access import PATIENCE_SECONDS, exclusive_access, log_of
from microcast.store.archives import SPOOLED, Archive, archive_name, base_of, contents, pack, scratch_home, unpack
from microcast.store.database import migrate_file, note_database
from microcast.store.inventory import Inventory
from microcast.store.snapshots import inventory_of


class Restored(NamedTuple):
    rows: dict[str, int]
    replaced: Path | None
    """A backup of what stood there before."""


def examine(home: Home, backups: list[Archive]) -> dict[Archive, Inventory]:
    """The backups that can be read, in the same order, with what each holds."""
    readable = {}
    for each in backups:
        with suppress(StoreError, OSError):
            if (base_of(each.path) or each.path).is_file() and (inventory := inventory_of(home, each.path)):
                readable[each] = inventory
    return readable


def best_backup(backups: dict[Archive, Inventory]) -> Archive | None:
    """The one with the most readings, and the newest of equals. The very newest may date from after a loss.

    A backup is passed over if it holds an import that the owner took back later.
    """
    sound: list[Archive] = []
    undone = np.array([], np.int64)
    for each, inventory in reversed(backups.items()):
        if not np.isin(inventory.imports, undone).any():
            sound.append(each)
        undone = np.union1d(undone, inventory.undone)
    return max(sound, key=lambda each: backups[each].readings, default=None)


def restore(home: Home, source: Path, now: datetime, *, patience: float = PATIENCE_SECONDS) -> Restored:
    """Replace the database and the models, once the backup has proved whole and the present ones are saved."""
    home.backups.mkdir(parents=True, exist_ok=True)
    with _without_daemon(home), scratch_home(home.data) as wanted:
        rows = unpack(source, wanted)
        replaced = _replace(home, wanted, now, patience)
        if (spooled := wanted.data / SPOOLED).is_file():
            spool_file.add(home, spooled.read_bytes())
    return Restored(rows, replaced)


def begin_afresh(home: Home, settings: Settings | None, now: datetime) -> list[Path]:
    """Start an empty database. Gives the folders into which all that was left of the earlier one has moved.

    There its backups are neither rotated nor taken for those of the new database.
    """
    home.backups.mkdir(parents=True, exist_ok=True)
    with _without_daemon(home), scratch_home(home.data) as empty:
        migrate_file(empty.database)
        _replace(home, empty, now, PATIENCE_SECONDS)
        folders = set()
        for each in list_backups(home, settings):
            folders.add(folder := each.path.with_name(f"before-{now:%Y-%m-%d}"))
            folder.mkdir(exist_ok=True)
            each.path.replace(folder / each.path.name)
    return sorted(folders)


def _replace(home: Home, wanted: Home, now: datetime, patience: float) -> Path | None:
    with exclusive_access(home, patience=patience):
        replaced = _back_up_unchecked(home, now) if contents(home) else None
        shutil.rmtree(home.cache, ignore_errors=True)
        log_of(home.database).unlink(missing_ok=True)
        move_durably(wanted.database, home.database)
        note_database(home)
        if home.models.exists():
            shutil.move(home.models, wanted.data / "discarded")
        if wanted.models.is_dir():
            wanted.models.replace(home.models)
    return replaced


def _back_up_unchecked(home: Home, now: datetime) -> Path:
    """This backup is not verified, since a damaged database is the usual reason to restore."""
    while (path := home.backups / archive_name(now, "replaced")).exists():
        now += timedelta(seconds=1)
    pack(home, path)
    return path


def _without_daemon(home: Home) -> AbstractContextManager[object]:
    """A running daemon could save a model trained on the data that is being replaced."""
    try:
        held = ExitStack()
        held.enter_context(daemon_lock(home))
        return held
    except TimeoutError:
        raise StoreError(
            "The daemon is running.", "Run `microcast daemon stop` first, and start it again after."
        ) from None
