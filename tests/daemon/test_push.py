import hashlib
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from urllib.parse import urlencode

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from microcast.config import load_settings
from microcast.core.errors import ConfigError, StoreBusyError
from microcast.core.series import to_stamp
from microcast.core.times import HOUR, utc_now
from microcast.daemon.serve import push
from microcast.ingest.stations.uploads import content_fault, has_key, read_upload, upload_fields
from microcast.operations.doctor.station import check_readings, check_station
from microcast.store import spool
from microcast.store.database import reading
from microcast.store.readings import load_readings
from microcast.store.sensors import OtherThermometerError
from tests.support.station_services import MAC

PASSKEY = hashlib.md5(MAC.encode()).hexdigest().upper()
MINUTE = timedelta(minutes=1)


@pytest.fixture
def url(configure, home, listen, clock):
    with push.serve(home, configure(station={"source": "push", "listen": listen, "passkey": MAC.lower()})):
        yield f"http://{listen}"


def upload(time, **fields):
    return {"PASSKEY": PASSKEY, "dateutc": f"{time:%Y-%m-%d %H:%M:%S}", "tempinf": "70", "tempf": "50"} | fields


def post(url, fields):
    return requests.post(f"{url}/data/report/", fields, timeout=30).status_code


def stored(home):
    spool.drain(home)
    with reading(home) as db:
        return load_readings(db)


def doctor(home):
    finding = check_station(home, load_settings(home), utc_now())
    return f"{finding.status}: {finding.detail} {finding.remedy}"


def send(listen, request):
    with socket.create_connection(listen.split(":"), timeout=30) as console:
        console.sendall(request)
        return int(console.recv(100).split()[1])


@contextmanager
def held_by_a_shell(home):
    script = f"import duckdb; db = duckdb.connect({str(home.database)!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdout.readline()
        try:
            yield
        finally:
            shell.communicate(b"\n")


def test_each_protocol_is_stored(url, home):
    now = utc_now()
    assert post(url, upload(now - 5 * MINUTE, humidity="--", winddir="oops")) == 200
    for minutes, path in enumerate(["/data/report/?", "/data/report/", "/data/&", "/ambient"], 1):
        query = urlencode(upload(now - minutes * MINUTE, PASSKEY=MAC))
        assert requests.get(f"{url}{path}{query}", timeout=30).status_code == 200
    fields = {"ID": "X", "PASSWORD": MAC, "dateutc": "now", "tempf": 50, "humidity": -9999}
    assert requests.get(f"{url}/weatherstation/updateweatherstation.php", fields, timeout=30).text == "success\n"
    readings = stored(home)
    assert list(readings["temperature"]) == [10] * 6
    assert doctor(home).startswith("ok: Uploads arrive")


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        ("GET /?PASSKEY=someone-else&tempf=50 HTTP/1.1", 403, "its key is not the passkey"),
        ("GET /?wsid=a&wspw=someone-else&t1tem=5 HTTP/1.1", 403, "its key is not the passkey"),
        ("GET /?PASSKEY=%C3%BC&tempf=50 HTTP/1.1", 403, "its key is not the passkey"),
        ("GET /?id=someone-else&tempf=50 HTTP/1.1", 403, "it had no key"),
        (f"GET /?PASSKEY={PASSKEY}&celsius=5 HTTP/1.1", 400, "none of the readings"),
        (f"GET /?PASSKEY={PASSKEY}&tempinf=70&tempf=oops HTTP/1.1", 400, "no recent temperature"),
        (f"GET /?PASSKEY={PASSKEY}&baromrelin=30&temp1f=45.5 HTTP/1.1", 200, "It has ch1 at 7.5 °C"),
        (f"GET /?PASSKEY={PASSKEY}&tempf=-3276.8 HTTP/1.1", 200, "-1838.2 °C"),
        (f"GET /?PASSKEY={PASSKEY}&tempf=50", 400, "no HTTP request"),
        (f"POST /?PASSKEY={PASSKEY} HTTP/1.1\r\nContent-Length: 100000", 413, "larger than 16 kB"),
        ("\x16\x03\x01", 400, "HTTPS"),
    ],
    ids=range(11),
)
def test_an_upload_that_gives_no_temperature_is_logged_and_shown_without_its_key(
    url, listen, home, clock, caplog, sent, status, cause
):
    for seconds in (16, 600, 0):
        assert send(listen, f"{sent}\r\n\r\n".encode()) == status
        clock.shift(seconds)
    first, second = caplog.messages
    shown = doctor(home)
    assert shown.startswith("fault")
    assert cause in shown
    assert cause in first
    assert "1 more since" in second
    assert not [key for key in (PASSKEY, "someone-else") if key in shown + caplog.text]
    assert check_readings(home, load_settings(home), utc_now()).status != "ok"
    assert not [value for value in stored(home)["temperature"] if value == value]


