from zoneinfo import ZoneInfo

import pytest

from microcast.core.times import utc_now
from microcast.ingest.files.options import ImportOptions
from microcast.ingest.files.reader import read_file
from microcast.ingest.files.run import import_readings
from microcast.store.database import reading
from microcast.store.readings import load_readings


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="log.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def stored(home):
    def load(loader=load_readings):
        with reading(home) as db:
            return loader(db)

    return load


@pytest.fixture
def take(home, settings, write):
    """Import text, bytes or a path, with flags as on the command line, and give the summary as text."""

    def import_it(content, *flags, **more):
        options = ImportOptions()
        for flag, value in zip(flags[::2], flags[1::2], strict=True):
            options = options.given(flag, value)
        path = write(content) if isinstance(content, str | bytes) else content
        return "\n".join(import_readings(home, settings, [path], options, **more).lines())

    return import_it


@pytest.fixture
def parse(write):
    """Read a file without storing it."""

    def read(content, zone="Europe/Ljubljana"):
        return read_file(write(content), ImportOptions(), ZoneInfo(zone), utc_now(), lambda share: None)

    return read
