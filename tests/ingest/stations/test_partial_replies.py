"""What is good in a reply is kept, and what only looks like a reading is not."""

from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug import Response

from microcast.core.errors import ServiceError
from microcast.core.series import Series, to_stamp
from microcast.core.times import DAY, HOUR, utc_now
from microcast.ingest.backfill import readings as backfill
from microcast.ingest.backfill.stage import work_through
from microcast.ingest.station_polls import poll_station
from microcast.ingest.stations.repeats import repeated
from microcast.ingest.stations.uploads import read_upload
from microcast.operations.doctor.station import check_station
from tests.support import station_services as services
from tests.support.station_services import newest


@pytest.mark.parametrize(
    ("source", "rows_of"),
    [
        ("wunderground", lambda reply: reply["observations"]),
        ("ambient", lambda reply: reply),
        ("tempest", lambda reply: reply["obs"]),
        ("licor", lambda reply: reply["data"]),
        ("weatherlink", lambda reply: reply["sensors"]),
        ("weatherlink", lambda reply: reply["sensors"][1]["data"]),
    ],
)
def test_a_broken_row_costs_only_itself(station, source, rows_of):
    def with_broken_rows(request):
        reply = services.SERVICES[source].answer(request)
        rows_of(reply)[1:1] = [None, {}, []]
        return reply

    [readings] = station(source, with_broken_rows).history(utc_now() - HOUR, utc_now())
    assert np.isfinite(readings["temperature"]).sum() == 12


def test_a_netatmo_module_that_is_gone_does_not_cost_the_temperatures(station):
    def answer(request):
        if request.args.get("module_id") == "06:00":
            return Response('{"error": {"code": 9, "message": "Device not found"}}', 400)
        reply = services.netatmo(request)
        if request.path == "/api/getstationsdata":
            reply["body"]["devices"][0]["modules"].append({"_id": "06:00", "type": "NAModule2"})
        return reply

    [readings] = station("netatmo", answer).history(utc_now() - HOUR, utc_now())
    assert len(readings) == 12


@pytest.mark.parametrize(("bucket", "piezo"), [("0.0", "6.4"), ("6.4", "0.0"), ("-", "6.4")])
def test_the_zero_of_an_absent_gauge_hides_no_rain(station, bucket, piezo):
    def gauge(value):
        return {"daily": {"unit": "mm", "time": newest(), "value": value, "list": {str(newest() - 300): value}}}

    opened = station("ecowitt", {"code": 0, "data": {"rainfall": gauge(bucket), "rainfall_piezo": gauge(piezo)}})
    [past] = opened.history(utc_now() - HOUR, utc_now())
    assert [*opened.latest()["rain_counter"], *past["rain_counter"]] == [6.4, 6.4]
    pushed = read_upload({"dailyrainin": bucket, "drain_piezo": piezo}, "outdoor")
    assert pushed["rain_counter"] == pytest.approx(6.4 * 25.4)


def test_the_calm_of_an_absent_anemometer_hides_no_wind(station):
    rows = [{"temp": 50, "wind_speed": 0, "wind_dir": 360}, {"wind_speed": 10, "wind_dir": 90}]
    sensors = [{"lsid": n, "data_structure_type": 10, "data": [{"ts": 600} | row]} for n, row in enumerate(rows)]
    readings = station("weatherlink", {"sensors": sensors}).latest()
    assert (*readings["wind_speed"], *readings["wind_direction"]) == pytest.approx((4.47, 90), abs=0.01)


