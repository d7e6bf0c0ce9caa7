import json
import logging
import subprocess
import sys
from itertools import islice

import pytest

from microcast.core.forecast import Forecast, ForecastHour
from microcast.core.job_health import Health, JobHealth, Progress, daemon_lock, read_health, write_health
from microcast.core.series import Series
from microcast.core.times import DAY, HOUR, floor_hour, iso, utc_now
from microcast.daemon import logs
from microcast.daemon.journal import JobJournal
from microcast.operations.status import read_status
from microcast.presentation.status_text import status_json, status_text
from microcast.store.database import writing
from microcast.store.forecasts import add_forecasts
from microcast.store.readings import add_readings


@pytest.fixture
def status(home, configure, travel):
    now = utc_now()
    hours = (ForecastHour(floor_hour(now) + HOUR, 5, 4, 6, 7),)
    with writing(home) as db:
        add_readings(db, Series.from_records([(now, {"temperature": 5})]))
        add_forecasts(db, [Forecast(floor_hour(now), now, "icon_d2", "", "", False, False, 0, {"decay": 1}, hours)])

    def read(later=0 * HOUR, source="licor", running_for=DAY, **jobs):
        write_health(home, Health(True, 7, now + later - running_for, jobs, {"Past runs": Progress(1, 4)}))
        with daemon_lock(home):
            return read_status(home, configure(station={"source": source}), now + later)

    return read


def failing(times, optional=False):
    return JobHealth(None, utc_now(), "It broke.", times, optional=optional)


def test_passing_failures_are_shown_but_alarm_no_monitor(status, settings):
    assert status_text(status(), settings, utc_now()).endswith("All is well.")
    found = status(station=failing(1), outlook=failing(9, optional=True))
    text = status_text(found, settings, utc_now())
    assert (found.exit_code, text.splitlines()[-1]) == (0, "What failed will be tried again.")
    assert "Past runs         25 % fetched" in text
    assert "failed just now. It broke." in text
    assert json.loads(status_json(found))["last_reading"] == iso(utc_now())


def test_what_needs_attention(status, settings):
    assert (status(station=failing(3)).problems, status(backup=failing(3)).exit_code) == (["Station: It broke."], 1)
    assert [problem.split(".")[0] for problem in status(4 * HOUR).problems] == [
        "There is no recent forecast",
        "The station is silent",
    ]
    assert len(status(4 * HOUR, source="none").problems) == 1
    starting = status(4 * HOUR, running_for=HOUR / 60)
    assert starting.exit_code == 0
    assert status_text(starting, settings, utc_now()).endswith("not up to date yet.")


def test_a_job_stays_optional_in_the_health_file(home, settings):
    journal, now = JobJournal(home, settings, utc_now()), utc_now()
    journal.open(["station", "outlook"], optional=["outlook"])
    journal.succeeded("outlook", now)
    journal.failed("outlook", OSError("It broke"), now)
    assert {name: job.optional for name, job in read_health(home).jobs.items()} == {"station": False, "outlook": True}


@pytest.mark.parametrize("content", [b"", b"\xff\x00", b"[]", b'{"jobs": 3}', b'{"started_at": "noon"}'])
def test_a_damaged_health_file_reads_as_none(home, content):
    home.state.mkdir(parents=True)
    (home.state / "health.json").write_bytes(content)
    assert read_health(home) == Health()


def test_status_imports_nothing_heavy(status):
    status()
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import microcast.__main__"
    done = subprocess.run([sys.executable, "-c", script, "daemon", "status"], capture_output=True, text=True)
    assert (done.returncode, "not running" in done.stdout) == (3, True)
    assert not {"numpy", "pandas", "requests", "torch"} & set(done.stdout.split())


@pytest.fixture
def log(home, monkeypatch):
    monkeypatch.setattr(logs, "LARGEST_BYTES", 1000)
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging, "raiseExceptions", True)
    monkeypatch.setattr("threading.excepthook", None)
    logs.start_logging(home, ["top/secret key"], to_terminal=False)
    yield logging.getLogger("microcast.test")
    logging.root.handlers.pop().close()
    logging.getLogger("microcast").setLevel(logging.NOTSET)
    logging.captureWarnings(False)


def test_the_log_is_bounded_and_can_be_followed_across_rotations(home, log):
    log.info("line 0")
    followed = logs.read_log(home, 1, follow=True)
    seen = [next(followed)]
    for batch in range(8):
        for number in range(1, 21):
            log.info("line %d", 20 * batch + number)
        seen += islice(followed, 20)
    assert [int(line.split()[-1]) for line in seen] == list(range(161))
    assert list(logs.read_log(home, 20)) == seen[-20:]
    assert sum(path.stat().st_size for path in home.logs.iterdir()) <= 4000


def test_keys_are_struck_out_however_they_are_spelt(home, log):
    logging.getLogger("library").error("top%2Fsecret%20key top%2Fsecret+key", exc_info=ValueError("top/secret key"))
    text = logs.log_path(home).read_text()
    assert (text.count("***"), "secret" in text) == (3, False)


def test_a_job_that_works_every_minute_does_not_write_every_minute(home, settings, travel):
    journal, seen = JobJournal(home, settings, utc_now()), set()
    for _ in range(60):
        travel.shift(60)
        journal.succeeded("station", utc_now())
        seen.add(read_health(home).jobs["station"].last_success)
    assert len(seen) == 7
    journal.failed("station", OSError("It broke"), utc_now())
    assert read_health(home).jobs["station"].error
    journal.succeeded("station", utc_now())
    assert not read_health(home).jobs["station"].error
