from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from microcast.cli import backfill as command
from microcast.core.errors import MalformedReplyError, NotEnoughDataError
from microcast.core.rate_limits import Limit
from microcast.core.series import Series
from microcast.core.times import DAY, HOUR, Span, floor_hour, from_stored, pieces, to_stored, utc_now, without
from microcast.ingest.backfill import readings
from microcast.ingest.backfill.models import RUNS, STITCHED
from microcast.ingest.backfill.readings import READINGS
from microcast.ingest.backfill.stage import work_through
from microcast.ingest.model_polls import poll_weather_model
from microcast.ingest.openmeteo.client import LIMITS
from microcast.ingest.station_polls import poll_station
from microcast.store.database import writing
from microcast.store.readings import add_readings
from tests.support.services import Reply, garden, refusal, times

pytestmark = pytest.mark.usefixtures("travel")


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(readings, "LOOK_BACK", 10 * DAY)


@pytest.fixture
def settings(travel, configure, meteo, licor):
    licor.installed = floor_hour(utc_now()) - DAY
    return configure(forecast=meteo.config | {"companions": []}, station=licor.config)


@pytest.fixture
def fill(home, settings):
    return lambda *stages: sum(step.stored for stage in stages for step in work_through(stage, home, settings, utc_now))


@pytest.fixture
def imported(home):
    def store(first, last):
        with writing(home) as db:
            add_readings(db, Series.from_records((at, {"temperature": garden(at)}) for at in times(first, last, HOUR)))

    return store


@pytest.fixture
def lacking(licor, query):
    def readings_not_stored():
        stored = {from_stored(time) for (time,) in query("SELECT time FROM readings")}
        return set(licor.held(licor.installed, utc_now())) - stored

    return readings_not_stored


@pytest.fixture
def backfill(travel, monkeypatch):
    monkeypatch.setattr(command, "sleep", travel.shift)
    return lambda: CliRunner().invoke(command.app)


spans = st.tuples(st.integers(0, 40), st.integers(1, 12)).map(lambda drawn: range(drawn[0], sum(drawn)))


