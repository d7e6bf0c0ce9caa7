import errno
import threading
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from microcast.core import job_health as health
from microcast.core.errors import ServiceError
from microcast.core.times import DAY, HOUR, floor_hour
from microcast.daemon.journal import JobJournal
from microcast.daemon.scheduler import MINUTE, PAST_THE_HOUR, Job, Scheduler, slot_start

START = datetime(2026, 10, 13, 11, 2, tzinfo=UTC)


class Bench:
    """Jobs that note when they ran, in minutes from the start."""

    def __init__(self, home, settings):
        self.home, self.settings, self.minute, self.ran = home, settings, 0, []

    def job(self, name, interval=HOUR, does=lambda: None, **options):
        def run(now):
            self.ran.append((name, (now - START) // MINUTE))
            return does()

        return Job(name, interval, run, **options)

    def start(self, *jobs):
        self.journal = JobJournal(self.home, self.settings, START)
        self.scheduler = Scheduler(jobs, self.journal, lambda: START + self.minute * MINUTE)

    def visit(self, minutes):
        for self.minute in minutes:
            while self.scheduler.tick():
                self.scheduler.wait(0.001)

    def minutes(self, name):
        return [minute for job, minute in self.ran if job == name]


@pytest.fixture
def bench(home, settings):
    return Bench(home, settings)


def raising(error):
    def does():
        raise error

    return does


@given(st.integers(0, 10**7), st.integers(1, 60))
def test_every_polling_interval_has_a_slot_start_with_the_hourly_jobs(seconds, minutes):
    time, interval = START + timedelta(seconds=seconds), minutes * MINUTE
    assert timedelta(0) <= time - slot_start(time, interval) < interval
    assert slot_start(floor_hour(time) + PAST_THE_HOUR, interval) == floor_hour(time) + PAST_THE_HOUR


def test_the_station_is_polled_just_before_each_forecast(bench):
    bench.start(bench.job("forecast", after=("station",)), bench.job("station", 25 * MINUTE))
    bench.visit(range(61))
    assert bench.minutes("station") == [0, 25, 50, 60]
    assert [name for name, minute in bench.ran if minute % 60 == 0] == 2 * ["station", "forecast"]


def test_clock_jumps_neither_stall_nor_pile_up(bench):
    bench.start(bench.job("hourly"))
    bench.visit([0, 6000, 6001, -6000, -5999, -5940])
    assert bench.minutes("hourly") == [0, 6000, -6000, -5940]


def test_a_failing_job_backs_off_and_stops_no_other(bench):
    down = bench.job("down", 30 * MINUTE, raising(ServiceError("Down.")))
    bench.start(down, bench.job("broken", 30 * MINUTE, raising(ZeroDivisionError("oops"))), bench.job("sound"))
    bench.visit(range(181))
    assert bench.minutes("down") == [0, 1, 3, 7, 15, 31, 60, 120, 180]
    assert bench.minutes("broken") == [0, 1, 3, 7, 15, 30, 60, 90, 120, 150, 180]
    assert bench.minutes("sound") == [0, 60, 120, 180]
    broken = health.read_health(bench.home).jobs["broken"]
    assert (broken.failures, broken.next_try) == (11, START + 3.5 * HOUR)
    assert "ZeroDivisionError: oops" in broken.error


def test_retry_after_holds_back_all_jobs_of_that_service_even_across_a_jump_back(bench):
    refusals = [raising(ServiceError("Busy.", retry_after=7200))]
    bench.start(bench.job("poll", does=lambda: refusals and refusals.pop()()), bench.job("history", needs="poll"))
    bench.visit([0, 60, 119, -1000, -881, -880])
    assert bench.ran == [("poll", 0), ("poll", -880), ("history", -880)]
    assert health.read_health(bench.home).jobs["poll"].error == ""


def test_a_hung_job_delays_the_next_by_a_minute_and_is_not_started_twice(bench):
    release = threading.Event()
    bench.start(bench.job("station", MINUTE, release.wait), bench.job("forecast", after=("station",)))
    for bench.minute in range(3):
        bench.scheduler.tick()
        bench.scheduler.wait_for(["forecast"], 60)
    release.set()
    bench.scheduler.wait_for(["station"], 60)
    assert sorted(bench.ran) == [("forecast", 1), ("station", 0)]


def test_heavy_jobs_take_turns_and_back_off_for_longer(bench):
    release = threading.Event()
    killed = raising(ServiceError("Killed."))
    bench.start(bench.job("outlook", DAY, release.wait, heavy=True), bench.job("training", HOUR, killed, heavy=True))
    for bench.minute in (0, 30):
        bench.scheduler.tick()
    release.set()
    bench.visit(range(60, 300, 15))
    assert bench.minutes("training") == [60, 75, 105, 165, 285]


def test_unfinished_work_goes_on_sooner(bench):
    rests = [None, 2 * MINUTE, 2 * MINUTE]
    bench.start(bench.job("history", does=rests.pop))
    bench.visit(range(10))
    assert bench.minutes("history") == [0, 2, 4]


def test_a_restart_does_not_repeat_daily_work(bench):
    for minute in (0, 1):
        bench.start(bench.job("daily", DAY), bench.job("hourly"))
        bench.visit([minute])
    assert (bench.minutes("daily"), bench.minutes("hourly")) == ([0], [0, 1])


def test_jobs_go_on_while_the_disk_is_full(bench, monkeypatch):
    full = raising(OSError(errno.ENOSPC, "No space left on device"))
    bench.start(bench.job("poll", does=full))
    with monkeypatch.context() as patch:
        patch.setattr(health, "write_atomically", lambda *_: full())
        bench.visit(range(2))
    bench.visit([3])
    assert bench.minutes("poll") == [0, 1, 3]
    assert "Check the free disk space" in health.read_health(bench.home).jobs["poll"].error
