"""From what the owner names (files, folders, archives, workbooks) to single files that a reader can open."""

import csv
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from microcast.core.errors import MicrocastError

MEGABYTE = 2**20
MOST_BYTES = 4096 * MEGABYTE
MOST_WORKBOOK_BYTES = 1024 * MEGABYTE
MOST_FILES = 20_000
MOST_NESTING = 3
# Station logs shrink about tenfold. What shrinks this much more is damaged, or made to fill the disk.
MOST_EXPANSION = 200

_DAMAGE_ERRORS = (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError, RuntimeError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


class Document(NamedTuple):
    """`path` lasts only until the next document is asked for. `named` tells whether the owner named this very file."""

    name: str
    path: Path
    named: bool


def list_files(path: Path) -> list[Document]:
    if not path.is_dir():
        return [Document(str(path), path, named=True)]
    found = []
    for file in path.rglob("*"):
        if file.is_file() and not _hidden(file.relative_to(path).as_posix()):
            found.append(Document(str(file), file, named=False))
            _check_limit(len(found), MOST_FILES, f"holds more than {MOST_FILES:,} files", str(path))
    return sorted(found)


def unpack(file: Document, scratch: Path) -> Iterator[Document]:
    size = file.path.stat().st_size
    _check_limit(size, MOST_BYTES, "is larger than 4 GB")
    try:
        yield from _Unpacker(scratch, min(MOST_BYTES, max(32 * MEGABYTE, MOST_EXPANSION * size))).unpack(file, 0)
    except _DAMAGE_ERRORS as error:
        raise MicrocastError(f"It cannot be unpacked: {error}.", "Download it again, or unpack it yourself.") from error


def _hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in PurePosixPath(name).parts)


def _check_limit(amount: int, limit: int, fault: str, subject: str = "It") -> None:
    if amount > limit:
        raise MicrocastError(f"{subject} {fault}.", "If it does hold station logs, import them in smaller parts.")


class _Unpacker:
    def __init__(self, scratch: Path, most_bytes: int) -> None:
        self._scratch, self._most_bytes = scratch, most_bytes
        self._bytes = self._files = 0

    def unpack(self, file: Document, depth: int) -> Iterator[Document]:
        _check_limit(depth, MOST_NESTING, f"has archives more than {MOST_NESTING} deep")
        with TemporaryDirectory(dir=self._scratch) as folder:
            inner = Path(folder, "unpacked")
            if not file.path.is_file():
                # A pipe can be read only once.
                with file.path.open("rb") as pipe:
                    self._most_bytes = MOST_BYTES
                    self._copy(pipe, inner)
                yield from self.unpack(file._replace(path=inner), depth)
                return
            with file.path.open("rb") as opened:
                magic = opened.read(4)
            if magic.startswith(b"\x1f\x8b"):
                with gzip.open(file.path) as stream:
                    self._copy(stream, inner)
                yield from self.unpack(file._replace(path=inner), depth + 1)
            elif magic in (b"PK\x03\x04", b"PK\x05\x06"):
                yield from self._unzip(file, inner, depth)
            elif magic == b"\xd0\xcf\x11\xe0":
                yield from _sheets(file, inner)
            else:
                yield file

    def _unzip(self, file: Document, inner: Path, depth: int) -> Iterator[Document]:
        with zipfile.ZipFile(file.path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir() and not _hidden(member.filename)]
            self._files += len(members)
            _check_limit(self._files, MOST_FILES, f"holds more than {MOST_FILES:,} files")
            declared = sum(member.file_size for member in members)
            self._check_room(declared)
            if _WORKBOOK_PARTS & set(archive.namelist()):
                _check_limit(declared, MOST_WORKBOOK_BYTES, "is a workbook of more than 1 GB unpacked")
                _check_extent(archive)
                yield from _sheets(file, inner)
                return
            for member in sorted(members, key=lambda member: member.filename):
                with archive.open(member) as stream:
                    self._copy(stream, inner)
                yield from self.unpack(Document(f"{file.name}/{member.filename}", inner, named=False), depth + 1)

    def _check_room(self, more: int) -> None:
        _check_limit(self._bytes + more, self._most_bytes, f"unpacks to more than {self._most_bytes // MEGABYTE:,} MB")

    def _copy(self, stream: IO[bytes] | gzip.GzipFile, target: Path) -> None:
        with target.open("wb") as copy:
            while chunk := stream.read(MEGABYTE):
                self._check_room(len(chunk))
                self._bytes += copy.write(chunk)


def _check_extent(workbook: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in the far corner would take all memory."""
    for name in workbook.namelist():
        with workbook.open(name) as part:
            if corner := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', part.read(4096)):
                width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                _check_limit(width * int(corner[2]), 50_000_000, "has a sheet that spans more than 50 million cells")


def _sheets(file: Document, text: Path) -> Iterator[Document]:
    """Each sheet as tab-separated text, so that one table reader serves for both."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with (
            file.path.open("rb") as opened,
            CalamineWorkbook.from_filelike(opened) as workbook,
        ):
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                with text.open("w", encoding="utf-8-sig", newline="") as output:
                    rows = sheet.iter_rows() if sheet.height else ()
                    csv.writer(output, delimiter="\t").writerows(map(_cell_text, row) for row in rows)
                alone = len(workbook.sheet_names) == 1
                yield Document(file.name if alone else f"{file.name}/{name}", text, named=file.named and alone)
    except CalamineError as error:
        raise MicrocastError(f"The workbook cannot be read: {error}.", "Save it again as xlsx or CSV.") from error


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.14g}"
    if isinstance(cell, datetime):
        # A spreadsheet keeps times as fractions of a day, so 10:00 may come back as 09:59:59.999.
        return f"{cell + timedelta(seconds=0.5):%Y-%m-%d %H:%M:%S}"
    return " ".join(str(cell).split())
