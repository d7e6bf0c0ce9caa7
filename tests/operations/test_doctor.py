import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from microcast.cli.doctor import app
from microcast.core.clock_shift import find_shift
from microcast.core.series import ONE_HOUR, ModelRows, Series, to_stamp
from microcast.core.times import HOUR, floor_hour, utc_now
from microcast.ingest.stations.upload_record import Recorder
from microcast.ingest.stations.uploads import UploadFault
from microcast.store.database import writing
from microcast.store.model_rows import add_model_rows
from microcast.store.readings import add_readings
from tests.support.station_services import KEY, SERVICES, licor, open_meteo


@pytest.fixture
def set_up(configure, server, home, clock):
    def write(site=(), **station):
        server.answer = lambda request: (licor if request.path == "/v1/data" else open_meteo)(request)
        keys = {"source": "licor", "base_url": server.url} | SERVICES["licor"].keys | station
        configure(site, station=keys, forecast={"base_url": server.url})
        home.config.chmod(0o600)

    return write


def weather(hours, seed=0):
    wandering = np.random.default_rng(seed).normal(0, 0.4, hours).cumsum()
    return 8 + 5 * np.sin(np.arange(hours) / 24 * 2 * np.pi) + wandering


def store(home, *, late=0, silent=0):
    times = to_stamp(floor_hour(utc_now())) + np.arange(-400, 24) * ONE_HOUR
    model, stitched = weather(len(times)), np.full(len(times), "NaT", "M8[s]")
    readings = Series(times, {"temperature": np.roll(model, late) - 2}).take(slice(401 - silent))
    with writing(home) as db:
        add_model_rows(db, ModelRows("icon_d2", stitched, stitched, Series(times, {"temperature_2m": model})))
        add_readings(db, readings)


def doctor():
    result = CliRunner().invoke(app, ["--json"], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["ok"] else 1)
    assert all(check["remedy"] for check in report["checks"] if check["status"] in ("warning", "fault"))
    assert KEY not in result.output
    return {check["name"]: check for check in report["checks"]}


def faults():
    return {
        name: f"{check['detail']} {check['remedy']}" for name, check in doctor().items() if check["status"] == "fault"
    }


def test_sound_installation_lacks_only_its_daemon(set_up, home):
    set_up()
    store(home)
    assert {name: check["status"] for name, check in doctor().items() if check["status"] != "ok"} == {
        "daemon": "warning"
    }
    assert "LI-COR Cloud reads" in CliRunner().invoke(app).stdout


def test_new_installation_has_no_fault_and_gets_no_database(set_up, home):
    set_up()
    assert faults() == {}
    assert not home.database.exists()


def test_missing_or_readable_config(set_up, home):
    assert "microcast init" in faults()["config"]
    set_up()
    home.config.chmod(0o644)
    assert "chmod 600" in doctor()["config"]["remedy"]


@pytest.mark.parametrize(
    ("site", "station", "check", "text"),
    [
        ({}, {"api_key": "wrong-key"}, "station", "rejected the key"),
        ({}, {"api_key": ""}, "station", "needs api_key"),
        ({}, {"sensor": "gone-1"}, "station", "It has 8-1 at"),
        ({"longitude": -74}, {}, "coverage", 'model = "ncep_hrrr_conus"'),
    ],
)
def test_wrong_setting_is_the_only_fault(set_up, site, station, check, text):
    set_up(site, **station)
    [(name, said)] = faults().items()
    assert name == check
    assert text in said


@pytest.mark.parametrize(
    ("trouble", "check", "text"),
    [
        ({"silent": 9}, "readings", "9 h ago"),
        ({"late": 2}, "time zone", "2 hours later"),
        ({"late": -7}, "time zone", "7 hours earlier"),
    ],
)
def test_stale_or_shifted_readings(set_up, home, trouble, check, text):
    set_up()
    store(home, **trouble)
    assert list(faults()) == [check]
    assert text in faults()[check]


def test_full_disk_and_damaged_database(set_up, home, monkeypatch):
    set_up()
    home.database.write_bytes(b"x" * 100_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=5e6))
    assert "5 MB are free" in faults()["disk"]
    assert "microcast restore" in faults()["readings"]


def test_clock_of_the_computer(set_up, monkeypatch):
    set_up()
    monkeypatch.setattr("microcast.operations.doctor.weather_model.utc_now", lambda: utc_now() - 3 * HOUR)
    assert "This computer's clock says 2026-10-26T09:02" in faults()["clock"]


def test_refused_uploads(set_up, home, listen):
    set_up(source="push", listen=listen, passkey=KEY)
    Recorder(home, "outdoor").note(UploadFault("key", "An upload was refused.", "Mend it."), utc_now())
    assert faults() == {"station": "Just now: An upload was refused. Mend it."}


@pytest.mark.parametrize("seed", range(5))
def test_shift_is_found_through_noise_and_gaps(seed):
    random, model = np.random.default_rng(seed), weather(336, seed)
    for late in (-9, -2, 0, 2, 5):
        station = 1.3 * np.roll(model, late) + random.normal(0, 0.5, len(model))
        station[random.random(len(model)) < 0.1] = np.nan
        assert find_shift(station, model) == late
    assert find_shift(random.normal(0, 1, 336), model) is None
    assert find_shift(np.zeros(336), model) is None
    assert find_shift(model[:40], model[:40]) is None