def test_doctor_follows_a_fault_until_it_is_mended(url, home, clock, caplog):
    assert requests.get(url, timeout=30).status_code == 403
    assert doctor(home).startswith("warning: No upload has arrived")
    assert not caplog.records, "a browser's visit is no upload"
    assert post(url, upload(utc_now(), PASSKEY="wrong")) == 403
    clock.shift(MINUTE)
    assert post(url, upload(utc_now())) == 200
    assert doctor(home).startswith("warning: Uploads arrive")
    assert check_readings(home, load_settings(home), utc_now()).status == "ok", "although it is only in the spool"
    clock.shift(20 * MINUTE)
    assert post(url, upload(utc_now())) == 200
    assert doctor(home).startswith("ok")


def test_slow_connections_do_not_shut_the_console_out(url, listen):
    with ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(socket.create_connection(listen.split(":"), timeout=5)).sendall(b"POST /data")
        assert requests.post(url, upload(utc_now()), timeout=5).status_code == 200


def test_rate_is_capped_and_strangers_do_not_use_it_up(configure, home, listen, monkeypatch):
    monkeypatch.setattr(push, "UPLOADS_A_MINUTE", 3)
    with push.serve(home, configure(station={"source": "push", "listen": listen, "passkey": PASSKEY})):
        assert [post(f"http://{listen}", {"PASSKEY": "no"}) for _ in range(4)] == [403, 403, 403, 429]
        assert [post(f"http://{listen}", upload(utc_now())) for _ in range(4)] == [200, 200, 200, 429]


def test_it_is_off_unless_chosen_and_needs_the_passkey(configure, home, listen):
    with (
        push.serve(home, configure(station={"listen": listen, "passkey": MAC})),
        pytest.raises(requests.ConnectionError),
    ):
        post(f"http://{listen}", upload(utc_now()))
    with (
        pytest.raises(ConfigError, match="passkey"),
        push.serve(home, configure(station={"source": "push", "listen": listen})),
    ):
        pass


def test_upload_that_cannot_be_saved_is_not_acknowledged(url, home):
    (home.state / "spool.txt").mkdir(parents=True)
    assert post(url, upload(utc_now())) == 503


@pytest.mark.parametrize("error", [-2 * HOUR, HOUR, -26 * 365 * 24 * HOUR], ids=["slow", "fast", "lost power"])
def test_a_live_upload_takes_its_time_of_arrival(url, home, clock, error):
    arrivals = []
    for _ in range(3):
        assert post(url, upload(utc_now() + error)) == 200
        arrivals.append(to_stamp(utc_now()))
        clock.shift(MINUTE)
    assert list(stored(home).time) == arrivals
    assert doctor(home).startswith("warning: Uploads arrive")
    assert "this computer's clock" in doctor(home)


def test_a_console_that_keeps_time_is_believed_when_this_computers_clock_jumps(url, home, clock):
    dates = [utc_now(), utc_now() + MINUTE / 2]
    assert post(url, upload(dates[0])) == 200
    clock.shift(6 * HOUR)
    assert post(url, upload(dates[1])) == 200
    assert list(stored(home).time) == list(map(to_stamp, dates))
    assert "this computer's that jumped" in doctor(home)


