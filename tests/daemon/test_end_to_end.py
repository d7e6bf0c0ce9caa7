"""Station and weather model, through the real daemon and the store, to the app and the report."""

import asyncio
import json
import re
import statistics
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psutil
import pytest

from microcast.core.times import HOUR, iso
from microcast.daemon.logs import log_path
from microcast.tui.app import MicrocastApp
from tests.support.daemons import running_daemon, wait_for_jobs, write_config
from tests.support.screen_fixtures import Owner
from tests.support.services import FakeLicor, FakeOpenMeteo, garden, modelled, times

EVENING = datetime(2026, 10, 12, 18, tzinfo=UTC)
MORNING = EVENING + 14 * HOUR

# Loaded by every Python process that the test starts. Its clock then follows a file, and runs on from there.
SHARED_CLOCK = """
import datetime, pathlib, threading, time, time_machine

def offset():
    return int(pathlib.Path(__file__).with_name("offset").read_text())

def follow(traveller, applied):
    while not time.sleep(0.1):
        if (wanted := offset()) != applied:
            traveller.shift(wanted - applied)
            applied = wanted

first = offset()
threading.Thread(target=follow, args=(time_machine.travel(time.time() + first).start(), first), daemon=True).start()
"""


class SharedClock:
    def __init__(self, folder):
        self.folder = folder
        (folder / "sitecustomize.py").write_text(SHARED_CLOCK)

    def move_to(self, time):
        self.offset = time - datetime.now(UTC).replace(microsecond=0)
        (self.folder / "draft").write_text(f"{self.offset.total_seconds():.0f}")
        (self.folder / "draft").replace(self.folder / "offset")

    def __call__(self):
        return datetime.now(UTC).replace(microsecond=0) + self.offset


def scores(forecast, observed):
    errors = [ours - true for ours, true in zip(forecast, observed, strict=True)]
    return {
        "mae": statistics.fmean(map(abs, errors)),
        "mse": statistics.fmean(error**2 for error in errors),
        "bias": statistics.fmean(errors),
        "r": statistics.correlation(forecast, observed),
    }


async def screens(home, clock):
    async with MicrocastApp(home, clock).run_test(size=(160, 50)) as pilot:
        owner = Owner(pilot)
        await owner.settle()
        return owner.screen, await owner.press("2")


def test_from_the_services_to_the_screens(home, microcast, query, tmp_path, monkeypatch):
    clock = SharedClock(tmp_path)
    clock.move_to(EVENING + HOUR / 12)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    old = times(EVENING - 60 * HOUR, EVENING - 50 * HOUR, HOUR / 6)
    (tmp_path / "old.csv").write_text("time,temperature\n" + "".join(f"{iso(at)},{garden(at)}\n" for at in old))
    with FakeOpenMeteo(clock) as meteo, FakeLicor(clock, days=2) as licor:
        write_config(home, forecast=meteo.config, station=licor.config)
        with running_daemon(home) as daemon, ThreadPoolExecutor() as beside:
            wait_for_jobs(home, "forecast")
            # The computer sleeps through the night. As it wakes, the owner does everything at once.
            clock.move_to(MORNING + HOUR / 12)
            imported = beside.submit(microcast, "import", tmp_path / "old.csv")
            wait_for_jobs(home, "forecast", since=MORNING)
            reported, status = (beside.submit(microcast, *words) for words in (["report", "--format=json"], ["status"]))
            now_screen, scores_screen = asyncio.run(screens(home, clock))
            done = [each.result() for each in (imported, reported, status)]
            jobs = wait_for_jobs(home, "station history", "model history", "training", since=MORNING)
            assert not any("torch" in part.path for part in psutil.Process(daemon.pid).memory_maps())

    assert [each.returncode for each in done] == [0, 0, 0]
    assert [job.error for job in jobs.values() if job.error] == []
    shown = [now_screen, scores_screen, log_path(home).read_text(), *(each.stdout + each.stderr for each in done)]
    assert not re.search(r"holding|\block|ERROR", "".join(shown))

    # Hours that were slept through have their readings, and no forecast.
    assert query("SELECT hour(origin) FROM forecasts ORDER BY origin") == [(18,), (8,)]
    assert query("SELECT count(*) FROM readings") == [(len(old) + len(licor.held(old[0], MORNING)),)]

    first_hours = query("SELECT temperature FROM forecast_hours WHERE lead <= 12 ORDER BY origin, lead")
    # Single precision makes 8.85 a little more, which would round the other way.
    issued = [round(value, 2) for (value,) in first_hours]
    assert len(issued) == 24
    assert [value for value in issued[12:] if f"{value:.1f}" not in now_screen] == []
    assert f"{80 - garden(MORNING):.0f} %" in now_screen

    night = times(EVENING + HOUR, EVENING + 12 * HOUR, HOUR)
    observed = [garden(hour) for hour in night]
    ours, theirs = scores(issued[:12], observed), scores([modelled(EVENING - 3 * HOUR, at) for at in night], observed)
    totals = json.loads(done[1].stdout)["totals"]
    for side, expected in (("microcast", ours), ("model", theirs)):
        assert {name: totals[side][name] for name in expected} == pytest.approx(expected, abs=0.002)
    assert ours["mae"] < theirs["mae"]
    row = next(line for line in scores_screen.splitlines() if "Mon 12 Oct" in line)
    figures = [float(figure) for figure in re.findall(r"[-+]?\d+\.\d\d", row)]
    for expected in (*ours.values(), *theirs.values()):
        assert pytest.approx(expected, abs=0.006) in figures
