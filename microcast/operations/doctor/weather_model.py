"""Checks of the weather model, and of this computer's clock against its service."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.http import Client
from microcast.core.times import iso, utc_now
from microcast.ingest import openmeteo
from microcast.ingest.openmeteo.client import SERVICE, OpenMeteo
from microcast.operations.doctor.findings import Finding
from microcast.operations.doctor.station import PATIENCE_SECONDS
from microcast.store.database import reading
from microcast.store.model_rows import can_forecast

LARGEST_CLOCK_ERROR = timedelta(minutes=5)


def check_coverage(home: Home, settings: Settings, now: datetime) -> Finding:
    if openmeteo.covers(settings, settings.forecast.model):
        return Finding("ok", f"{settings.model_label} covers this place.")
    return Finding(
        "fault",
        f"{settings.model_label} does not cover this place.",
        f'If [site] latitude and longitude are right, set [forecast] model = "{openmeteo.choose_model(settings)}".',
    )


def check_runs(home: Home, settings: Settings, now: datetime) -> Finding:
    if home.database.exists():
        with reading(home, patience=PATIENCE_SECONDS) as db:
            if can_forecast(db, settings.forecast.model, now):
                return Finding("ok", f"{settings.model_label} is stored for the coming hours.")
    return Finding(
        "warning",
        f"{settings.model_label} is not stored for the coming hours.",
        "The daemon fetches it; `microcast daemon start --once` does so now.",
    )


def check_clock(home: Home, settings: Settings, now: datetime) -> Finding:
    # Every reply carries the server's time, even a refusal.
    client = Client(SERVICE, OpenMeteo(settings.forecast.base_url).url("api"))
    reply = client.request("/v1/elevation", {"latitude": 0, "longitude": 0})
    try:
        theirs = parsedate_to_datetime(reply.headers.get("Date", "")).replace(tzinfo=UTC)
    except ValueError:
        return Finding("skipped", "Open-Meteo did not tell its time.")
    if abs(utc_now() - theirs) > LARGEST_CLOCK_ERROR:
        detail = f"This computer's clock says {iso(utc_now())}, and Open-Meteo's says {iso(theirs)}."
        return Finding("fault", detail, "Set the clock, or let it synchronise.")
    return Finding("ok", "This computer's clock is right.")
