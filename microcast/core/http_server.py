"""A small server for a WSGI application on the local network, for as long as a `with` block lasts."""

import logging
import socket
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from socketserver import ThreadingTCPServer
from typing import Any, NamedTuple
from wsgiref.handlers import SimpleHandler
from wsgiref.types import WSGIApplication

from microcast.core.errors import ConfigError
from microcast.core.http_requests import UnreadableRequestError, read_request

MOST_CONNECTIONS = 32
"""One more takes the place of an old one, so that clients which only hold connections open shut nobody out."""
LONGEST_SECONDS = 20.0
"""The limit for a connection, however slowly its client sends or reads."""

log = logging.getLogger(__name__)

OnUnreadable = Callable[[UnreadableRequestError, str], None]
"""Is told of each request that never reaches the application, and of its sender's address."""


@contextmanager
def serving(
    application: WSGIApplication, host: str, port: int, *, remedy: str, on_unreadable: OnUnreadable | None = None
) -> Iterator[None]:
    """Each connection has one request, and a thread of its own. `remedy` says what to do if the address is taken."""
    try:
        server = _Server(application, host, port, on_unreadable)
    except (OSError, ValueError) as error:
        raise ConfigError(f"Cannot listen on {host}:{port}: {error}.", remedy) from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.25,), name=f"port {port}", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
            server.close_older_than(0)


class _Client(NamedTuple):
    address: str
    since: float


class _Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, application: WSGIApplication, host: str, port: int, on_unreadable: OnUnreadable | None) -> None:
        self._application, self._on_unreadable = application, on_unreadable
        self._places = threading.Semaphore(MOST_CONNECTIONS)
        self._clients: dict[socket.socket, _Client] = {}
        found = socket.getaddrinfo(None if host == "*" else host, port, 0, socket.SOCK_STREAM, 0, socket.AI_PASSIVE)
        # Where a name such as localhost has both kinds of address, IPv4 is the one that consoles use.
        self.address_family, *_, address = min(found)
        super().__init__(address, None)  # type: ignore[arg-type]  # `finish_request` stands in for a handler class.

    def process_request(self, request: Any, client_address: Any) -> None:
        while not self._places.acquire(blocking=False):
            if clients := self._clients.copy():
                held = Counter(client.address for client in clients.values())
                # The oldest connection of the address that holds the most.
                self._cut_off(max(clients, key=lambda connection: held[clients[connection].address]))
            if self._places.acquire(timeout=1):
                break
        self._clients[request] = _Client(client_address[0], time.monotonic())
        super().process_request(request, client_address)

    def finish_request(self, request: Any, client_address: Any) -> None:
        with suppress(OSError), request.makefile("rb") as stream:
            try:
                environ = read_request(stream)
            except UnreadableRequestError as error:
                if self._on_unreadable:
                    self._on_unreadable(error, client_address[0])
                request.sendall(f"HTTP/1.0 {error.status.value} {error.status.phrase}\r\n\r\n".encode())
                return
            if environ:
                reply = BytesIO()  # Sent in one piece, since a console may read only once.
                environ["REMOTE_ADDR"] = client_address[0]
                _Responder(environ["wsgi.input"], reply, sys.stderr, environ).run(self._application)
                request.sendall(reply.getvalue())

    def shutdown_request(self, request: Any) -> None:
        self._clients.pop(request, None)
        super().shutdown_request(request)
        self._places.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.exception("A request could not be answered.")

    def service_actions(self) -> None:
        self.close_older_than(LONGEST_SECONDS)

    def close_older_than(self, seconds: float) -> None:
        for connection, client in self._clients.copy().items():
            if time.monotonic() - client.since >= seconds:
                self._cut_off(connection)

    def _cut_off(self, connection: socket.socket) -> None:
        """Its thread then finds the end of the stream, and frees its place."""
        self._clients.pop(connection, None)
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


class _Responder(SimpleHandler):
    server_software = "microcast"
    os_environ = {}  # noqa: RUF012

    def log_exception(self, exc_info: Any) -> None:
        log.error("A request could not be answered.", exc_info=exc_info)