@pytest.mark.parametrize(("days_ago", "minutes"), [(1, 5), (100, 30), (1, 30)], ids=["fine", "old", "coarser unasked"])
def test_ecowitt_means_lie_in_the_middle_of_their_bucket_and_rain_at_its_end(station, days_ago, minutes):
    start = utc_now().replace(minute=0) - days_ago * DAY
    leaf = {"list": {str(int(start.timestamp()) + 60 * minutes * n): "5" for n in range(3)}}
    data = {"outdoor": {"temperature": leaf | {"unit": "℃"}}, "rainfall": {"daily": leaf | {"unit": "mm"}}}
    [readings] = station("ecowitt", {"code": 0, "data": data}).history(start, start + 2 * HOUR)
    buckets = (readings.time - to_stamp(start)) / np.timedelta64(minutes, "m")
    assert list(buckets[np.isfinite(readings["temperature"])]) == [0.5, 1.5, 2.5]
    assert list(buckets[np.isfinite(readings["rain_counter"])]) == [1, 2, 3]


def test_ecowitt_history_leaves_polled_hours_as_they_are(station, home, clock, query, monkeypatch):
    monkeypatch.setattr(backfill, "LOOK_BACK", timedelta(0))
    settings, began = station("ecowitt", poll_minutes=30).settings, utc_now()
    for _ in range(5):
        poll_station(home, settings, utc_now())
        clock.shift(HOUR / 2)
    list(work_through(backfill.READINGS, home, settings, utc_now))
    assert query("SELECT count(*) FROM readings WHERE time > ?::TIMESTAMP", f"{began:%F %T}") == [(4,)]


def test_history_that_the_free_plan_refused_is_fetched_once_it_is_paid(station, home, clock, server, monkeypatch):
    def fill():
        return sum(step.stored for step in work_through(backfill.READINGS, home, settings, utc_now))

    monkeypatch.setattr(backfill, "LOOK_BACK", 2 * DAY)
    free = lambda r: Response(status=403) if "historic" in r.path else services.weatherlink(r)  # noqa: E731
    settings = station("weatherlink", free).settings
    poll_station(home, settings, utc_now())
    assert fill() == fill() == 0
    assert sum("historic" in request.path for request in server.requests) <= 2
    clock.shift(DAY + HOUR)
    installed = newest() - 3 * services.DAY

    def paid(request):
        reply = services.weatherlink(request)
        return {
            "sensors": [s | {"data": [row for row in s["data"] if row["ts"] > installed]} for s in reply["sensors"]]
        }

    server.answer = paid
    assert fill() > 2.9 * 288


def test_a_cloud_that_repeats_one_reading_under_new_times_counts_as_silent(station, home, clock, query):
    shown = {"temp": 7.3, "windSpeed": 5.1, "pressure": 1015.2}

    def answer(request):
        current = [{"epoch": newest(), "humidity": 77, "metric": shown}]
        return {"observations": current if request.path.endswith("current") else []}

    settings = station("wunderground", answer).settings
    for minutes in (30, 30, 30, 30, 2 * 24 * 60, 30):
        poll_station(home, settings, utc_now())
        clock.shift(timedelta(minutes=minutes))
    assert query("SELECT count(*) FROM readings") == [(3,)]
    with pytest.raises(ServiceError, match="only repeats"):
        check_station(home, settings, utc_now())
    shown["windSpeed"] = 5.2
    poll_station(home, settings, utc_now())
    assert query("SELECT count(*) FROM readings") == [(4,)]


def steady(hours, **values):
    times = np.datetime64("2026-01-01T00:00:00") + np.arange(0, hours * 3600 + 1, 600)
    return Series(times, {name: np.full(len(times), float(value)) for name, value in values.items()})


def test_a_still_night_is_believed():
    assert not repeated(steady(3, temperature=1.2, humidity=99, pressure=1020, wind_speed=0)).any()
    assert not repeated(steady(12, temperature=1.2, humidity=99)).any()


@given(st.lists(st.integers(0, 30), max_size=3), st.integers(0, 31))
def test_repeats_are_the_same_however_the_readings_are_split(changes, split):
    readings = steady(5, temperature=1.2, humidity=99, wind_speed=1)
    readings["humidity"][changes] = 98
    earlier, later = readings.take(slice(split)), readings.take(slice(split, None))
    assert list(repeated(later, earlier)) == list(repeated(readings)[split:])
