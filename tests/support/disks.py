"""A real, small file system that a test can fill or turn read-only."""

import errno
import shutil
import subprocess
from contextlib import suppress

import pytest


class Disk:
    """A tmpfs mounted on `folder`."""

    def __init__(self, folder):
        self.folder = folder
        self._ballast = folder / ".ballast"

    def fill(self):
        """Leave not a byte free."""
        with self._ballast.open("ab", buffering=0) as ballast, pytest.raises(OSError) as full:
            _write_for_ever(ballast)
        assert (full.value.errno, shutil.disk_usage(self.folder).free) == (errno.ENOSPC, 0)

    def make_read_only(self):
        """The system refuses this while a file on the disk is open for writing, such as a running daemon's log."""
        subprocess.run(["mount", "-o", "remount,ro", self.folder], check=True)

    def mend(self):
        """Make it writable again, with room."""
        subprocess.run(["mount", "-o", "remount,rw", self.folder], check=True)
        self._ballast.unlink(missing_ok=True)


def _write_for_ever(file):
    while True:
        file.write(bytes(1 << 20))


@pytest.fixture
def disk(home):
    """The home, on a 48 MB disk of its own. What the home held already is moved there."""
    home.data.mkdir(parents=True, exist_ok=True)
    earlier = home.data.rename(home.data.with_name("before-mounting"))
    home.data.mkdir()
    refusal = "there is no `mount` command"
    with suppress(FileNotFoundError):
        command = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", home.data]
        mounting = subprocess.run(command, capture_output=True, text=True, check=False)
        refusal = mounting.returncode and (mounting.stderr.strip() or "`mount` failed")
    if refusal:
        pytest.skip(f"a small file system cannot be mounted here: {refusal}")
    try:
        shutil.copytree(earlier, home.data, dirs_exist_ok=True)
        yield Disk(home.data)
    finally:
        subprocess.run(["umount", "--lazy", home.data], check=True)


@pytest.fixture(params=["fill", "make_read_only"])
def spoil_disk(request, disk):
    """Runs a test twice: calling this fills the home's disk, or turns it read-only."""
    return getattr(disk, request.param)
