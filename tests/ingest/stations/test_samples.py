"""Replies that others recorded or documented. The expected values were converted from them independently."""

import json
from datetime import UTC, datetime

import numpy as np
import pytest

from microcast.core.errors import ServiceError, UnauthorisedError
from microcast.core.times import DAY, HOUR, utc_now
from microcast.ingest.stations.uploads import has_key, read_upload


@pytest.fixture
def sample(shared):
    return lambda name: json.loads((shared / "services" / "replies" / f"{name}.json").read_text(encoding="utf-8"))


def assert_row(series, index, time, **expected):
    assert series.time[index] == np.datetime64(time)
    found = {name: column[index] for name, column in series.values.items() if np.isfinite(column[index])}
    assert found == pytest.approx(expected, abs=0.011)


def around(station, clock, time):
    clock.move_to(datetime.fromisoformat(time).replace(tzinfo=UTC))
    [chunk] = station.history(utc_now() - HOUR, utc_now())
    return chunk


def by_path(replies):
    return lambda request: replies[request.path.rpartition("/")[2]]


def test_licor(station, sample):
    readings = station("licor", sample("licor/data-one-hour")).latest()
    assert len(readings) == 13
    wind = {"wind_speed": 0, "wind_gust": 0.67, "wind_direction": 262.53}
    assert_row(readings, 0, "2025-06-01T12:45", temperature=8.09, humidity=75, rain=0, solar_radiation=199.38, **wind)


def test_ecowitt_now(station, sample):
    readings = station("ecowitt", sample("ecowitt/doc-example-real-time")).latest()
    wind = {"wind_speed": 20.97, "wind_gust": 45.91, "wind_direction": 267}
    others = {"pressure": 866.58, "solar_radiation": 101.8, "rain_counter": 8450.33}
    assert_row(readings, 0, "2022-02-23T06:00:32", temperature=53.17, humidity=52, **wind, **others)


def test_ecowitt_history(station, sample, clock):
    reply = sample("ecowitt/doc-example-history")
    assert len(around(station("ecowitt", reply), clock, "2022-03-23T00:30")) == 0, "its rows are four-hour means"
    reply["data"]["outdoor"]["temperature"]["list"]["1647993900"] = "-"
    readings = around(station("ecowitt", reply), clock, "2022-03-23T00:30")
    assert (readings["temperature"][0], readings["humidity"][0]) == pytest.approx((6.83, 47), abs=0.01)
    assert readings["rain_counter"][1] == pytest.approx(391.41 * 25.4)
    assert np.isnan(readings["temperature"][1:]).all()


def test_wunderground(station, sample, clock):
    readings = station("wunderground", sample("wunderground/current-imperial")).latest()
    calm = {"wind_speed": 0, "wind_gust": 0, "wind_direction": 90, "solar_radiation": 0}
    assert_row(
        readings, 0, "2024-03-28T09:02:09", temperature=21.67, humidity=45, pressure=1013.55, rain_counter=1.78, **calm
    )
    history = station("wunderground", {"observations": [sample("wunderground/history-record-metric")]})
    wind = {"wind_speed": 0.69, "wind_gust": 1.69, "wind_direction": 112}
    readings = around(history, clock, "2025-05-01T17:00")
    assert_row(
        readings, 0, "2025-05-01T16:39:49", temperature=28.4, humidity=24, pressure=1008.47, rain_counter=0.81, **wind
    )


def test_ambient(station, sample, clock):
    readings = around(station("ambient", sample("ambient/device-history")), clock, "2019-01-10T05:00")
    wind = {"wind_speed": 0.72, "wind_gust": 0.98, "wind_direction": 344}
    others = {"pressure": 842.87, "solar_radiation": 0, "rain_counter": 0}
    assert_row(readings, 1, "2019-01-10T04:25", temperature=1.11, humidity=49, **wind, **others)
    short = around(station("ambient", sample("ambient/device-history-limit-2")), clock, "2024-10-17T22:00")
    assert short["temperature"] == pytest.approx([17.28], abs=0.01)
    indoors = station("ambient", sample("ambient/devices-no-outdoor-sensor"), device="").latest()
    assert_row(indoors, 0, "2019-01-07T19:34", pressure=833.39)


