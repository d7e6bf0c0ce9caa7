import socket
import threading
from contextlib import ExitStack
from io import BytesIO

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from microcast.config.station import split_address
from microcast.core import http_server
from microcast.core.errors import ConfigError
from microcast.core.http_requests import UnreadableRequestError, read_request


def echo(environ, start_response):
    if environ["PATH_INFO"] == "/fails":
        raise RuntimeError("a mistake")
    start_response("200 OK", [])
    return [environ["REQUEST_URI"].encode(), b" ", environ["wsgi.input"].read()]


@pytest.fixture
def refusals(listen):
    reasons = []
    with http_server.serving(
        echo, *split_address(listen), remedy="", on_unreadable=lambda error, sender: reasons.append(error.reason)
    ):
        yield reasons


def connect(listen):
    return socket.create_connection(split_address(listen), timeout=10)


def exchange(listen, request):
    with connect(listen) as client:
        client.sendall(request)
        client.shutdown(socket.SHUT_WR)
        return client.recv(1000)


@pytest.mark.parametrize(
    ("sent", "understood"),
    [
        (b"GET /?a=1\n&b=2 HTTP/1.1\r\nHost: x\r\n\r\n", b"/?a=1&b=2 "),
        (b"GET /?a=1\r\n&b=2 HTTP/1.1\r\nHost: x\r\n\r\n", b"/?a=1&b=2 "),
        (b"GET /?date=2016-4-30 21:5:1 HTTP/1.0 \n\n", b"/?date=2016-4-30 21:5:1 "),
        (b"GET /?a=1 HTTP/1.0\r\nHost: x\r\n", b"/?a=1 "),
        (b"POST / HTTP/1.1\r\ncontent-length:3\r\n\r\na=1", b"/ a=1"),
    ],
)
def test_requests_as_consoles_write_them(refusals, listen, sent, understood):
    reply = exchange(listen, sent)
    assert reply.startswith(b"HTTP/1.0 200 OK")
    assert reply.endswith(b"\r\n\r\n" + understood)


@pytest.mark.parametrize(
    ("sent", "status", "reason"),
    [
        (b"hello\r\n\r\n", 400, "no HTTP request"),
        (b"\x16\x03\x01\x02\x00", 400, "HTTPS"),
        (b"POST / HTTP/1.1\r\nContent-Length: 10\r\n\r\ntempf=5", 400, "broke off"),
        (b"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 411, "length"),
        (b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", 411, "length"),
        (b"POST / HTTP/1.1\r\nContent-Length: 100000\r\n\r\n", 413, "16 kB"),
        (b"GET /" + b"a" * 16_380, 431, "16 kB"),
    ],
    ids=range(7),
)
def test_an_unreadable_request_is_refused_with_its_reason(refusals, listen, sent, status, reason):
    assert exchange(listen, b"") == b"", "a connection that says nothing is no request"
    assert exchange(listen, sent).startswith(f"HTTP/1.0 {status} ".encode())
    [given_reason] = refusals
    assert reason in given_reason


def test_idle_connections_shut_nobody_out_and_take_few_threads(refusals, listen):
    threads = threading.active_count()
    with ExitStack() as stack:
        for _ in range(150):
            stack.enter_context(connect(listen)).sendall(b"GET /slow")
        assert requests.get(f"http://{listen}/", timeout=10).status_code == 200
        assert threading.active_count() - threads < 2 * http_server.MOST_CONNECTIONS


def test_a_connection_ends_after_its_time(refusals, listen, monkeypatch):
    monkeypatch.setattr(http_server, "LONGEST_SECONDS", 0.1)
    with connect(listen) as client:
        client.sendall(b"GET /slow")
        assert client.recv(100) == b""


def test_a_failing_application_is_logged_without_the_address_asked_for(refusals, listen, caplog):
    assert requests.get(f"http://{listen}/fails?PASSKEY=secret", timeout=10).status_code == 500
    assert "a mistake" in caplog.text
    assert "secret" not in caplog.text


def test_a_taken_port_names_the_remedy(refusals, listen):
    taken = http_server.serving(echo, *split_address(listen), remedy="Choose another.")
    with pytest.raises(ConfigError, match="Choose another"), taken:
        pass


PARTS = [b"GET ", b"/a?b=1", b" HTTP/1.1", b"\r\n", b"\n", b"Content-Length: ", b"2", b"\xb2", b" ", b"\0"]


@given(st.lists(st.sampled_from(PARTS)).map(b"".join), st.sampled_from([b"", b"POST / HTTP/1.1\r\n"]))
def test_any_bytes_give_a_request_or_a_refusal(rest, start):
    try:
        environ = read_request(BytesIO(start + rest))
    except UnreadableRequestError:
        return
    assert environ["REQUEST_METHOD"] in ("GET", "POST") if start + rest else environ is None
