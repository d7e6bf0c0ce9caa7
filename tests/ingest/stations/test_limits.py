"""Rate limits, and replies that never end."""

import gzip
import socket
import threading
import time
from contextlib import contextmanager, suppress

import pytest
from werkzeug import Response

from microcast.core import http as web
from microcast.core.errors import MalformedReplyError, ServiceError, ThrottledError
from microcast.core.rate_limits import Limit, RateLimiter
from microcast.core.times import DAY, utc_now


def test_requests_are_paced_across_processes(clock, tmp_path):
    sent = []
    for _ in range(10):
        RateLimiter("A cloud", tmp_path / "sent.json", [Limit(3, seconds=10)]).take()
        sent.append(time.time())
    assert all(later - earlier >= 10 for earlier, later in zip(sent, sent[3:], strict=False))
    assert sent[-1] - sent[0] < 31


def test_daily_limit_refuses_until_it_has_passed_and_survives_a_clock_set_back(clock, tmp_path):
    limiter = RateLimiter("A cloud", tmp_path / "sent.json", [Limit(1, seconds=86_400)])
    limiter.take()
    clock.shift(3600)
    with pytest.raises(ThrottledError) as caught:
        limiter.take()
    assert caught.value.retry_after == pytest.approx(23 * 3600)
    clock.shift(-400 * DAY)
    limiter.take()


def test_counts_stored_by_the_first_release_still_hold(tmp_path):
    path, now = tmp_path / "sent.json", 86_400 + 7200 + 30
    path.write_text(f"[{now - 4}, {now - 1}]")
    assert RateLimiter("A cloud", path, [Limit(2, 10)]).try_take(1, now) == (6, Limit(2, 10))

    path.write_text('{"Daily 1": 95, "Hourly 26": 8}')
    daily, hourly = Limit(100, 86_400, resets=True), Limit(10, 3600, resets=True)
    limiter = RateLimiter("A cloud", path, [daily, hourly])
    assert limiter.try_take(6, now) == (86_400 - 7230, daily)
    assert limiter.try_take(3, now) == (3570, hourly)
    assert limiter.try_take(2, now) is None


def test_backfill_leaves_requests_for_polling(station, server):
    opened = station("wunderground", Response(status=204))
    opened.limiter = RateLimiter("A cloud", opened.home.state / "sent.json", [Limit(20, seconds=86_400)])
    with pytest.raises(ThrottledError):
        list(opened.history(utc_now() - 100 * DAY, utc_now()))
    assert len(server.requests) == 10
    assert len(opened.latest()) == 0


@pytest.mark.parametrize("packed", [False, True])
def test_oversized_reply_is_refused(server, monkeypatch, packed):
    monkeypatch.setattr(web, "LARGEST_REPLY_BYTES", 1_000_000)
    for size in (1_000_000, 1_000_001):
        body = b" " * size
        server.answer = (
            Response(gzip.compress(body), headers={"Content-Encoding": "gzip"}) if packed else Response(body)
        )
        if size == 1_000_000:
            assert web.Client("A cloud", server.url).request("/").content == body
    with pytest.raises(MalformedReplyError, match="larger than 1 MB"):
        web.Client("A cloud", server.url).request("/")


@contextmanager
def dripping(opening, *, then_close=False):
    done = threading.Event()

    def drip():
        with listener.accept()[0] as connection, suppress(OSError):
            connection.recv(4096)
            connection.sendall(opening)
            while not then_close and not done.wait(0.02):
                connection.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        done.set()


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"])
def test_dripping_server_is_given_up_on(monkeypatch, opening):
    monkeypatch.setattr(web, "DEADLINE_SECONDS", 0.3)
    with dripping(opening) as url, pytest.raises(ServiceError, match="too long"):
        web.Client("A cloud", url).request("/")


def test_reply_that_breaks_off_is_an_error_without_the_address():
    opening = b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n[1]"
    with dripping(opening, then_close=True) as url, pytest.raises(ServiceError) as caught:
        web.Client("A cloud", url).request("/", {"key": "hush"})
    assert "hush" not in str(caught.value)


def test_key_in_a_header_follows_no_redirect(server):
    server.answer = lambda request: [] if request.path == "/new" else Response(status=302, headers={"Location": "/new"})
    client = web.Client("A cloud", server.url)
    assert client.json(client.request("/old")) == []
    with pytest.raises(ServiceError, match="302"):
        client.check(client.request("/old", headers={"X-Api-Secret": "hush"}))
