"""A backup: one ZIP file with the database and the models. The config stays out, and with it every key."""

import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from microcast.core.errors import StoreError
from microcast.core.files import move_durably
from microcast.core.home import Home
from microcast.store import schema
from microcast.store.access import UnreadableStoreError, log_of, open_file

UNFINISHED = ".unfinished-"
_STAMP = "%Y%m%dT%H%M%SZ"
_NAME = re.compile(r"microcast-(\d{8}T\d{6}Z)-([a-z0-9-]+)\.zip")


class Archive(NamedTuple):
    made_at: datetime
    kind: str
    path: Path


def archive_name(now: datetime, kind: str) -> str:
    return f"microcast-{now.astimezone(UTC):{_STAMP}}-{kind}.zip"


def archives_in(*folders: Path) -> list[Archive]:
    """Oldest first. Files of other names are the owner's, and are never listed or rotated."""
    found = []
    for path in {path for folder in folders for path in folder.glob("*.zip")}:
        with suppress(ValueError):
            if name := _NAME.fullmatch(path.name):
                found.append(Archive(datetime.fromisoformat(name[1]), name[2], path))
    return sorted(found)


@contextmanager
def scratch_home(folder: Path) -> Iterator[Home]:
    """A private home inside `folder`, so that a rename from it to there is atomic."""
    with TemporaryDirectory(dir=folder, prefix=UNFINISHED) as scratch:
        yield Home.at(Path(scratch))


def contents(home: Home) -> list[Path]:
    """What a backup holds, relative to the data folder. Hidden files are somebody's unfinished writes."""
    paths = [home.database, log_of(home.database), *sorted(home.models.rglob("*"))]
    names = [path.relative_to(home.data) for path in paths if path.is_file()]
    return [name for name in names if not any(part.startswith(".") for part in name.parts)]


def pack(home: Home, target: Path) -> None:
    """Nothing else may write to `home` meanwhile. Only the owner can read the result."""
    with scratch_home(target.parent) as scratch:
        draft = scratch.data / target.name
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            for name in contents(home):
                archive.write(home.data / name, name)
        move_durably(draft, target)


def unpack(source: Path, scratch: Home) -> dict[str, int]:
    """Extract a backup and read all of it. Gives each table's number of rows."""
    remedy = "Nothing was changed. `microcast restore --list` shows the other backups."
    try:
        with ZipFile(source) as archive:
            if scratch.database.name not in archive.namelist():
                raise StoreError(f"{source} is not a microcast backup: it holds no {scratch.database.name}.", remedy)
            size = sum(member.file_size for member in archive.infolist())
            if size > shutil.disk_usage(scratch.data).free:
                raise StoreError(f"Unpacking {source} needs {size / 1e6:.0f} MB of disk space.", "Free some space.")
            archive.extractall(scratch.data)
        return verify(scratch.database)
    except (BadZipFile, zlib.error, EOFError, RuntimeError, UnreadableStoreError) as error:
        raise StoreError(f"{source} is damaged, or is not a backup that this microcast can read.", remedy) from error


def verify(copy: Path) -> dict[str, int]:
    """Read all of a private copy, and fold its log into it. Gives each table's number of rows."""
    # The daemon does this, and would otherwise keep the memory of a whole scan.
    with open_file(copy, threads="1", memory_limit="24MB") as db:
        if not schema.version(db):
            raise UnreadableStoreError(f"{copy} has none of microcast's tables.")
        rows = schema.read_every_value(db)
        db.execute("RESET memory_limit; CHECKPOINT")
        return rows
