"""A WSGI application on waitress, for as long as a `with` block lasts."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server
from waitress.task import ThreadedTaskDispatcher

from microcast.core.errors import ConfigError


@contextmanager
def serving(application: WSGIApplication, host: str, port: int, *, remedy: str, **options: Any) -> Iterator[None]:
    """`remedy` says what to do if the address cannot be had. `options` are waitress's."""
    sockets: dict[int, Any] = {}
    workers = ThreadedTaskDispatcher()
    try:
        create_server(application, map=sockets, _dispatcher=workers, host=host, port=port, ident="microcast", **options)
    except (OSError, ValueError) as error:
        wasyncore.close_all(sockets)
        raise ConfigError(f"Cannot listen on {host}:{port}: {error}.", remedy) from None
    workers.set_thread_count(2)
    stopped = threading.Event()

    def run() -> None:
        # waitress's own `run` cannot be ended from another thread.
        while not stopped.is_set():
            wasyncore.loop(timeout=0.5, map=sockets, count=1)

    thread = threading.Thread(target=run, name=f"port {port}", daemon=True)
    thread.start()
    try:
        yield
    finally:
        workers.shutdown(timeout=1)
        stopped.set()
        thread.join()
        wasyncore.close_all(sockets)
