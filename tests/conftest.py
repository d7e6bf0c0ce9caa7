import gc
import os
import socket
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest
import tomlkit

from microcast.config import load_settings
from microcast.core.home import Home

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
hypothesis.settings.load_profile("seeded")

pytest_plugins = [f"tests.support.{name}_fixtures" for name in ("daemon", "home", "screen", "station")]
pytest_plugins += ["tests.support.disks"]

SITE = {"name": "Garden", "latitude": 46.6, "longitude": 15.88, "elevation": 291, "timezone": "Europe/Ljubljana"}

SLOWEST_FILES = (
    "forecasting/test_skill.py",
    "forecasting/test_serving.py",
    "daemon/test_endurance.py",
    "tui/test_app.py",
    "daemon/test_troubles.py",
    "tuning/test_tune.py",
    "tui/test_snapshots.py",
    "forecasting/test_as_of.py",
    "operations/test_backups.py",
    "store/test_database.py",
    "ingest/test_backfill.py",
    "operations/test_mishaps.py",
    "outlook/test_from_models.py",
    "outlook/test_outlook_commands.py",
)


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left alone with one at the end."""
    places = {Path(__file__).parent / name: place for place, name in enumerate(SLOWEST_FILES)}
    items.sort(key=lambda item: places.get(item.path, len(places)))


def pytest_collection_finish():
    """Every library is imported by now. Python would otherwise search them all for garbage, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def loopback_only():
    """Child processes escape pytest-socket, so their requests to other hosts go to a proxy port that refuses them."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "https_proxy"):
            patch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        for name in [name for name in os.environ if name.startswith("MICROCAST_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def httpserver_listen_address():
    return "127.0.0.1", 0


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, which commands and child processes use too."""
    monkeypatch.setenv("MICROCAST_HOME", str(tmp_path / "home"))
    return Home.locate()


@pytest.fixture
def configure(home):
    """Write a config, such as `configure(station={"source": "licor"})`, and give its settings."""

    def write(site=(), **sections):
        home.config.parent.mkdir(parents=True, exist_ok=True)
        home.config.write_text(tomlkit.dumps({"site": SITE | dict(site), **sections}), encoding="utf-8")
        return load_settings(home)

    return write


@pytest.fixture
def settings(configure):
    return configure()


@pytest.fixture
def microcast(home):
    """Run the real command in a process of its own."""

    def run(*words, stdin=""):
        command = [sys.executable, "-m", "microcast", *map(str, words)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300, check=False)

    return run


@pytest.fixture(scope="session")
def shared():
    """Real stations, files and replies. They belong to others, so they are not part of the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        # CI must not pass merely because the tests on real data did not run.
        give_up = pytest.fail if os.environ.get("REQUIRE_REFERENCE_DATA") else pytest.skip
        give_up("the reference data in ../shared is absent")
    return folder
