import os
import stat
from zipfile import ZipFile

import pytest

from microcast.core.errors import StoreBusyError, StoreError
from microcast.core.home import Home
from microcast.core.job_health import daemon_lock
from microcast.core.times import DAY, HOUR
from microcast.operations.backups import back_up, back_up_if_due, list_backups
from microcast.operations.restoring import restore
from microcast.store.access import log_of
from microcast.store.archives import UNFINISHED
from microcast.store.database import reading, writing


def keep(home, text):
    """Put the text in the database and in a model file."""
    with writing(home) as db:
        db.execute("CREATE OR REPLACE TABLE notes AS SELECT ? AS text", [text])
    (home.models / text).mkdir(parents=True)
    (home.models / text / "weights").write_text(text)


def kept(home):
    with reading(home) as db:
        [(text,)] = db.execute("FROM notes").fetchall()
    return text, sorted(path.read_text() for path in home.models.glob("*/weights"))


@pytest.fixture
def backup(home, settings, evening):
    """A backup of "old", in a home that has moved on to "new"."""
    keep(home, "old")
    path = back_up_if_due(home, settings, evening)
    keep(home, "new")
    return path


def test_restore_brings_back_data_and_models_and_can_be_undone(home, backup, evening):
    replaced = restore(home, backup, evening).replaced
    assert kept(home) == ("old", ["old"])
    assert restore(home, replaced, evening).replaced != replaced
    assert kept(home) == ("new", ["new", "old"])


def test_a_backup_holds_no_key_and_is_private(home, configure, evening):
    settings = configure(mqtt={"username": "me", "password": "hunter2-key"})
    keep(home, "old")
    path = back_up_if_due(home, settings, evening)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with ZipFile(path) as archive:
        assert archive.namelist() == ["microcast.duckdb", "models/old/weights", "inventory.npz"]


def test_days_and_months_are_rotated_and_nothing_else(home, configure, evening):
    settings = configure(backup={"keep": 2, "keep_monthly": 2})
    keep(home, "old")
    back_up(home, home.backups, "microcast-20200101T000000Z-manual.zip")
    others = [home.backups / name for name in ("holiday.zip", "microcast-20269999T000000Z-daily.zip")]
    for path in others:
        path.touch()
    for days in (0, 21, 22, 51, 52, 53, 54):
        assert back_up_if_due(home, settings, evening + days * DAY)
        assert not back_up_if_due(home, settings, evening + days * DAY + 23 * HOUR)
    days = [f"{each.made_at:%Y-%m-%d}" for each in list_backups(home, settings)]
    assert days == ["2020-01-01", "2026-05-01", "2026-06-01", "2026-06-02", "2026-06-03"]
    assert all(path.exists() for path in others)


def test_a_clock_that_ran_ahead_does_not_stop_backups(home, configure, evening):
    settings = configure(backup={"keep": 1, "keep_monthly": 0})
    keep(home, "old")
    back_up_if_due(home, settings, evening + 3650 * DAY)
    assert back_up_if_due(home, settings, evening).exists()


def test_damage_in_old_rows_is_found_and_pushes_out_no_good_backup(home, configure, evening):
    settings = configure(backup={"keep": 1, "keep_monthly": 0})
    with writing(home) as db:
        db.execute("CREATE TABLE notes AS SELECT hash(range) AS text FROM range(200000)")
        [(marker,)] = db.execute("SELECT text FROM notes OFFSET 199999").fetchall()
    good = back_up_if_due(home, settings, evening)
    data = home.database.read_bytes()
    home.database.write_bytes(data.replace(marker.to_bytes(8, "little"), bytes(8)))
    with reading(home):
        pass
    with pytest.raises(StoreError, match=f"{home.database} is damaged"):
        back_up_if_due(home, settings, evening + DAY)
    assert list(home.backups.iterdir()) == [good]


def test_rows_that_are_only_in_the_log_are_backed_up_and_no_old_log_survives(home, backup, spawn, evening):
    def die_after_writing(text):
        sql = f"UPDATE notes SET text = '{text}'"
        spawn(f"db = duckdb.connect(home.database); db.execute({sql!r}); print('done'); os._exit(0)").wait()
        assert log_of(home.database).exists()

    die_after_writing("logged")
    logged = back_up(home, home.backups, "logged.zip")
    die_after_writing("later")
    replaced = restore(home, logged, evening).replaced
    assert kept(home)[0] == "logged"
    restore(home, replaced, evening)
    assert kept(home)[0] == "later"


