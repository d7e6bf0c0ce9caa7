from datetime import timedelta

import numpy as np
import pytest

from microcast.core.errors import StoreError
from microcast.core.rate_limits import Limit, RateLimiter
from microcast.core.times import DAY, HOUR, floor_hour, utc_now
from microcast.forecasting.serving import compute_forecast
from microcast.ingest.model_polls import poll_weather_model
from microcast.ingest.station_polls import poll_station
from microcast.store import spool
from microcast.store.database import reading
from microcast.store.readings import load_hourly, load_readings, readings_span
from tests.support.daemons import write_config
from tests.support.services import FakeOpenMeteo, garden, times

MINUTE = timedelta(minutes=1)


def tables(home):
    with reading(home) as db:
        return [vars(series) for series in (load_readings(db), load_hourly(db))]


def test_readers_see_waiting_readings_just_as_they_are_stored_later(home, disk, spoil_disk, measure):
    now = floor_hour(utc_now())
    measure(garden, *times(now - 9 * DAY, now - 2 * HOUR, 10 * MINUTE))
    for time in times(now - 2 * HOUR + MINUTE, now, MINUTE):
        spool.append(home, time, {"temperature": 99 if time.minute == 30 else garden(time)}, now)
    spool.append(home, now + DAY, {"temperature": 5}, now)
    spoil_disk()
    with pytest.raises(StoreError, match=r"disk is (full|read-only)"):
        spool.drain(home)
    seen = tables(home)
    disk.mend()
    assert spool.drain(home) >= 119
    np.testing.assert_equal(seen, tables(home))


def test_uploads_still_find_room_on_a_full_disk(home, disk, measure):
    now = floor_hour(utc_now())
    measure(garden, now - 2 * DAY)
    spool.append(home, now - DAY, {"temperature": 1}, now)
    spool.drain(home)
    disk.fill()
    for minutes in range(600):
        spool.append(home, now - minutes * MINUTE, {"temperature": 2 + minutes / 100}, now)
    disk.mend()
    assert spool.drain(home) == 600


def test_a_polled_reading_waits_on_a_full_disk(home, disk, licor, time_machine):
    settings = write_config(home, station=licor.config)
    poll_station(home, settings, utc_now())
    disk.fill()
    time_machine.move_to(later := utc_now() + HOUR)
    with pytest.raises(StoreError, match="disk is full"):
        poll_station(home, settings, later)
    with reading(home) as db:
        assert readings_span(db)[1] > later - 11 * MINUTE


def test_requests_are_still_counted(home, spoil_disk):
    limiter = RateLimiter("a service", home.state / "requests.json", [Limit(2, 3600)])
    assert not limiter.try_take(1, 100)
    spoil_disk()
    assert [bool(limiter.try_take(1, now)) for now in (101, 102)] == [False, True]


def test_a_forecast_follows_readings_that_cannot_be_stored(home, disk, spoil_disk, measure):
    now = utc_now()
    with FakeOpenMeteo() as meteo:
        settings = write_config(home, forecast=meteo.config)
        poll_weather_model(home, settings, now)
    hour = floor_hour(now)
    measure(garden, *times(hour - 3 * DAY, hour - 9 * HOUR, HOUR))
    assert compute_forecast(home, settings, now).station_silent
    for time in times(hour - 8 * HOUR, now, 10 * MINUTE):
        spool.append(home, time, {"temperature": garden(time) - 2}, now)
    spoil_disk()
    computed = compute_forecast(home, settings, now)
    disk.mend()
    spool.drain(home)
    assert not computed.station_silent
    assert computed == compute_forecast(home, settings, now)
