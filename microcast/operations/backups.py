"""When backups are made, how long they are kept, and going back to one."""

import shutil
from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from microcast.config import Settings
from microcast.core.errors import StoreError
from microcast.core.files import move_durably
from microcast.core.home import Home
from microcast.core.job_health import daemon_lock
from microcast.core.times import DAY, utc_now
from microcast.store.access import PATIENCE_SECONDS, UnreadableStoreError, exclusive_access, log_of
from microcast.store.archives import (
    UNFINISHED,
    Archive,
    archive_name,
    archives_in,
    contents,
    pack,
    scratch_home,
    unpack,
    verify,
)


class Restored(NamedTuple):
    rows: dict[str, int]
    replaced: Path | None
    """A backup of what stood there before."""


def backup_folder(home: Home, settings: Settings | None) -> Path:
    return (settings and settings.backup.folder) or home.backups


def list_backups(home: Home, settings: Settings | None) -> list[Archive]:
    """List the backups, oldest first. Those made before an upgrade or a restore are always in the home."""
    return archives_in(home.backups, backup_folder(home, settings))


def back_up(home: Home, folder: Path, name: str) -> Path:
    """The database is locked only while its file is copied. The copy is then read in full to prove it undamaged."""
    if not home.database.exists():
        raise StoreError(f"There is no database at {home.database} yet.", "Import readings, or start the daemon.")
    home.backups.mkdir(exist_ok=True)
    # The folder is never created here, since that could hide a disk that is not mounted.
    if not folder.is_dir():
        raise StoreError(f"There is no folder {folder} for the backup.", "Create it, or mount its disk.")
    with scratch_home(home.data) as copy:
        with exclusive_access(home, read_only=True):
            for file in contents(home):
                (copy.data / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(home.data / file, copy.data / file)
        try:
            verify(copy.database)
        except UnreadableStoreError as error:
            raise StoreError(error.cause.replace(str(copy.data), str(home.data)), error.remedy) from error
        pack(copy, folder / name)
    return folder / name


def back_up_if_due(home: Home, settings: Settings, now: datetime) -> Path | None:
    """Back up once a day. Old backups are removed only after a new one has been made and checked."""
    folder = backup_folder(home, settings)
    # A backup dated in the future, by a clock that was wrong, must not hold up the next.
    if not home.database.exists() or any(timedelta(0) <= now - each.made_at < DAY for each in _daily(folder)):
        return None
    _remove_leftovers(home.data, home.backups, folder)
    made = back_up(home, folder, archive_name(now, "daily"))
    past = [each for each in _daily(folder) if each.made_at <= now]
    first_of_month = {f"{each.made_at:%Y-%m}": each for each in reversed(past)}
    kept = {*past[-settings.backup.keep :], *list(first_of_month.values())[: settings.backup.keep_monthly]}
    for each in set(past) - kept:
        each.path.unlink()
    return made


def restore(home: Home, source: Path, now: datetime, *, patience: float = PATIENCE_SECONDS) -> Restored:
    """Replace the database and the models, once the backup has proved whole and the present ones are saved."""
    home.backups.mkdir(parents=True, exist_ok=True)
    with _without_daemon(home), scratch_home(home.data) as wanted:
        rows = unpack(source, wanted)
        with exclusive_access(home, patience=patience):
            replaced = _back_up_unchecked(home, now) if contents(home) else None
            log_of(home.database).unlink(missing_ok=True)
            move_durably(wanted.database, home.database)
            if home.models.exists():
                shutil.move(home.models, wanted.data / "discarded")
            if wanted.models.is_dir():
                wanted.models.replace(home.models)
    return Restored(rows, replaced)


def _back_up_unchecked(home: Home, now: datetime) -> Path:
    """This backup is not verified, since a damaged database is the usual reason to restore."""
    while (path := home.backups / archive_name(now, "replaced")).exists():
        now += timedelta(seconds=1)
    pack(home, path)
    return path


def _without_daemon(home: Home) -> AbstractContextManager[object]:
    """A running daemon could save a model trained on the data that is being replaced."""
    try:
        return daemon_lock(home).acquire(timeout=0.2)
    except TimeoutError:
        raise StoreError(
            "The daemon is running.", "Run `microcast daemon stop`, restore, and start it again."
        ) from None


def _daily(folder: Path) -> list[Archive]:
    return [each for each in archives_in(folder) if each.kind == "daily"]


def _remove_leftovers(*folders: Path) -> None:
    """Remove what killed processes left. File times follow the real clock."""
    for folder in folders:
        for scratch in folder.glob(f"{UNFINISHED}*"):
            if scratch.stat().st_mtime < (utc_now() - DAY).timestamp():
                shutil.rmtree(scratch)
