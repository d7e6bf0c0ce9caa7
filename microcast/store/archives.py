"""A backup: one ZIP file with the database and the models. The config stays out, and with it every key.

A backup of kind `changes` holds only the pieces that differ from an earlier, whole one, which must stand beside it.
"""

import json
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from microcast.core.errors import StoreError
from microcast.core.files import move_durably
from microcast.core.home import Home
from microcast.store import schema
from microcast.store.access import HEADER_BYTES, UnreadableStoreError, log_of, open_file

UNFINISHED = ".unfinished-"
INVENTORY = "inventory.npz"
SPOOLED = "spooled.txt"
DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ValueError)
"""What reading a damaged ZIP file can raise."""

_CHANGES = "changes.json"
_BLOCK_BYTES = 256 * 1024
"""DuckDB writes its file in blocks of this size, and leaves those of old rows alone."""

_STAMP = "%Y%m%dT%H%M%SZ"
_NAME = re.compile(r"microcast-(\d{8}T\d{6}Z)-([a-z0-9-]+)\.zip")

Files = Mapping[str, IO[bytes]]
"""Open files, by their names in a backup."""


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
    """Copy the files as they are, without checking them. Nothing else may write to `home` meanwhile."""
    with ExitStack() as stack, drafting(target) as archive:
        add_whole(archive, {str(name): stack.enter_context((home.data / name).open("rb")) for name in contents(home)})


@contextmanager
def drafting(target: Path) -> Iterator[ZipFile]:
    """The file appears whole or not at all, and only the owner can read it."""
    with scratch_home(target.parent) as scratch:
        draft = scratch.data / target.name
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            yield archive
        move_durably(draft, target)


def add_whole(archive: ZipFile, files: Files) -> None:
    for name, file in files.items():
        with archive.open(name, "w", force_zip64=True) as member:
            shutil.copyfileobj(file, member, _BLOCK_BYTES)


def add_changes(archive: ZipFile, files: Files, base: Path) -> None:
    """Comparing also proves that what is taken from `base` is undamaged. If it is not, this raises one of `DAMAGE`."""
    described = {}
    with ZipFile(base) as earlier:
        for name, file in files.items():
            size, checksum, changed = 0, 0, []
            with _member(earlier, name) as old, archive.open(f"changed/{name}", "w", force_zip64=True) as member:
                while piece := file.read(_piece_bytes(size)):
                    if piece != old.read(_piece_bytes(size)):
                        member.write(piece)
                        changed.append(size)
                    size, checksum = size + len(piece), zlib.crc32(piece, checksum)
                # A ZIP file's own checksum is tested only at the member's end.
                while old.read(_BLOCK_BYTES):
                    pass
            described[name] = {"size": size, "crc32": checksum, "changed_at": changed}
    archive.writestr(_CHANGES, json.dumps({"base": base.name, "files": described}))


def _piece_bytes(offset: int) -> int:
    return _BLOCK_BYTES if offset else HEADER_BYTES


def _member(archive: ZipFile, name: str) -> IO[bytes]:
    return archive.open(name) if name in archive.namelist() else BytesIO()


def base_of(source: Path) -> Path | None:
    """The backup that this one needs beside it, if any."""
    with suppress(*DAMAGE), ZipFile(source) as archive:
        return source.with_name(json.loads(archive.read(_CHANGES))["base"])
    return None


def unpack(source: Path, scratch: Home) -> dict[str, int]:
    """Extract a backup and read all of it. Gives each table's number of rows."""
    remedy = "Nothing was changed. `microcast restore --list` shows the other backups."
    if (base := base_of(source)) and not base.is_file():
        raise StoreError(f"{source} holds only the changes since {base.name}.", "Put that file beside it.")
    try:
        with ZipFile(source) as archive, ZipFile(base or source) as whole:
            if scratch.database.name not in whole.namelist():
                raise StoreError(f"{source} is not a microcast backup: it holds no {scratch.database.name}.", remedy)
            size = sum(member.file_size for member in {*archive.infolist(), *(whole.infolist() if base else ())})
            if size > shutil.disk_usage(scratch.data).free:
                raise StoreError(f"Unpacking {source} needs {size / 1e6:.0f} MB of disk space.", "Free some space.")
            if base:
                _apply_changes(archive, whole, scratch.data)
            else:
                archive.extractall(scratch.data)
        return verify(scratch.database)
    except (*DAMAGE, UnreadableStoreError) as error:
        named = f"{source}, or {base.name} which it needs," if base else source
        cause = f"{named} is damaged, or is not a backup that this microcast can read."
        raise UnreadableStoreError(cause, remedy) from error


def _apply_changes(archive: ZipFile, base: ZipFile, folder: Path) -> None:
    for name, described in json.loads(archive.read(_CHANGES))["files"].items():
        if not (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
            raise BadZipFile(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        offset, checksum, changed = 0, 0, set(described["changed_at"])
        with _member(base, name) as old, archive.open(f"changed/{name}") as new, path.open("wb") as file:
            while offset < described["size"]:
                piece = old.read(_piece_bytes(offset))
                if offset in changed:
                    piece = new.read(_piece_bytes(offset))
                file.write(piece)
                offset, checksum = offset + _piece_bytes(offset), zlib.crc32(piece, checksum)
        if checksum != described["crc32"]:
            raise BadZipFile(name)


def verify(copy: Path) -> dict[str, int]:
    """Read all of a private copy, and fold its log into it. Gives each table's number of rows."""
    with open_file(copy) as db:
        if not schema.version(db):
            raise UnreadableStoreError(f"{copy} has none of microcast's tables.")
        with schema.frugally(db):
            rows = schema.read_every_value(db)
        db.execute("CHECKPOINT")
        return rows