@pytest.mark.parametrize("content", [b"", b"rubbish" * 9999], ids=["emptied", "overwritten"])
def test_a_ruined_database_is_restored_and_kept(home, backup, evening, content):
    home.database.write_bytes(content)
    with pytest.raises(StoreError, match="microcast restore"):
        kept(home)
    with ZipFile(restore(home, backup, evening).replaced) as archive:
        assert archive.read(home.database.name) == content
    assert kept(home) == ("old", ["old"])


def zipped(path, members):
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 255
    path.write_bytes(data)


@pytest.mark.parametrize(
    "spoil",
    [
        flip,
        lambda path: path.write_bytes(path.read_bytes()[:-100]),
        lambda path: path.write_text("not a ZIP file"),
        lambda path: zipped(path, {"holiday.jpg": "a photo"}),
        lambda path: zipped(path, {"microcast.duckdb": "not a database"}),
    ],
)
def test_a_bad_backup_changes_nothing(home, backup, evening, spoil):
    spoil(backup)
    with pytest.raises(StoreError, match="Nothing was changed"):
        restore(home, backup, evening)
    assert kept(home) == ("new", ["new", "old"])
    assert not list(home.data.rglob(f"{UNFINISHED}*"))


def test_a_backup_from_a_newer_version_is_refused(home, backup, evening, tmp_path):
    newer = Home.at(tmp_path / "newer")
    with writing(newer) as db:
        db.execute("INSERT INTO migrations VALUES (999)")
    zipped(backup, {"microcast.duckdb": newer.database.read_bytes()})
    with pytest.raises(StoreError, match="Upgrade microcast"):
        restore(home, backup, evening)
    assert kept(home)[0] == "new"


def test_only_the_database_and_models_are_taken_from_a_backup(home, backup, evening):
    config = home.config.read_text()
    with ZipFile(backup, "a") as archive:
        for name in ("config.toml", "../config.toml", "models/../../config.toml"):
            archive.writestr(name, "another config")
    restore(home, backup, evening)
    assert home.config.read_text() == config


def test_restore_refuses_beside_a_daemon_but_backup_works(home, backup, evening):
    with daemon_lock(home):
        with pytest.raises(StoreError, match="microcast daemon stop"):
            restore(home, backup, evening)
        assert back_up(home, home.backups, "beside.zip").exists()
    assert kept(home)[0] == "new"


def test_restore_refuses_beside_an_sql_shell(home, backup, spawn, evening):
    spawn("db = duckdb.connect(home.database, read_only=True); print('open'); input()")
    with pytest.raises(StoreBusyError):
        restore(home, backup, evening, patience=0.1)
    assert kept(home)[0] == "new"


def test_a_folder_on_a_disk_that_is_not_mounted_is_an_error(home, configure, evening, tmp_path):
    settings = configure(backup={"folder": str(tmp_path / "nas")})
    keep(home, "old")
    with pytest.raises(StoreError, match="mount its disk"):
        back_up_if_due(home, settings, evening)
    (tmp_path / "nas").mkdir()
    assert back_up_if_due(home, settings, evening).parent == tmp_path / "nas"


def test_what_a_killed_backup_left_is_swept_up(home, settings, backup, evening):
    old, busy = (home.backups / f"{UNFINISHED}{name}" for name in ("old", "busy"))
    old.mkdir()
    busy.mkdir()
    os.utime(old, (0, 0))
    back_up_if_due(home, settings, evening + DAY)
    assert (old.exists(), busy.exists()) == (False, True)


def test_the_commands(home, settings, microcast, measure, evening, tmp_path, monkeypatch):
    assert "no database" in microcast("backup").stderr
    measure(lambda at: 5, evening)
    path = microcast("backup").stdout.strip()
    measure(lambda at: 6, evening + HOUR)
    assert path in microcast("restore", "--list").stdout
    unasked = microcast("restore")
    assert (unasked.returncode, "Add --yes" in unasked.stderr) == (1, True)
    assert "Restored 1 reading and 0 forecasts" in microcast("restore", "--yes").stdout
    monkeypatch.setenv("MICROCAST_HOME", str(tmp_path / "new machine"))
    assert "Restored 1 reading" in microcast("restore", path).stdout
