"""The read-only JSON endpoint."""

import json
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from functools import lru_cache
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from microcast.config import Settings
from microcast.core.errors import NotEnoughDataError, StoreError
from microcast.core.home import Home
from microcast.core.http_server import serving
from microcast.presentation.forecast_json import forecast_json
from microcast.store.database import reading
from microcast.store.present import current_forecast

from .summary import PATIENCE_SECONDS, summarise

CACHE_SECONDS = 5.0
"""However often clients ask, the database is opened no more often than this."""


def _forecast(home: Home, settings: Settings, now: datetime) -> dict[str, Any]:
    with reading(home, patience=PATIENCE_SECONDS) as db:
        forecast = current_forecast(db, settings.site.timezone, now)
    if forecast is None:
        raise NotEnoughDataError("No forecast has been issued yet.")
    return forecast_json(forecast, settings, now)


_PAGES = {"/": summarise, "/forecast": _forecast}


def serve_json(home: Home, settings: Settings, now: Callable[[], datetime]) -> AbstractContextManager[None]:
    @lru_cache(maxsize=len(_PAGES))
    def page(path: str, _period: float) -> tuple[HTTPStatus, dict[str, Any]]:
        try:
            return HTTPStatus.OK, _PAGES[path](home, settings, now())
        except NotEnoughDataError as error:
            return HTTPStatus.SERVICE_UNAVAILABLE, {"error": str(error)}
        except StoreError:  # The error's own text would reveal local paths.
            return HTTPStatus.SERVICE_UNAVAILABLE, {"error": "The database cannot be read now. See `microcast status`."}

    def application(request: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        path, method = request["PATH_INFO"].rstrip("/") or "/", request["REQUEST_METHOD"]
        if method not in ("GET", "HEAD"):
            status, content = HTTPStatus.METHOD_NOT_ALLOWED, {"error": "This endpoint is read-only: use GET."}
        elif path not in _PAGES:
            status, content = HTTPStatus.NOT_FOUND, {"error": f"The pages are {' and '.join(_PAGES)}."}
        else:
            status, content = page(path, time.monotonic() // CACHE_SECONDS)
        body = json.dumps(content).encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body)), "Allow": "GET, HEAD"}
        start_response(f"{status.value} {status.phrase}", list(headers.items()))
        return [] if method == "HEAD" else [body]

    remedy = "Choose another [api] host or port."
    return serving(application, settings.api.host, settings.api.port, remedy=remedy)
