"""Lost databases, failing disks and long histories."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from zipfile import ZipFile

import duckdb
import pytest
from typer.testing import CliRunner

from microcast.cli.app import app
from microcast.core.errors import StoreError
from microcast.core.home import Home
from microcast.core.times import DAY, HOUR
from microcast.operations import backups
from microcast.operations.backups import back_up, back_up_if_due, list_backups
from microcast.operations.restoring import restore
from microcast.store import archives, snapshots, spool
from microcast.store.archives import archive_name, pack
from microcast.store.database import reading, sparing_the_disk, writing

FORMAT_4 = Path(__file__).parents[1] / "store" / "formats" / "format-4.zip"


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).output


def readings(home):
    with reading(home) as db:
        return db.execute("SELECT count(*) FROM readings").fetchall()[0][0]


@pytest.fixture
def fill(measure, evening):
    """Store a reading for each of these hours after `evening`."""
    return lambda *hours, offset=0: measure(
        lambda at: at.hour / 4 + offset, *(evening + hour * HOUR for hour in range(*hours))
    )


def open_shell_on_deleted(path):
    path.unlink()
    duckdb.connect(path).close()


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b""), open_shell_on_deleted])
@pytest.mark.parametrize("only_sign", ["state", "backups"])
def test_a_lost_database_is_refused_until_restored(home, configure, fill, evening, tmp_path, lose, only_sign):
    (nas := tmp_path / "nas").mkdir()
    settings = configure(backup={"folder": str(nas)})
    fill(50)
    made = back_up_if_due(home, settings, evening)
    lose(home.database)
    if only_sign == "state":
        nas.rename(tmp_path / "unmounted")
        nas.mkdir()
    else:
        shutil.rmtree(home.state)
    for work in (
        lambda: fill(1),
        lambda: back_up_if_due(home, settings, evening + DAY),
        lambda: run("export", "hours"),
    ):
        with pytest.raises(StoreError, match=r"microcast restore.*--afresh"):
            work()
    if only_sign == "state":
        (tmp_path / "unmounted").replace(nas)
    assert f"Restored 50 readings and 0 forecasts from {made}" in run("restore", "--yes")


def test_status_and_doctor_report_a_deleted_database(home, configure, meteo, fill):
    configure(forecast=meteo.config)
    fill(5)
    home.database.unlink()
    for command in ("status", "doctor"):
        assert "is missing, though there was a database" in " ".join(run(command).split())
    assert not home.database.exists()


def test_beginning_afresh_sets_the_old_backups_aside_for_good(home, configure, fill, evening):
    settings = configure(backup={"keep": 1, "keep_monthly": 0})
    fill(50)
    old = back_up_if_due(home, settings, evening)
    home.database.unlink()
    assert "The earlier data is in" in run("restore", "--afresh")
    fill(3)
    for day in (1, 2):
        back_up_if_due(home, settings, evening + day * DAY)
    assert "Restored 3 readings" in run("restore", "--yes")
    assert "Restored 50 readings" in run("restore", *home.backups.glob(f"before-*/{old.name}"))


@pytest.mark.parametrize("first_release", [False, True])
@pytest.mark.parametrize("since", [(40, 45), (0, 30)], ids=["later readings", "other values"])
def test_the_only_copy_is_never_rotated_and_is_restored(home, configure, fill, evening, first_release, since):
    settings = configure(backup={"keep": 1, "keep_monthly": 0})
    fill(30)
    back_up_if_due(home, settings, evening - DAY)
    fill(30, 40)
    if first_release:
        pack(home, good := home.backups / archive_name(evening, "daily"))
    else:
        good = back_up_if_due(home, settings, evening)
    with writing(home) as db:
        db.execute("DELETE FROM readings")
    fill(*since, offset=1)
    for day in (1, 2, 3):
        newest = back_up_if_due(home, settings, evening + day * DAY)
    assert [each.path for each in list_backups(home, settings)] == [good, newest]
    assert f"{good}  0.0 MB  40 readings" in run("restore", "--list")
    said = run("restore", "--yes")
    assert (f"{newest.name}, holds only" in said, readings(home)) == (True, 40)
    back_up_if_due(home, settings, evening + 4 * DAY)
    assert (good.exists(), newest.exists()) == (False, True)


def test_restore_passes_over_an_import_that_was_taken_back_and_a_damaged_backup(
    home, settings, fill, evening, tmp_path
):
    fill(3)
    (log := tmp_path / "log.csv").write_text("time,temperature\n2024-01-15T11:00:00Z,10\n2024-01-15T12:00:00Z,11\n")
    run("import", log)
    back_up_if_due(home, settings, evening)
    run("import", "--undo")
    back_up_if_due(home, settings, evening + DAY)
    back_up_if_due(home, settings, evening + 2 * DAY).write_bytes(b"rubbish")
    said = run("restore", "--yes")
    assert ("cannot be read" in said, "Restored 3 readings" in said) == (True, True)


@pytest.mark.parametrize("first_release", [False, True])
def test_a_home_that_cannot_be_written_is_exported_and_backed_up(
    home, settings, fill, evening, spoil_disk, tmp_path, first_release
):
    if first_release:
        with ZipFile(FORMAT_4) as archive:
            archive.extractall(home.data)
        stored = json.loads(FORMAT_4.with_suffix(".json").read_text())["rows"]["readings"]
        home.state.mkdir()
        with closing(sqlite3.connect(home.state / "push-spool.sqlite")) as old, old:
            old.execute("CREATE TABLE readings (id INTEGER PRIMARY KEY AUTOINCREMENT, time, ahead, reading)")
            old.execute("INSERT INTO readings VALUES (1, ?, 0, '{\"temperature\": 7.5}')", [evening.timestamp() + 7])
    else:
        fill(stored := 20)
        spool.append(home, evening + timedelta(seconds=7), {"temperature": 7.5}, evening)
    spoil_disk()
    run("export", "readings", "--output", tmp_path / "saved.csv")
    assert run("export", "readings") == (tmp_path / "saved.csv").read_text()
    rows = {row["time"]: row["temperature"] for row in csv.DictReader(run("export", "readings").splitlines())}
    assert (len(rows), rows["2026-04-10T16:00:07Z"]) == (stored + 1, "7.5")

    new = Home.at(tmp_path / "new card")
    restore(new, Path(run("backup", tmp_path).strip()), evening)
    assert (spool.drain(new), readings(new)) == (1, stored + 1)


@pytest.fixture
def large(home, monkeypatch):
    """A database that counts as large, and is checked in several slices."""
    monkeypatch.setattr(backups, "LARGE_BYTES", 1_000_000)
    monkeypatch.setattr(snapshots, "SLICE_ROWS", 100_000)
    with writing(home) as db:
        db.execute("CREATE TABLE notes AS SELECT hash(range) AS number FROM range(250000)")


def test_a_large_database_is_copied_whole_once_a_month(home, configure, large, fill, evening, tmp_path):
    settings = configure(backup={"keep": 2, "keep_monthly": 0})
    made = []
    with sparing_the_disk(home):
        for day in range(3):
            fill(24 * day + 24)
            made.append(back_up_if_due(home, settings, evening + day * DAY))
    fill(96)
    made.append(back_up_if_due(home, settings, evening + 3 * DAY))
    assert [each.path for each in list_backups(home, settings)] == [made[0], *made[2:]]
    assert made[-1].stat().st_size < made[0].stat().st_size / 10
    for path, expected in ((made[2], 72), (made[3], 96)):
        assert restore(Home.at(tmp_path / path.stem), path, evening).rows.items() >= {
            ("readings", expected),
            ("notes", 250000),
        }
    with pytest.raises(StoreError, match=f"only the changes since {made[0].name}"):
        restore(home, Path(shutil.copy(made[3], tmp_path)), evening)
    assert back_up_if_due(home, settings, evening + 21 * DAY).name.endswith("daily.zip")


def test_no_changes_are_built_on_a_damaged_backup(home, settings, large, evening):
    base = back_up_if_due(home, settings, evening)
    changes = back_up_if_due(home, settings, evening + DAY)
    content = bytearray(base.read_bytes())
    content[len(content) // 2] ^= 255
    base.write_bytes(content)
    with pytest.raises(StoreError, match="which it needs, is damaged"):
        restore(home, changes, evening)
    assert back_up_if_due(home, settings, evening + 2 * DAY).name.endswith("daily.zip")


def test_damage_is_found_in_any_slice(home, large, tmp_path):
    whole = home.database.read_bytes()
    with reading(home) as db:
        markers = db.execute("FROM notes WHERE rowid IN (5, 150000, 249999)").fetchall()
    for (marker,) in markers:
        home.database.write_bytes(whole.replace(marker.to_bytes(8, "little"), bytes(8)))
        with pytest.raises(StoreError, match="is damaged"):
            back_up(home, tmp_path, "copy.zip")


@pytest.mark.parametrize("checkpoints", [1, 3])
def test_others_write_while_a_backup_is_copied(home, fill, spawn, monkeypatch, tmp_path, evening, checkpoints):
    fill(10)
    added = iter(range(checkpoints))
    writer = spawn("""
        while print("ready") or input():
            with writing(home, patience=20) as db:
                db.execute("INSERT INTO readings (time) SELECT max(time) + INTERVAL 1 HOUR FROM readings")
    """)

    def interrupted(archive, files, add_whole=archives.add_whole):
        add_whole(archive, files)
        if next(added, None) is not None:
            print("write", file=writer.stdin, flush=True)
            assert writer.stdout.readline() == "ready\n"

    monkeypatch.setattr(archives, "add_whole", interrupted)
    made = back_up(home, tmp_path, "copy.zip")
    assert restore(Home.at(tmp_path / "new"), made, evening).rows["readings"] == 10 + checkpoints