def test_an_unreadable_date_costs_no_reading(url, home):
    assert post(url, upload(utc_now(), dateutc="yesterday")) == 200
    assert list(stored(home).time) == [to_stamp(utc_now())]


def test_a_backlog_keeps_its_dates_from_its_second_upload_on(url, home):
    dates = [utc_now() - hours * HOUR for hours in (3, 2, 1)]
    assert [post(url, upload(date)) for date in dates] == [200] * 3
    assert list(stored(home).time[:2]) == list(map(to_stamp, dates[1:]))


def test_the_very_same_upload_is_one_reading(url, home, clock):
    stuck = upload(utc_now())
    for _ in range(4):
        assert post(url, stuck) == 200
        clock.shift(4 * MINUTE)
    assert len(stored(home)) == 1
    assert doctor(home).startswith("fault")
    assert "very same upload" in doctor(home)


def test_upload_is_acknowledged_while_a_shell_holds_the_database(configure, home, listen, monkeypatch):
    monkeypatch.setattr(push, "PATIENCE_SECONDS", 0.1)
    keys = {"source": "push", "listen": listen, "passkey": MAC}
    stored(home)
    with held_by_a_shell(home):
        with push.serve(home, configure(station=keys)):
            assert post(f"http://{listen}", upload(utc_now())) == 200
        with pytest.raises(StoreBusyError), push.serve(home, configure(station=keys | {"sensor": "ch1"})):
            pass
    assert len(stored(home)) == 1


def test_a_change_of_thermometer_is_noticed_even_while_the_old_readings_wait(configure, home, listen, clock):
    keys = {"source": "push", "listen": listen, "passkey": MAC}

    def receive(training=(), **choice):
        clock.shift(MINUTE)
        with push.serve(home, configure(station=keys | choice, training=dict(training))):
            assert post(f"http://{listen}", upload(utc_now(), temp1f="41", temp2f="32")) == 200

    receive(sensor="ch1")
    with pytest.raises(OtherThermometerError, match=r"ch1.*ch2"):
        receive(sensor="ch2")
    with pytest.raises(OtherThermometerError):
        doctor(home)
    receive({"history_from": utc_now().date()}, sensor="ch2")
    assert list(stored(home)["temperature"]) == pytest.approx([5, 0])


KILLED_DRAIN = """
import os, signal, sys
from contextlib import contextmanager
from microcast.core.home import Home
from microcast.store import spool

@contextmanager
def dying(home, writing=spool.writing):
    with writing(home) as db:
        yield db
        if sys.argv[1] == "before":
            os.kill(os.getpid(), signal.SIGKILL)
    os.kill(os.getpid(), signal.SIGKILL)

spool.writing = dying
spool.drain(Home.locate())
"""


@pytest.mark.parametrize(("moment", "left"), [("before", 5), ("after", 0)])
def test_drain_killed_around_its_commit_stores_each_reading_once(home, monkeypatch, moment, left):
    for minutes in range(5):
        spool.append(home, utc_now() - minutes * MINUTE, {"temperature": 10, "rain": 1}, utc_now())
    killed = subprocess.run([sys.executable, "-c", KILLED_DRAIN, moment], check=False)
    assert killed.returncode == -signal.SIGKILL
    monkeypatch.setattr(spool, "BATCH_BYTES", 200)
    assert spool.drain(home) == left
    assert list(stored(home)["rain"]) == [1] * 5


@given(st.dictionaries(st.sampled_from(["tempf", "humidity", "dateutc", "PASSKEY", "dailyrainin"]), st.text()))
def test_any_fields_are_read_back_and_give_numbers_or_a_refusal(fields):
    sent = upload_fields("/data/" + urlencode(fields), b"")
    assert sent == {name: value for name, value in fields.items() if value}
    assert not has_key(sent, MAC)
    values = read_upload(sent, "outdoor")
    assert all(value is None or isinstance(value, float) for value in values.values())
    assert values["temperature"] is not None or content_fault(sent, "outdoor")
