"""Waiting for an upload from the owner's console, as proof that it is set up right."""

from contextlib import suppress
from queue import Empty, SimpleQueue
from time import monotonic
from wsgiref.types import StartResponse, WSGIEnvironment

from microcast.config.station import StationSettings, split_address
from microcast.core.errors import ConfigError, MicrocastError
from microcast.core.home import Home
from microcast.core.http_server import serving
from microcast.core.job_health import is_running
from microcast.core.thermometers import OUTDOOR, Sensor
from microcast.core.times import utc_now
from microcast.ingest.stations import uploads
from microcast.ingest.stations.upload_record import is_recent, load_upload_record
from microcast.operations.setup.prompts import say

WAIT_SECONDS = 150.0
"""Consoles come set to upload once a minute."""


def console_steps(listen: str) -> str:
    host, port = split_address(listen)
    return (
        "In the console's app, turn on the upload to a custom server:\n"
        f"  Server  {'the address of this computer on your network' if host in ('0.0.0.0', '::') else host}\n"
        f"  Port    {port}\n"
        "  Path    /data/report/"
    )


def wait_for_upload(station: StationSettings, home: Home) -> list[Sensor]:
    """The thermometers in the console's next upload. Nothing is stored."""
    try:
        return _listen(station)
    except ConfigError:
        if not is_running(home):
            raise
    # The daemon holds the port, and notes what it hears.
    record = load_upload_record(home)
    if record.sensors and is_recent(record.heard_at, utc_now()):
        say("The daemon is receiving the uploads. These values may be some minutes old.")
        return record.sensors
    raise MicrocastError(
        f"{station.listen} is taken, and the running daemon has had no upload with a temperature lately.",
        "Run `microcast daemon stop` in another terminal, and try once more.",
    )


def _listen(station: StationSettings) -> list[Sensor]:
    arrivals = SimpleQueue[list[Sensor] | uploads.UploadFault]()

    def application(environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        fields = uploads.upload_fields(environ["REQUEST_URI"], environ["wsgi.input"].read())
        keyed = uploads.has_key(fields, station.passkey.get_secret_value())
        if keyed:
            arrivals.put(uploads.sensors_in(fields) or uploads.content_fault(fields, OUTDOOR) or [])
        elif fields:
            arrivals.put(uploads.key_fault(fields, environ["REMOTE_ADDR"]))
        start_response("200 OK" if keyed else "403 Forbidden", [("Content-Type", "text/plain")])
        return [uploads.ACKNOWLEDGEMENT if keyed else b"Forbidden\n"]

    with (
        serving(
            application,
            *split_address(station.listen),
            remedy="Choose another port.",
            on_unreadable=lambda error, sender: arrivals.put(uploads.unreadable_fault(error, sender)),
        ),
        suppress(Empty, KeyboardInterrupt),
    ):
        say("Waiting for the console's next upload. Ctrl-C stops the wait.")
        deadline, told = monotonic() + WAIT_SECONDS, set()
        # It waits on after a refusal, since that may have been another console's upload.
        while isinstance(arrival := arrivals.get(timeout=max(0, deadline - monotonic())), uploads.UploadFault):
            if arrival.kind not in told:
                told.add(arrival.kind)
                say(f"{arrival.cause} {arrival.remedy}")
        return arrival
    raise MicrocastError("No usable upload has come.", "Check the server and the port in the console's app.")
