"""What every cloud must do, over real HTTP."""

import json
import traceback
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from werkzeug import Response

from microcast.core.errors import MalformedReplyError, MicrocastError, ServiceError, ThrottledError, UnauthorisedError
from microcast.core.station_sources import SOURCES
from microcast.core.times import DAY, HOUR, utc_now
from microcast.ingest.stations import open_station
from tests.support.station_services import KEY, SECOND_KEY, SERVICES, celsius, netatmo, newest, reported

pytestmark = pytest.mark.parametrize("source", SERVICES)


def temperatures(chunks):
    return {
        int(time): value
        for chunk in chunks
        for time, value in zip(chunk.time.astype(int), chunk["temperature"], strict=True)
    }


def last_hour(station):
    return list(station.history(utc_now() - HOUR, utc_now()))


def after_login(reply):
    return lambda request: netatmo(request) if request.path == "/oauth2/token" else reply


def test_latest_is_the_outdoor_temperature(station, source):
    found = temperatures([station(source).latest()])
    assert max(found) == newest()
    assert found[newest()] == pytest.approx(celsius(newest()))


@pytest.mark.parametrize(
    "change", [datetime(2026, 3, 29, 1, tzinfo=UTC), datetime(2026, 10, 25, 1, tzinfo=UTC)], ids=["spring", "autumn"]
)
def test_history_is_whole_across_a_clock_change(station, source, clock, change):
    clock.move_to(change + DAY + timedelta(minutes=2))
    start, end = change - 4 * DAY, utc_now()
    chunks = list(station(source).history(start, end))
    assert temperatures(chunks) == pytest.approx({t: celsius(t) for t in reported(source, start, end)})
    firsts = [chunk.time[0] for chunk in chunks if len(chunk)]
    assert firsts == sorted(firsts)


def test_what_init_would_save_selects_a_working_device(station, source):
    needed = "device" in SOURCES[source].needs
    device = station(source, **({} if needed else {"device": ""})).devices()[0]
    assert station(source, **device.keys).latest()["temperature"][-1] == pytest.approx(celsius(newest()))


def test_empty_reply_is_no_readings(station, source):
    def answer(request):
        about_account = request.path in ("/oauth2/token", "/api/getstationsdata")
        return netatmo(request) if about_account else SERVICES[source].empty

    chunks = last_hour(station(source, answer))
    assert [len(chunk) for chunk in chunks] == [0]


def test_throttling_passes_on_the_pause(station, source):
    with pytest.raises(ThrottledError) as caught:
        station(source, Response(status=429, headers={"Retry-After": "120"})).latest()
    assert caught.value.retry_after == 120
    with pytest.raises(ThrottledError, match="has asked for a pause"):
        station(source).latest()


def test_wrong_key_names_the_remedy_and_not_the_key(station, source):
    wrong = {name: "wrong-key-123" for name, value in SERVICES[source].keys.items() if value == KEY}
    opened = station(source, **wrong) if wrong else station(source, Response(status=403))
    for call in (opened.latest, lambda: last_hour(opened)):
        with pytest.raises(UnauthorisedError, match="microcast init") as caught:
            call()
        assert "wrong-key-123" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("body", ["", "<html>", '{"data": [', "null", "7", '"text"', "{}", "[[7]]", "[" * 5000])
def test_malformed_reply(station, source, body):
    opened = station(source, after_login(Response(body)))
    for call in (opened.latest, lambda: last_hour(opened)):
        with pytest.raises(MalformedReplyError, match=SOURCES[source].label):
            call()


@pytest.mark.parametrize("status", [200, 400, 500])
def test_error_text_that_echoes_the_keys_stays_out_of_messages(station, source, status):
    text = f"bad {KEY} {SECOND_KEY}"
    body = {"code": text, "msg": text, "error": text, "message": text, "status": {"status_code": text}}
    with pytest.raises(ServiceError) as caught:
        station(source, Response(json.dumps(body), status)).latest()
    shown = "".join(traceback.format_exception(caught.value)) + repr(caught.value)
    assert KEY not in shown
    assert SECOND_KEY not in shown


def damaged(node):
    """The reply with each of its parts in turn replaced by something else. Of a long list, only the first few."""
    yield from (None, KEY, 1e300, [])
    if isinstance(node, dict):
        for key in list(node)[:7]:
            yield from (node | {key: part} for part in damaged(node[key]))
    elif isinstance(node, list):
        for index in range(min(2, len(node))):
            yield from ([*node[:index], part, *node[index + 1 :]] for part in damaged(node[index]))


def test_no_damage_to_a_reply_gives_a_traceback_or_shows_a_key(station, source, server):
    opened = station(source)
    opened.limiter.take = lambda: None
    good = SERVICES[source].answer
    refused = 0
    for call in (opened.latest, lambda: list(opened.history(utc_now() - HOUR / 12, utc_now()))):
        server.answer = good
        call()
        last = server.requests[-1]
        for reply in damaged(good(last)):
            server.answer = lambda request, reply=reply, path=last.path: (
                reply if request.path == path else good(request)
            )
            try:
                result = call()
            except MicrocastError as error:
                refused += 1
                assert KEY not in str(error)
            else:
                assert all(
                    chunk.time.dtype == np.dtype("M8[s]") for chunk in (result if type(result) is list else [result])
                )
    assert refused > 10


def test_missing_key_is_named(configure, home, source):
    settings = configure(station={"source": source})
    if needs := SOURCES[source].needs:
        with pytest.raises(MicrocastError, match=" and ".join(needs)):
            open_station(settings, home)
    else:
        assert open_station(settings, home).source.public
