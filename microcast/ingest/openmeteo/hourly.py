"""Hourly values at the owner's place. Every host gets the same parameters, so past and live inputs agree."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from microcast.config import Settings
from microcast.core.errors import ThrottledError
from microcast.core.home import Home
from microcast.core.http import expecting_documented_reply
from microcast.core.rate_limits import RateLimiter
from microcast.core.series import ModelRows, Series, to_stamp
from microcast.core.units import to_metric
from microcast.core.variables import MODEL_VARIABLES
from microcast.core.weather_models import REANALYSES, label_of
from microcast.ingest.openmeteo.client import LIMITS, SERVICE, Host, NotCoveredError, OpenMeteo, Query
from microcast.store.database import Connection
from microcast.store.model_rows import add_model_rows
from microcast.store.places import move_to

COMPANION_VARIABLES = MODEL_VARIABLES[:10]
"""All that the forecast reads. Up to ten variables cost the same as one."""


class AllowanceSpentError(ThrottledError):
    """microcast itself paused to stay within the limits. The service has not failed."""


def request_weight(variables: int, days: float) -> float:
    return max(1, variables / 10 * max(1, days / 14))


def spend(home: Home, weight: float, now: datetime) -> None:
    """Count a request that is about to be made, or refuse it until the counter that it would overrun resets."""
    limiter = RateLimiter(SERVICE, home.state / "open-meteo.json", list(LIMITS.values()))
    if refusal := limiter.try_take(weight, now.timestamp()):
        period = next(name for name, limit in LIMITS.items() if limit == refusal[1])
        raise AllowanceSpentError(
            f"Open-Meteo's {period.lower()} allowance is used up.",
            "What was fetched is kept; try again later for the rest.",
            retry_after=refusal[0],
        )


class ModelSource:
    """One model at the configured place."""

    def __init__(self, settings: Settings, model: str | None = None, home: Home | None = None) -> None:
        self.model = model or settings.forecast.model
        self.label = label_of(self.model)
        self.is_companion = self.model not in (settings.forecast.model, *REANALYSES)
        self.variables = COMPANION_VARIABLES if self.is_companion else MODEL_VARIABLES
        self.service = OpenMeteo(settings.forecast.base_url, settings.forecast.api_key.get_secret_value(), home)
        self._is_free = not settings.forecast.api_key
        self._site = settings.site

    def reserve(self, home: Home, days: float, now: datetime) -> None:
        """Call this before each request of a bulk download. A paid plan has no limit to keep."""
        if self._is_free:
            spend(home, request_weight(len(self.variables), days), now)

    def store(self, db: Connection, rows: ModelRows) -> int:
        """The place is checked with the write, since the config may have changed while the rows were on their way."""
        move_to(db, self._site)
        return add_model_rows(db, rows)

    def hourly(
        self,
        host: Host,
        span: Query,
        now: datetime | None = None,
        variables: Sequence[str] = (),
        suffix: str = "",
    ) -> Series:
        """`suffix` follows each variable's name in the request and the reply, but not in the result."""
        # No `timezone`: the service would apply today's offset to every row, whatever its date.
        parameters = {
            "latitude": self._site.latitude,
            "longitude": self._site.longitude,
            "elevation": self._site.elevation,
            "models": self.model,
            "hourly": ",".join(name + suffix for name in variables or self.variables),
            "wind_speed_unit": "ms",
            **span,
        }
        try:
            body = self.service.get(host, "/v1/archive" if host == "archive-api" else "/v1/forecast", parameters, now)
            with expecting_documented_reply(SERVICE):
                return parse_hourly(body, suffix)
        except NotCoveredError:
            raise NotCoveredError(self.label) from None

    def rows(self, series: Series, run_time: datetime | None = None, available_at: datetime | None = None) -> ModelRows:
        """The hours that have a temperature. Without `available_at` they are stitched."""
        valid = series.take(np.isfinite(series["temperature_2m"]))
        run, available = (
            np.full(len(valid), to_stamp(time) if time else "NaT", "datetime64[s]") for time in (run_time, available_at)
        )
        return ModelRows(self.model, run, available, valid)


def parse_hourly(body: Mapping[str, Any], suffix: str = "") -> Series:
    """A null is missing, never 0; a variable that the model lacks is null throughout."""
    hourly, units = (
        {name.removesuffix(suffix): value for name, value in (body.get(part) or {}).items()}
        for part in ("hourly", "hourly_units")
    )
    if "latitude" in body and not hourly.get("time"):
        raise NotCoveredError
    time = np.array(hourly["time"], "datetime64[s]")
    if isinstance(hourly["time"][0], str):
        time -= np.timedelta64(body.get("utc_offset_seconds", 0), "s")
    values = {name: np.array(hourly[name], float) for name in MODEL_VARIABLES if name in hourly}
    if time.ndim != 1 or np.isnat(time).any() or any(column.shape != time.shape for column in values.values()):
        raise ValueError("ragged columns")
    if not values or units.get("temperature_2m", "°C") not in ("°C", "undefined"):
        raise ValueError("not what was asked for")
    for name, column in values.items():
        column[np.isinf(column)] = np.nan
        if units.get(name) == "km/h":
            column[:] = to_metric("wind_speed", "km/h", column)
    return Series(time, values)
