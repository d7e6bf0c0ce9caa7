"""Receiving a console's uploads on the local network."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

from microcast.config import Settings
from microcast.config.station import split_address
from microcast.core.errors import MicrocastError, StoreError
from microcast.core.home import Home
from microcast.core.http_server import serving
from microcast.core.times import utc_now
from microcast.ingest.stations import require_keys
from microcast.ingest.stations.upload_fault import RENEWED_EVERY, clear_fault, note_fault
from microcast.ingest.stations.uploads import BadUploadError, clock_fault, has_key, read_upload, upload_fields
from microcast.store import spool

UPLOADS_A_MINUTE = 600
"""The quickest consoles send 24."""

log = logging.getLogger(__name__)


class Receiver:
    """A WSGI application. It takes uploads on any path, since consoles differ in what they allow."""

    def __init__(self, home: Home, passkey: str) -> None:
        self._home = home
        self._passkey = passkey
        # Requests without the key are counted separately, so that they cannot crowd out the console's.
        self._arrivals = {keyed: deque[float](maxlen=UPLOADS_A_MINUTE) for keyed in (True, False)}
        self._noted_at: dict[str, float] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        status = self._receive(upload_fields(environ["REQUEST_URI"], environ["wsgi.input"].read()))
        # A Wunderground console looks for this very word.
        body = b"success\n" if status is HTTPStatus.OK else f"{status.phrase}\n".encode()
        start_response(f"{status.value} {status.phrase}", [("Content-Type", "text/plain")])
        return [body]

    def _receive(self, fields: dict[str, str]) -> HTTPStatus:
        keyed = has_key(fields, self._passkey)
        arrivals = self._arrivals[keyed]
        if len(arrivals) == arrivals.maxlen and time.monotonic() - arrivals[0] < 60:
            return HTTPStatus.TOO_MANY_REQUESTS
        arrivals.append(time.monotonic())
        if not keyed:
            if "dateutc" in fields:
                remedy = "Set [station] passkey to the console's MAC address, or to its upload password."
                self._note(MicrocastError("An upload was refused, since it did not have the passkey.", remedy))
            return HTTPStatus.FORBIDDEN
        now = utc_now()
        try:
            taken_at, values = read_upload(fields, now)
            spool.append(self._home, taken_at, values, now)
        except (BadUploadError, StoreError) as fault:
            self._note(fault)
            return HTTPStatus.BAD_REQUEST if isinstance(fault, BadUploadError) else HTTPStatus.SERVICE_UNAVAILABLE
        if wrong_clock := clock_fault(taken_at, now):
            self._note(wrong_clock)
        else:
            clear_fault(self._home)
        return HTTPStatus.OK

    def _note(self, fault: MicrocastError) -> None:
        """Record each kind of fault only now and then, since the console repeats it every few seconds."""
        if time.monotonic() - self._noted_at.get(fault.remedy, float("-inf")) > RENEWED_EVERY.total_seconds():
            self._noted_at[fault.remedy] = time.monotonic()
            log.warning("%s", fault)
            with suppress(OSError):  # The fault may be a full disk.
                note_fault(self._home, fault)


@contextmanager
def serve(home: Home, settings: Settings) -> Iterator[None]:
    """Receive uploads on a background thread, if the source is push."""
    if settings.station.source != "push":
        yield
        return
    require_keys(settings)
    receiver = Receiver(home, settings.station.passkey.get_secret_value())
    with serving(
        receiver,
        *split_address(settings.station.listen),
        remedy="Give [station] listen a free port, and set the console to the same.",
    ):
        yield