def test_weatherlink(station, sample, clock):
    readings = station("weatherlink", sample("weatherlink/current-type-23")).latest()
    wind = {"wind_speed": 0.94, "wind_gust": 4.05, "wind_direction": 157}
    assert_row(
        readings, 0, "2024-12-28T11:55", temperature=4.5, humidity=2.8, pressure=1022.05, rain_counter=0.2, **wind
    )
    readings = around(
        station("weatherlink", sample("weatherlink/historic-type-7"), device="another"), clock, "2024-04-27T13:30"
    )
    assert len(readings) == 4
    wind = {"wind_speed": 0.89, "wind_gust": 2.68, "wind_direction": 0}
    others = {"pressure": 1014.53, "solar_radiation": 72, "rain": 0}
    assert_row(readings, 0, "2024-04-27T12:50", temperature=15.89, humidity=90, **wind, **others)


def test_tempest(station, sample):
    readings = station("tempest", sample("tempest/device-latest")).latest()
    wind = {"wind_speed": 2.07, "wind_gust": 3.98, "wind_direction": 58}
    others = {"pressure": 781.9, "solar_radiation": 118, "rain": 0}
    assert_row(readings, 0, "2024-02-27T18:07:32", temperature=-3.7, humidity=88, **wind, **others)
    [device] = station("tempest", sample("tempest/stations")).devices()
    assert (device.keys, device.elevation, device.timezone) == ({"device": "123456"}, 2000, "America/Denver")
    assert len(station("tempest", sample("tempest/station-no-observations")).latest()) == 0
    with pytest.raises(UnauthorisedError):
        station("tempest", sample("tempest/error-401")).latest()
    with pytest.raises(ServiceError, match="error 1"):
        station("tempest", sample("tempest/error-internal")).latest()


def test_netatmo(station, sample, clock):
    replies = {"token": sample("netatmo/token"), "getstationsdata": sample("netatmo/getstationsdata")}
    opened = station("netatmo", by_path(replies), device="")
    wind = {"wind_speed": 1.11, "wind_gust": 2.5, "wind_direction": 217}
    assert_row(
        opened.latest(),
        0,
        "2019-06-01T18:19:17",
        temperature=28.6,
        humidity=24,
        pressure=1017.3,
        rain_counter=0,
        **wind,
    )
    [device] = opened.devices()
    assert (device.latitude, device.longitude, device.elevation) == (50, 10, 664)

    replies["getmeasure"] = sample("netatmo/getmeasure")
    start = datetime(2018, 12, 11, tzinfo=UTC)
    [readings] = opened.history(start, start + DAY)
    assert (len(readings), readings.time[0], readings["temperature"][0]) == (13, np.datetime64(1544558433, "s"), 28.1)

    replies["getstationsdata"] = sample("netatmo/getstationsdata-outdoor-unreachable")
    assert len(opened.latest()) == 0, "the indoor base must not stand in"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ecowitt-gw1200-bucket", (7.7, 34, 832.98, 2.4, 3.3, 325, 0, 2.49)),
        ("ecowitt-gw2000-piezo", (30.6, 34, 944.29, 1.3, 1.4, 289, 530.62, 0)),
        ("ambient", (12.11, 30, 835.73, 2.01, 3.08, 99, 39.02, 0)),
        ("wunderground", (31.9, 54, 1020.49, 0, 4.1, 269, 732.04, 0)),
    ],
)
def test_uploads(sample, name, expected):
    fields = {key: str(value) for key, value in sample(f"push/{name}").items()}
    assert has_key(fields, fields.get("PASSKEY") or fields["PASSWORD"])
    values = read_upload(fields, "outdoor")
    assert tuple(values.values()) == pytest.approx(expected, abs=0.011)
