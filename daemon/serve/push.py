"""Receiving a console's uploads on the local network."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

from microcast.config import Settings
from microcast.config.station import split_address
from microcast.core.errors import StoreError
from microcast.core.home import Home
from microcast.core.http_requests import UnreadableRequestError
from microcast.core.http_server import serving
from microcast.core.times import utc_now
from microcast.ingest.stations import require_keys, uploads
from microcast.ingest.stations.upload_record import Recorder, load_upload_record
from microcast.ingest.stations.upload_times import UploadClock
from microcast.ingest.stations.uploads import UploadFault
from microcast.store import spool
from microcast.store.database import writing
from microcast.store.sensors import Thermometer, claim_history, stored_thermometer

UPLOADS_A_MINUTE = 600
"""The quickest consoles send 24."""
PATIENCE_SECONDS = 2.0
"""Uploads are lost while the receiver waits for the database."""


class Receiver:
    """A WSGI application. It takes uploads on any path, since consoles differ in what they allow."""

    def __init__(self, home: Home, passkey: str, thermometer: str) -> None:
        self._home, self._passkey, self._thermometer = home, passkey, thermometer
        # Requests without the key are counted separately, so that they cannot crowd out the console's.
        self._arrivals = {keyed: deque[float](maxlen=UPLOADS_A_MINUTE) for keyed in (True, False)}
        self._clock, self._recorder = UploadClock(), Recorder(home, thermometer)
        self._lock = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        fields = uploads.upload_fields(environ["REQUEST_URI"], environ["wsgi.input"].read())
        with self._lock:
            status = self._receive(fields, environ["REMOTE_ADDR"], utc_now())
        start_response(f"{status.value} {status.phrase}", [("Content-Type", "text/plain")])
        return [uploads.ACKNOWLEDGEMENT if status is HTTPStatus.OK else f"{status.phrase}\n".encode()]

    def note_unreadable(self, error: UnreadableRequestError, sender: str) -> None:
        with self._lock:
            self._recorder.note(uploads.unreadable_fault(error, sender), utc_now())

    def _receive(self, fields: dict[str, str], sender: str, now: datetime) -> HTTPStatus:
        keyed = uploads.has_key(fields, self._passkey)
        if not keyed and fields:  # A browser's visit is no upload.
            self._recorder.note(uploads.key_fault(fields, sender), now)
        arrivals = self._arrivals[keyed]
        if len(arrivals) == arrivals.maxlen and time.monotonic() - arrivals[0] < 60:
            if keyed:
                cause = f"An upload from {sender} was refused, since more than {UPLOADS_A_MINUTE} came in a minute."
                self._recorder.note(UploadFault("rate", cause, "Set the console to upload once a minute."), now)
            return HTTPStatus.TOO_MANY_REQUESTS
        arrivals.append(time.monotonic())
        if not keyed:
            return HTTPStatus.FORBIDDEN
        try:
            return self._store(fields, now)
        except StoreError as error:
            self._clock = UploadClock()  # The console may send this upload again, and it is then no repeat.
            self._recorder.note(UploadFault("disk", error.cause, error.remedy), now)
            return HTTPStatus.SERVICE_UNAVAILABLE

    def _store(self, fields: dict[str, str], now: datetime) -> HTTPStatus:
        """What an upload has is stored even if the temperature is missing."""
        values = uploads.read_upload(fields, self._thermometer)
        has_values = any(value is not None for value in values.values())
        taken_at, date_fault = self._clock.place(fields, now)
        if taken_at and has_values:
            spool.append(self._home, taken_at, values, now)
        content_fault = uploads.content_fault(fields, self._thermometer)
        for fault in filter(None, (content_fault, date_fault)):
            self._recorder.note(fault, now)
        self._recorder.heard(uploads.sensors_in(fields), now, accepted=bool(taken_at) and not content_fault)
        return HTTPStatus.OK if has_values else HTTPStatus.BAD_REQUEST


@contextmanager
def serve(home: Home, settings: Settings) -> Iterator[None]:
    """Receive uploads on a background thread, if the source is push."""
    station = settings.station
    if station.source != "push":
        yield
        return
    require_keys(settings)
    _claim_history(home, settings)
    receiver = Receiver(home, station.passkey.get_secret_value(), station.thermometer)
    remedy = "Give [station] listen a free port, and set the console to the same."
    with serving(receiver, *split_address(station.listen), remedy=remedy, on_unreadable=receiver.note_unreadable):
        yield


def _claim_history(home: Home, settings: Settings) -> None:
    """The spool does not say whose readings it holds, so it is emptied before those of another thermometer enter."""
    try:
        with writing(home, patience=PATIENCE_SECONDS) as db:
            if not stored_thermometer(db).told_apart_by(Thermometer.of(settings.station)):
                claim_history(db, settings)
                return
        spool.drain(home)
        with writing(home) as db:
            claim_history(db, settings)
    except (StoreError, OSError):
        # Uploads cannot be fetched again, so a database that is held or damaged stops only a change of thermometer.
        if load_upload_record(home).thermometer != settings.station.thermometer:
            raise
