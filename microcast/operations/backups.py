"""When backups are made, and how long they are kept."""

import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from microcast.config import Settings
from microcast.core.errors import StoreError
from microcast.core.home import Home
from microcast.core.times import DAY, utc_now
from microcast.store.archives import DAMAGE, UNFINISHED, Archive, archive_name, archives_in, base_of
from microcast.store.database import has_begun, refuse_if_lost
from microcast.store.inventory import Inventory
from microcast.store.snapshots import inventory_of, write_backup

LARGE_BYTES = 20_000_000
"""A larger database is copied whole only once a month. Daily copies would soon be most of what is written."""


def backup_folder(home: Home, settings: Settings | None) -> Path:
    return (settings and settings.backup.folder) or home.backups


def list_backups(home: Home, settings: Settings | None) -> list[Archive]:
    """List the backups, oldest first. Those made before an upgrade or a restore are always in the home."""
    return archives_in(home.backups, backup_folder(home, settings))


def back_up(home: Home, folder: Path, name: str, base: Path | None = None) -> Path:
    """The database is read in full first, to prove it undamaged. Only `folder` is written to."""
    refuse_if_lost(home)
    if not has_begun(home):
        raise StoreError(f"There is no database at {home.database} yet.", "Import readings, or start the daemon.")
    if folder == home.backups:
        folder.mkdir(exist_ok=True)
    # Another folder is never created here, since that could hide a disk that is not mounted.
    if not folder.is_dir():
        raise StoreError(f"There is no folder {folder} for the backup.", "Create it, or mount its disk.")
    write_backup(home, folder / name, base)
    return folder / name


def back_up_if_due(home: Home, settings: Settings, now: datetime) -> Path | None:
    """Back up once a day. Old backups are removed only after a new one has been made and checked."""
    folder = backup_folder(home, settings)
    # A backup dated in the future, by a clock that was wrong, must not hold up the next.
    if not has_begun(home) or any(now - each.made_at < DAY for each in _automatic(folder, now)):
        return None
    _remove_leftovers(home.data, home.backups, folder)
    made = _back_up_changes(home, folder, now) or back_up(home, folder, archive_name(now, "daily"))
    _rotate(home, settings, _automatic(folder, now))
    return made


def _back_up_changes(home: Home, folder: Path, now: datetime) -> Path | None:
    """None if a whole backup is called for."""
    refuse_if_lost(home)
    this_month = [each for each in _automatic(folder, now) if _month(each.made_at) == _month(now)]
    bases = [each.path for each in this_month if each.kind == "daily"]
    if not bases or home.database.stat().st_size < LARGE_BYTES:
        return None
    # After a large import, the same changes would otherwise be written again every day.
    if this_month[-1].kind == "changes" and this_month[-1].path.stat().st_size > bases[-1].stat().st_size / 2:
        return None
    with suppress(*DAMAGE):
        return back_up(home, folder, archive_name(now, "changes"), bases[-1])
    return None


def _rotate(home: Home, settings: Settings, backups: list[Archive]) -> None:
    first_of_month = {_month(each.made_at): each for each in reversed(backups)}
    wanted = {*backups[-settings.backup.keep :], *list(first_of_month.values())[: settings.backup.keep_monthly]}
    expired = [each.path for each in reversed(backups) if each not in wanted]
    kept = {each.path for each in wanted} | _only_copies(home, expired, backups[-1].path)
    for path in set(expired) - kept - {base_of(path) for path in kept}:
        path.unlink()


def _only_copies(home: Home, expired: list[Path], newest: Path) -> set[Path]:
    """Those with readings that are neither in the newest backup nor in another of the result."""
    found = set()
    copies: list[Inventory] = list(filter(None, [inventory_of(home, newest)]))
    for path in expired:
        try:
            inventory = inventory_of(home, path)
        except StoreError:  # It cannot be examined at present, so it may be the only copy.
            found.add(path)
            continue
        if inventory and inventory.beyond(*copies).readings:
            found.add(path)
            copies.append(inventory)
    return found


def _automatic(folder: Path, now: datetime) -> list[Archive]:
    return [each for each in archives_in(folder) if each.kind in ("daily", "changes") and each.made_at <= now]


def _month(time: datetime) -> tuple[int, int]:
    return time.utctimetuple()[:2]


def _remove_leftovers(*folders: Path) -> None:
    """Remove what killed processes left. File times follow the real clock."""
    for folder in folders:
        for scratch in folder.glob(f"{UNFINISHED}*"):
            if scratch.stat().st_mtime < (utc_now() - DAY).timestamp():
                shutil.rmtree(scratch)
