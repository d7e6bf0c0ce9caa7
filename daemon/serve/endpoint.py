"""The page for a phone and the JSON endpoint. Both are read-only."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from functools import lru_cache
from http import HTTPStatus
from typing import Any, NamedTuple
from wsgiref.types import StartResponse, WSGIEnvironment

from microcast.config import Settings
from microcast.core.errors import NotEnoughDataError, StoreError
from microcast.core.home import Home
from microcast.core.http_server import serving
from microcast.presentation.forecast_json import forecast_json
from microcast.presentation.today import compile_today, render_today
from microcast.presentation.views.context import ViewContext
from microcast.store.database import reading
from microcast.store.present import current_forecast

from .summary import PATIENCE_SECONDS, summarise

CACHE_SECONDS = 5.0
"""However often clients ask, the database is opened no more often than this."""
_HTML = "text/html; charset=utf-8"


def _forecast(home: Home, settings: Settings, now: datetime) -> dict[str, Any]:
    with reading(home, patience=PATIENCE_SECONDS) as db:
        forecast = current_forecast(db, settings.site.timezone, now)
    if forecast is None:
        raise NotEnoughDataError("No forecast has been issued yet.")
    return forecast_json(forecast, settings, now)


class _Reply(NamedTuple):
    status: HTTPStatus
    content_type: str
    body: bytes


def _json(content: dict[str, Any], status: HTTPStatus = HTTPStatus.OK) -> _Reply:
    return _Reply(status, "application/json", json.dumps(content).encode())


def _today(home: Home, settings: Settings, now: datetime) -> _Reply:
    page = render_today(ViewContext(home, settings, now, PATIENCE_SECONDS))
    return _Reply(HTTPStatus.OK, _HTML, page.encode())


_PAGES: dict[str, Callable[[Home, Settings, datetime], _Reply]] = {
    "/": lambda *given: _json(summarise(*given)),
    "/forecast": lambda *given: _json(_forecast(*given)),
    "/today": _today,
}


def _unavailable(path: str, cause: str) -> _Reply:
    if path != "/today":
        return _json({"error": cause}, HTTPStatus.SERVICE_UNAVAILABLE)
    head = '<!doctype html><meta name="viewport" content="width=device-width"><meta http-equiv="refresh" content="15">'
    return _Reply(HTTPStatus.SERVICE_UNAVAILABLE, _HTML, (head + cause).encode())


def serve_json(home: Home, settings: Settings, now: Callable[[], datetime]) -> AbstractContextManager[None]:
    compile_today()
    one_at_a_time = threading.Lock()

    @lru_cache(maxsize=len(_PAGES))
    def page(path: str, _period: float) -> _Reply:
        try:
            return _PAGES[path](home, settings, now())
        except NotEnoughDataError as error:
            return _unavailable(path, str(error))
        except StoreError:  # The error's own text would reveal local paths.
            return _unavailable(path, "The database cannot be read now. See `microcast status`.")

    def application(request: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        path, method = request["PATH_INFO"].rstrip("/") or "/", request["REQUEST_METHOD"]
        if method not in ("GET", "HEAD"):
            reply = _json({"error": "This endpoint is read-only: use GET."}, HTTPStatus.METHOD_NOT_ALLOWED)
        elif path not in _PAGES:
            reply = _json({"error": f"The pages are {', '.join(_PAGES)}."}, HTTPStatus.NOT_FOUND)
        else:
            period = time.monotonic() // CACHE_SECONDS
            # Clients that ask together would each miss the cache, and each make the page.
            with one_at_a_time:
                reply = page(path, period)
        headers = {
            "Content-Type": reply.content_type,
            "Content-Length": str(len(reply.body)),
            "Cache-Control": "no-cache",
            "Allow": "GET, HEAD",
        }
        start_response(f"{reply.status.value} {reply.status.phrase}", list(headers.items()))
        return [] if method == "HEAD" else [reply.body]

    remedy = "Choose another [api] host or port."
    return serving(application, settings.api.host, settings.api.port, remedy=remedy)