@given(spans, st.lists(spans), st.integers(1, 7))
def test_gaps_and_pieces_agree_with_sets(wanted, taken, longest):
    zero = datetime(2026, 3, 29, tzinfo=UTC)
    wanted_span, *taken_spans = (Span(zero + each.start * HOUR, zero + each.stop * HOUR) for each in (wanted, *taken))
    cut = pieces(without(wanted_span, taken_spans), longest * HOUR)
    hours = [hour for piece in cut for hour in reversed(range(*((edge - zero) // HOUR for edge in piece)))]
    assert hours == sorted(set(wanted).difference(*taken), reverse=True)
    assert all(timedelta(0) < piece.end - piece.start <= longest * HOUR for piece in cut)


def test_the_command_fetches_readings_then_runs_then_stitched_days(settings, meteo, licor, backfill, travel, query):
    travel.move_to(datetime(2026, 4, 3, 11, 2, tzinfo=UTC))
    licor.installed = datetime(2026, 3, 10, tzinfo=UTC)
    result = backfill()
    assert result.stdout.splitlines()[:3] == [
        "Station history: 3,517 new readings.",
        "Past runs: 12 new runs.",
        "Stitched archive: 552 new hours.",
    ]
    assert [request.kind for request in meteo.requests] == 12 * ["run"] + ["stitched"]
    for asked in ([r.query["run"] for r in meteo.asked("run")], [r.query["end_date_time"] for r in licor.requests]):
        assert asked == sorted(asked, reverse=True)
    assert query("SELECT DISTINCT available_at - run_time FROM model_rows WHERE run_time IS NOT NULL") == [(2 * HOUR,)]
    meteo.requests.clear()
    assert "0 new runs" in backfill().stdout
    assert not meteo.requests


def test_every_host_is_asked_for_the_same_place(home, settings, meteo, imported, fill):
    imported(utc_now() - 12 * DAY, utc_now() - 11.9 * DAY)
    poll_weather_model(home, settings, utc_now())
    fill(STITCHED)
    keys = ("latitude", "longitude", "elevation", "cell_selection", "models", "hourly", "wind_speed_unit", "timezone")
    asked = [request for request in meteo.requests if request.kind != "meta"]
    assert {request.kind for request in asked} == {"run", "live", "stitched"}
    [same] = {tuple(request.query.get(key) for key in keys) for request in asked}
    assert same[:3] == ("46.6", "15.88", "291.0")


def test_it_goes_on_where_it_was_broken_off(home, settings, meteo, fill):
    fill(READINGS)
    list(islice(work_through(RUNS, home, settings, utc_now), 4))
    assert fill(RUNS) == 12 - 3
    assert len(meteo.requests) == 12


def test_a_missing_run_is_not_filled_from_another_and_is_asked_for_later(meteo, fill, travel, query):
    lost = datetime(2026, 10, 12, 18, tzinfo=UTC)
    meteo.has_run = lambda run: run != lost
    fill(READINGS, RUNS, STITCHED)
    known_then = "SELECT max(run_time), count(*) - count(available_at) FROM model_rows WHERE valid_time = $1"
    assert query(f"{known_then} AND coalesce(available_at <= $1, true)", to_stored(lost + 3 * HOUR)) == [
        (to_stored(lost - 3 * HOUR), 0)
    ]
    meteo.has_run = lambda run: True
    assert fill(RUNS) == 0
    travel.shift(DAY)
    assert fill(RUNS) == 1


def test_a_host_that_ignores_the_run_stores_nothing(meteo, fill):
    meteo.fault = lambda request: meteo.answer(request._replace(kind="live"))
    fill(READINGS)
    assert fill(RUNS) == 0


def test_one_broken_run_does_not_block_older_ones_but_a_broken_service_is_reported(meteo, fill):
    fill(READINGS)
    meteo.spoil("run", Reply("<html>"))
    with pytest.raises(MalformedReplyError):
        fill(RUNS)
    meteo.fault = lambda request: Reply("{") if request.query["run"] == "2026-10-12T18:00" else None
    assert fill(RUNS) == 12 - 3 - 1


def test_the_command_waits_for_the_minute_and_stops_for_the_hour(settings, meteo, backfill, monkeypatch):
    monkeypatch.setitem(LIMITS, "Minutely", Limit(0.8 * 11, 60, resets=True))
    monkeypatch.setitem(LIMITS, "Hourly", Limit(0.8 * 27, 3600, resets=True))
    result = backfill()
    assert [request.at.minute for request in meteo.asked("run")] == 4 * [2] + 4 * [3] + 2 * [4]
    assert "10 new runs, unfinished" in result.stdout
    assert "hourly allowance is used up" in str(result.exception)


def test_the_command_does_not_wait_for_ever(settings, meteo, backfill):
    meteo.fault = lambda request: refusal("Minutely API request limit exceeded.", 429)
    assert "429" in str(backfill().exception)


def test_a_failing_station_does_not_keep_the_model_from_imported_readings(settings, licor, imported, backfill):
    imported(utc_now() - 6 * HOUR, utc_now())
    licor.spoil("data", Reply("", 401))
    result = backfill()
    assert "4 new runs" in result.stdout
    assert "rejected the key" in str(result.exception)


def test_without_readings_the_command_says_what_to_do(configure, meteo, backfill):
    configure(forecast=meteo.config)
    assert isinstance(backfill().exception, NotEnoughDataError)


def test_imported_stretches_are_not_fetched_again(licor, imported, fill):
    imported(floor_hour(utc_now()) - 40 * DAY, floor_hour(utc_now()) - 3 * DAY)
    fill(READINGS)
    assert len(licor.requests) == 1 + 2


def test_the_poll_after_a_downtime_catches_up_by_itself(home, settings, travel, lacking):
    for _ in range(2):
        poll_station(home, settings, utc_now())
        assert not lacking()
        travel.shift(30 * HOUR)


def test_steady_polling_leaves_nothing_to_ask_for(home, settings, licor, travel, fill, query):
    poll_station(home, settings, utc_now())
    fill(READINGS)
    for _ in range(3):
        travel.shift(HOUR)
        poll_station(home, settings, utc_now())
    licor.requests.clear()
    fill(READINGS)
    assert not licor.requests
    assert query("SELECT count(*) FROM asked WHERE ask_again_at IS NULL") == [(1,)]


def test_what_a_logger_uploads_late_is_fetched(home, settings, licor, travel, fill, lacking):
    poll_station(home, settings, offline := utc_now())
    licor.has = lambda time: time < offline
    for _ in range(2):
        travel.shift(3 * DAY)
        poll_station(home, settings, utc_now())
        fill(READINGS)
    licor.has = lambda time: True
    poll_station(home, settings, utc_now())
    fill(READINGS)
    assert not lacking()
