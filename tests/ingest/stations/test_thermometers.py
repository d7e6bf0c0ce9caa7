"""Choosing one of several thermometers, and never mixing two."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from microcast.core.errors import ConfigError
from microcast.core.times import HOUR, utc_now
from microcast.ingest.backfill.readings import READINGS
from microcast.ingest.backfill.stage import work_through
from microcast.ingest.station_polls import poll_station
from microcast.ingest.stations import open_station
from microcast.ingest.stations.uploads import read_upload, sensors_in
from microcast.operations.doctor.station import check_station
from microcast.store.sensors import OtherThermometerError
from tests.support import station_services as services
from tests.support.station_services import MAC, licor_row, newest


def listed(sensors):
    return {sensor.name: sensor.celsius and round(sensor.celsius, 1) for sensor in sensors}


def air_of(readings):
    """The newest temperature and humidity."""
    return [None if np.isnan(value := readings[name][-1]) else round(value, 1) for name in ("temperature", "humidity")]


def ecowitt(request):
    groups = {"outdoor": (8, 70), "temp_and_humidity_ch2": (3, 95), "temp_ch1": (1, None), "indoor": (21, 40)}
    if request.path.endswith("info"):
        return services.ecowitt(request)

    def leaf(unit, value):
        return {"unit": unit, "time": str(newest()), "value": str(value), "list": {str(newest() - 300): str(value)}}

    data = {
        group: {"temperature": leaf("℃", celsius)} | ({"humidity": leaf("%", percent)} if percent else {})
        for group, (celsius, percent) in groups.items()
        if {group, "all"} & set(request.args["call_back"].split(","))
    }
    return {"code": 0, "data": data}


def ambient(request):
    row = {"dateutc": newest() * 1000, "tempf": 46.4, "humidity": 70, "tempinf": 69.8, "humidityin": 40}
    row |= {"temp2f": 37.4, "humidity2": 95, "soiltemp1f": 33.8}
    return [{"macAddress": MAC, "lastData": row}] if request.path == "/v1/devices" else [row]


def netatmo(request):
    air = {"02:00": (8, 70), "03:00:0a": (3, 95), None: (21, 40)}

    def module(identity, kind, celsius, percent):
        shown = {"time_utc": newest(), "Temperature": celsius, "Humidity": percent, "Pressure": 990}
        return {"_id": identity, "type": kind, "module_name": "Frame", "dashboard_data": shown}

    if request.path == "/api/getstationsdata":
        modules = [module("02:00", "NAModule1", 8, 70), module("03:00:0a", "NAModule4", 3, 95)]
        return {"body": {"devices": [module(MAC, "NAMain", 21, 40) | {"modules": modules}]}}
    if request.path == "/api/getmeasure":
        values = [990] if request.args["type"] == "Pressure" else air[request.args.get("module_id")]
        return {"body": {str(newest()): values}}
    return services.netatmo(request)


def weatherlink(request):
    console = {"temp_out": 46.4, "hum_out": 70, "temp_extra_2": 37.4, "hum_extra_2": 95, "temp_extra_3": None}
    console |= {"temp_in": 69.8, "hum_in": 40}
    ports = {"temp_1": 33.8} if "current" in request.path else {"temp_last_1": 33.8}
    rows = [(5, 2, console), (6, 12, ports)]
    return {"sensors": [{"lsid": n, "data_structure_type": k, "data": [{"ts": newest()} | row]} for n, k, row in rows]}


@pytest.mark.parametrize(
    ("source", "answer", "extra"),
    [
        ("ecowitt", ecowitt, {"ch2": [3, 95], "probe1": [1, None]}),
        ("ambient", ambient, {"ch2": [3, 95], "soil1": [1, None]}),
        ("netatmo", netatmo, {"03:00:0a": [3, 95]}),
        ("weatherlink", weatherlink, {"ch2": [3, 95], "6-1": [1, None]}),
    ],
)
def test_each_listed_thermometer_is_read_with_its_own_humidity(station, source, answer, extra):
    expected = {"outdoor": [8, 70], **extra, "indoor": [21, 40]}
    assert list(listed(station(source, answer).sensors()).items()) == [(name, air[0]) for name, air in expected.items()]
    for name, air in expected.items():
        opened = station(source, answer, sensor=name.upper())
        [past] = opened.history(utc_now() - HOUR, utc_now())
        assert air_of(opened.latest()) == air_of(past) == air
    assert not np.isfinite(station(source, answer, sensor="ch7").latest()["temperature"]).any()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            {"tempf": "46.4", "temp2f": "37.4", "tf_ch1": "33.8", "soiltempf": "50", "indoortempf": "69.8"},
            {"outdoor": 8, "ch2": 3, "probe1": 1, "soil1": 10, "indoor": 21},
        ),
        (
            {"t1tem": "8", "t1cn": "0", "t234c1tem": "3", "t234c1cn": "1", "t234c2tem": "35.9", "t234c2cn": "0"},
            {"ch1": 3},
        ),
    ],
    ids=["imperial", "wslink with two sensors lost"],
)
def test_the_thermometers_of_an_upload(fields, expected):
    assert listed(sensors_in(fields)) == expected
    for name in ("outdoor", "ch1", "ch2", "probe1"):
        assert read_upload(fields, name)["temperature"] == pytest.approx(expected.get(name))


def test_weewx_extra_columns(configure, home, tmp_path, clock):
    with closing(sqlite3.connect(path := tmp_path / "weewx.sdb")) as db, db:
        db.execute("CREATE TABLE archive (dateTime, usUnits, outTemp, outHumidity, extraTemp1, extraHumid1, soilTemp1)")
        db.execute("INSERT INTO archive VALUES (?, 17, 8, 70, 3, 95, NULL)", [newest()])
    opened = open_station(configure(station={"source": "weewx", "path": str(path), "sensor": "extraTemp1"}), home)
    assert listed(opened.sensors()) == {"outdoor": 8, "ch1": 3}
    assert air_of(opened.latest()) == [3, 95]


@pytest.mark.parametrize("source", ["wunderground", "tempest", "homeassistant", "brightsky"])
def test_a_source_without_channels_never_passes_its_one_thermometer_off_as_another(station, source):
    with pytest.raises(ConfigError, match="cannot choose"):
        station(source, sensor="ch1")


def test_another_probe_does_not_take_the_place_of_a_silent_one(station):
    first, second = ({"data": [licor_row(newest(), serial, "Temperature", 9, "°C")]} for serial in ("7-1", "8-1"))
    assert listed(station("licor", first).sensors()) == {"outdoor": 9}
    assert len(station("licor", first).latest()) == 1
    assert len(station("licor", second).latest()) == 0
    assert listed(station("licor", second).sensors()) == {"8-1": 9}
    assert len(station("licor", first, sensor="8-1", same_as="7-1").latest()) == 1


def test_poll_and_backfill_stop_at_a_change_of_thermometer_and_doctor_says_why(station, home, clock, query, configure):
    def fill(settings):
        return list(work_through(READINGS, home, settings, utc_now))

    poll_station(home, station("ambient", ambient).settings, utc_now())
    clock.shift(3 * HOUR)
    changed = station("ambient", ambient, sensor="ch2").settings
    for attempt in (poll_station, check_station, lambda *_: fill(changed)):
        with pytest.raises(OtherThermometerError, match=r"main outdoor thermometer.*ch2"):
            attempt(home, changed, utc_now())
    assert query("SELECT temperature FROM readings") == [(8,)]

    def with_history(request):
        [row] = reply = ambient(request)
        return reply if "lastData" in row else [row | {"dateutc": (newest() - 3600 * h) * 1000} for h in range(9)]

    keys = station("ambient", with_history, sensor="ch2").config.model_dump(include={"source", "base_url", "sensor"})
    afresh = configure(station=keys | services.SERVICES["ambient"].keys, training={"history_from": utc_now().date()})
    poll_station(home, afresh, utc_now())
    fill(afresh)
    assert query("SELECT temperature FROM readings ORDER BY time") == [(8,), (3,), (3,), (3,)]
