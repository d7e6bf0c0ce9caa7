"""What is particular to one service."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
import pytest
from werkzeug import Response

from microcast.core.errors import ConfigError, MicrocastError, ServiceError, ThrottledError, UnauthorisedError
from microcast.core.times import DAY, HOUR, utc_now
from microcast.ingest.stations import open_station
from tests.support import station_services as services
from tests.support.station_services import KEY, licor_row, logged, newest, stamp, state


def times_of(chunks):
    return sorted({int(time) for chunk in chunks for time in chunk.time.astype(int)})


def test_licor_asks_which_of_two_like_thermometers(station):
    rows = [licor_row(0, "7-1", "Temperature", 3, "°C"), licor_row(0, "8-1", "Temperature", 9, "°C")]
    with pytest.raises(ConfigError, match="7-1, 8-1"):
        station("licor", {"data": rows}).latest()
    assert station("licor", {"data": rows}, sensor="8-1").latest()["temperature"] == [9]


def test_licor_takes_neither_soil_nor_extremes(station):
    soil = [licor_row(0, "7-1", "Temperature", 3, "°C"), licor_row(0, "7-2", "Water Content", 0.2, "m³/m³")]
    assert len(station("licor", {"data": soil}).latest()) == 0
    air = [licor_row(0, "8-1", "Temperature", *row) for row in [(9, "°C", "AVERAGE"), (12, "°C", "MAXIMUM")]]
    assert station("licor", {"data": soil + air}).latest()["temperature"] == [9]


def test_an_unknown_unit_is_never_guessed(station):
    rows = [licor_row(0, "8-1", "Temperature", 9, "°C"), licor_row(0, "9-1", "Wind Speed", 4, "Bft")]
    assert np.isnan(station("licor", {"data": rows}).latest()["wind_speed"]).all()
    with pytest.raises(MicrocastError, match="not a known unit"):
        station("licor", {"data": [licor_row(0, "8-1", "Temperature", 9, "°Ré")]}).latest()


@pytest.mark.parametrize(
    ("code", "error", "text"),
    [
        (40010, UnauthorisedError, "application key"),
        (40012, ServiceError, "no device"),
        (45001, ThrottledError, "too many"),
        (-1, ServiceError, "error -1"),
    ],
)
def test_ecowitt_errors_come_with_status_200(station, code, error, text):
    with pytest.raises(error, match=text):
        station("ecowitt", {"code": code, "data": []}).latest()


@pytest.mark.parametrize("minutes", range(-90, 91, 30))
def test_ecowitt_window_may_start_or_end_in_the_repeated_hour(station, minutes):
    edge = datetime(2026, 10, 25, 1, tzinfo=UTC) + timedelta(minutes=minutes)
    for start, end in [(edge, edge + DAY), (edge - 22 * HOUR, edge)]:
        assert times_of(station("ecowitt").history(start, end)) == services.reported("ecowitt", start, end)


def test_ecowitt_uses_the_zone_of_the_station(station):
    chunks = station("ecowitt", site={"timezone": "America/Chicago"}).history(utc_now() - HOUR, utc_now())
    assert len(times_of(chunks)) == 12


def test_ecowitt_older_history_is_half_hourly_and_ends_after_a_year(station, server):
    opened = station("ecowitt")
    start = utc_now() - 100 * DAY
    steps = np.diff(times_of(opened.history(start, start + 20 * DAY)))
    assert (steps[0], steps[-1], max(steps)) == (1800, 300, 1800)
    server.requests.clear()
    assert list(opened.history(utc_now() - 500 * DAY, utc_now() - 400 * DAY)) == server.requests == []


def test_ambient_pages_back_through_dense_rows(station):
    start, end = utc_now() - 12 * HOUR, utc_now()
    chunks = station("ambient", partial(services.ambient, step=60)).history(start, end)
    assert times_of(chunks) == list(logged(start.timestamp(), end.timestamp(), 60))


def test_weatherlink_joins_transmitters_and_asks_which_thermometer(station):
    def sensor(lsid, kind, **row):
        return {"lsid": lsid, "data_structure_type": kind, "data": [{"ts": 600, **row}]}

    sensors = [sensor(1, 7, temp_out=50), sensor(2, 7, temp_out=-99, wind_dir_of_prevail=12, rainfall_mm=0.4)]
    readings = station("weatherlink", {"sensors": sensors}).latest()
    assert [readings[name][0] for name in ("temperature", "wind_direction", "rain")] == pytest.approx([10, 270, 0.4])
    sensors.append(sensor(3, 11, temp_last=68))
    assert station("weatherlink", {"sensors": sensors}).latest()["temperature"] == pytest.approx([10])
    with pytest.raises(ConfigError, match="1, 3"):
        station("weatherlink", {"sensors": sensors}, device="never read before").latest()
    assert station("weatherlink", {"sensors": sensors}, sensor="3").latest()["temperature"] == pytest.approx([20])


class RotatingNetatmo:
    def __init__(self):
        self.refresh, self.access, self.refreshes, self.failure = KEY, None, 0, None

    def __call__(self, request):
        if request.path == "/oauth2/token":
            if request.form["refresh_token"] != self.refresh:
                return Response('{"error":"invalid_grant"}', 400)
            self.refreshes += 1
            self.refresh, self.access = f"refresh-{self.refreshes}", f"access-{self.refreshes}"
            return {"access_token": self.access, "refresh_token": self.refresh, "expires_in": 10_800}
        if request.headers["Authorization"] != f"Bearer {self.access}":
            return Response('{"error": {"code": 3, "message": "Access token expired"}}', 403)
        request.environ["HTTP_AUTHORIZATION"] = "Bearer access"
        return self.failure or services.netatmo(request)


def test_netatmo_keeps_the_new_token_though_the_next_request_fails(station, clock, home):
    service = RotatingNetatmo()
    service.failure = Response('{"error": {"code": 26, "message": "User usage reached"}}', 403)
    with pytest.raises(ThrottledError):
        station("netatmo", service).latest()
    service.failure = None
    assert (len(station("netatmo", service).latest()), service.refreshes) == (1, 1)
    clock.shift(3 * HOUR)
    assert (len(station("netatmo", service).latest()), service.refreshes) == (1, 2)
    service.access = "revoked early"
    assert (len(station("netatmo", service).latest()), service.refreshes) == (1, 3)
    assert {path.stat().st_mode & 0o777 for path in home.state.glob("netatmo-*.json")} == {0o600}


def test_netatmo_keeps_the_new_token_of_a_reply_that_lacks_the_rest(station):
    with pytest.raises(ServiceError):
        station("netatmo", {"refresh_token": "the-next-one"}).latest()
    service = RotatingNetatmo()
    service.refresh = "the-next-one"
    assert len(station("netatmo", service).latest()) == 1


def test_netatmo_token_is_spent_once_by_rivals_and_can_be_replaced(station):
    service = RotatingNetatmo()
    rivals = [station("netatmo", service) for _ in range(4)]
    with ThreadPoolExecutor() as pool:
        assert [len(readings) for readings in pool.map(lambda rival: rival.latest(), rivals)] == [1] * 4
    assert service.refreshes == 1
    service.refresh = "generated-anew"
    assert len(station("netatmo", service, refresh_token="generated-anew").latest()) == 1


def test_homeassistant_holds_a_state_but_not_over_a_gap(station):
    start = newest() - 7 * 3600
    changes = [(0, 10), (600, "unavailable"), (1200, 12)]
    outdoor = [state("sensor.outdoor_temperature", start + offset, value) for offset, value in changes]
    opened = station("homeassistant", [[state("sensor.rh", start, 99, "%")], outdoor], humidity_entity="sensor.rh")
    [readings] = opened.history(utc_now() - 8 * HOUR, utc_now())
    assert times_of([readings]) == [start, start + 300, *range(start + 1200, start + 1200 + 3 * 3600 + 1, 300)]
    assert (set(readings["temperature"]), set(readings["humidity"])) == ({10, 12}, {99})


def test_homeassistant_entity_with_words_does_not_cost_the_temperature(station):
    histories = [[state("sensor.outdoor_temperature", newest(), 10)], [state("sensor.vane", newest(), "NW", "")]]
    assert station("homeassistant", histories, wind_direction_entity="sensor.vane").latest()["temperature"] == [10]


def test_homeassistant_dead_sensor_is_not_revived_by_the_opening_state(station):
    def answer(request):
        return [[state("sensor.outdoor_temperature", services.epoch_of(request.path.rpartition("/")[2]), 10)]]

    assert len(station("homeassistant", answer).latest()) == 0


def test_brightsky_forecasts_are_not_readings(station):
    hour = newest()
    rows = [
        {"source_id": 1, "temperature": 5, "wind_speed": 36, "solar": 0.25, "precipitation": 1.5},
        {"source_id": 1, "temperature": 6, "relative_humidity": 80, "fallback_source_ids": {"temperature": 2}},
        {"source_id": 2, "temperature": 7},
    ]
    reply = {
        "weather": [row | {"timestamp": stamp(hour - 3600 * (2 - index))} for index, row in enumerate(rows)],
        "sources": [{"id": 1, "observation_type": "current"}, {"id": 2, "observation_type": "forecast"}],
    }
    readings = station("brightsky", lambda r: Response(status=404) if r.path == "/synop" else reply).latest()
    np.testing.assert_equal(readings["temperature"], [5, np.nan])
    assert [readings[name][0] for name in ("wind_speed", "solar_radiation", "rain")] == pytest.approx([10, 250, 1.5])


def test_brightsky_without_a_device_stays_with_the_nearest_live_station(station):
    assert station("brightsky", device="").device == "00044"
    assert station("brightsky", {"sources": []}, device="").device == "00044"


def test_weewx_is_read_while_it_writes(configure, home, tmp_path, clock):
    path = tmp_path / "weewx.sdb"
    opened = open_station(configure(station={"source": "weewx", "path": str(path)}), home)
    with pytest.raises(MicrocastError, match="cannot be read as a WeeWX archive"):
        opened.latest()
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE archive (dateTime INTEGER PRIMARY KEY, usUnits, outTemp REAL, rain REAL)")
        assert len(opened.latest()) == 0
        db.executemany("INSERT INTO archive VALUES (?, 1, 50, 0.1)", [(newest() - 200 * 86_400,), (newest() - 300,)])
        db.commit()
        db.execute("INSERT INTO archive VALUES (?, 1, 99, 0)", [newest()])
        readings = opened.latest()
    assert (*readings["temperature"], *readings["rain"]) == pytest.approx((10, 2.54))
    assert len(times_of(opened.history(utc_now() - 365 * DAY, utc_now()))) == 2
