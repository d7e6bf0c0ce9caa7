"""The part of `init` that lists the thermometers and shows a live reading."""

import threading

import pytest
import requests
import typer
from typer.testing import CliRunner

from microcast.config.settings import parse_settings
from microcast.core.job_health import daemon_lock
from microcast.core.series import Series
from microcast.core.times import utc_now
from microcast.daemon.serve import push
from microcast.operations.setup import console
from microcast.operations.setup.saving import PLACEHOLDER_SITE
from microcast.operations.setup.station import connect
from microcast.operations.setup.thermometer import keep_histories_apart
from microcast.store.database import writing
from microcast.store.readings import add_readings
from microcast.store.sensors import claim_history
from tests.support import station_services as services
from tests.support.station_services import KEY, MAC, SECOND_KEY, celsius, newest

TABLES = {"site": PLACEHOLDER_SITE}
UPLOAD = {"PASSKEY": MAC, "tempf": 50, "temp1f": 41, "tempinf": 68}


def typing(function, *answers):
    """What the function gives, and what it showed."""
    app, results = typer.Typer(), []
    app.command()(lambda: results.append(function()))
    shown = CliRunner().invoke(app, input="".join(f"{answer}\n" for answer in answers), catch_exceptions=False).output
    return results[0], " ".join(shown.split())


@pytest.fixture
def cloud(home, server, clock, monkeypatch):
    monkeypatch.setenv("MICROCAST_STATION__BASE_URL", server.url)

    def run(source, answer, *answers):
        server.answer = answer
        (station, _), shown = typing(lambda: connect(source, TABLES, home), *answers)
        return station, shown

    return run


def test_channels_are_listed_with_their_values(cloud):
    row = {"dateutc": newest() * 1000, "tempinf": 68, "temp1f": 45.5, "temp2f": 64}
    station, shown = cloud("ambient", [{"macAddress": MAC, "lastData": row}], SECOND_KEY, KEY, "", "ch1")
    assert "1. ch1 at 7.5 °C (45.5 °F) 2. ch2 at 17.8 °C (64.0 °F) 3. indoor at 20.0 °C" in shown
    assert "It reads 7.5 °C" in shown
    assert station["sensor"] == "ch1"


def test_an_indoor_thermometer_alone_brings_no_question(cloud):
    station, _ = cloud("ambient", services.ambient, SECOND_KEY, KEY)
    assert "sensor" not in station


def test_several_devices_are_listed_with_their_values(cloud):
    def two_tempests(request):
        reply = services.tempest(request)
        for each in reply.get("stations", []):
            each["devices"].append({"device_id": 10, "device_type": "ST", "serial_number": "ST-10"})
        return reply

    station, shown = cloud("tempest", two_tempests, KEY, "2")
    assert f"Garden (ST-10), at {celsius(newest()):.1f} °C" in shown
    assert station["device"] == "10"


@pytest.fixture
def uploading(listen, monkeypatch):
    """A console that sends these uploads as soon as `init` says that it waits."""

    def start(*uploads):
        def send():
            for fields in uploads:
                requests.post(f"http://{listen}", fields, timeout=30)

        def say(text, say=console.say):
            say(text)
            if text.startswith("Waiting"):
                sender.start()

        sender = threading.Thread(target=send)
        monkeypatch.setattr(console, "say", say)
        return sender

    return start


def test_push_shows_a_refusal_then_the_thermometers_and_a_reading(home, listen, uploading):
    sender = uploading(UPLOAD | {"PASSKEY": "other"}, UPLOAD)
    (station, _), shown = typing(lambda: connect("push", TABLES, home), MAC, listen, "", "2")
    sender.join()
    assert "its key is not the passkey" in shown
    assert "1. outdoor at 10.0 °C (50.0 °F) 2. ch1 at 5.0 °C" in shown
    assert "It reads 5.0 °C" in shown
    assert station["sensor"] == "ch1"
    assert not home.data.exists()


def test_push_can_go_on_without_an_upload(home, listen, monkeypatch):
    monkeypatch.setattr(console, "WAIT_SECONDS", 0.05)
    (station, _), shown = typing(lambda: connect("push", TABLES, home), MAC, listen, "", "Go on")
    assert "No usable upload has come" in shown
    assert station["listen"] == listen


def test_push_asks_the_daemon_when_that_holds_the_port(home, listen, configure):
    settings = configure(station={"source": "push", "listen": listen, "passkey": MAC})
    with push.serve(home, settings), daemon_lock(home):
        requests.post(f"http://{listen}", UPLOAD, timeout=30)
        (station, _), shown = typing(lambda: connect("push", TABLES, home), MAC, listen, "", "ch1")
    assert "It reads 5.0 °C" in shown
    assert station["sensor"] == "ch1"


@pytest.mark.parametrize(("answer", "table", "key"), [("1", "training", "history_from"), ("2", "station", "same_as")])
def test_the_owner_decides_what_becomes_of_another_thermometers_history(home, clock, answer, table, key):
    with writing(home) as db:
        add_readings(db, Series.from_records([(utc_now(), {"temperature": 10})]))
    wanted = TABLES | {"station": {"source": "push", "sensor": "ch1"}}
    tables, shown = typing(lambda: keep_histories_apart(wanted, home), answer)
    assert "come from the main outdoor thermometer" in shown
    assert key in tables[table]
    with writing(home) as db:
        claim_history(db, parse_settings(tables))
