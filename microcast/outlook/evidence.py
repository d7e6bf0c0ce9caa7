"""From the store to the weather models' corrected days, for an issue on each day of a span."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time

import numpy as np

from microcast.config import Settings
from microcast.core.runs import Runs
from microcast.core.series import ONE_HOUR, Floats, ModelRows, Series, on_hourly_grid
from microcast.core.times import DAY, Span, midnight
from microcast.outlook.correction import Corrected, correct, offset
from microcast.outlook.model_days import LEADS, NEAR_LEADS, WEATHER, Issues, ModelDays
from microcast.outlook.normal import YEARS, YEARS_WITHOUT_REANALYSIS, normals
from microcast.outlook.record import load_hours
from microcast.store.companions import stored_companions
from microcast.store.database import Connection
from microcast.store.long_forecasts import load_long_forecasts
from microcast.store.model_rows import load_model_rows

_LONG_FORECAST_LASTS = 36 * ONE_HOUR


@dataclass(frozen=True)
class Stored:
    """What is read while the database is open. The arithmetic comes after, so that no writer waits for it."""

    station: Series
    reanalysis: Series
    near: list[ModelRows]
    """The reference model's runs, and then its companions'."""
    long: list[ModelRows]


@dataclass(frozen=True)
class Evidence:
    issues: Issues
    near: dict[str, ModelDays]
    long: dict[str, ModelDays]
    """The 15-day forecasts under the name of the newest one's model, or nothing."""
    normal: Floats
    corrected: Corrected
    has_reanalysis: bool


def load_stored(db: Connection, settings: Settings, first: date, end: datetime) -> Stored:
    span = Span(midnight(first) - 3 * DAY, end + (NEAR_LEADS + 1) * DAY)
    station = load_hours(db, settings, end, years=YEARS, before=first.year)
    reanalysis = Series()
    if settings.outlook.reanalysis and np.isfinite(station["temperature"]).sum() < YEARS_WITHOUT_REANALYSIS * 8760:
        rows = load_model_rows(db, "era5", span.start - 365 * YEARS * DAY, end, variables=["temperature_2m"]).valid
        if len(rows):
            hours = int((rows.time[-1] - rows.time[0]) // ONE_HOUR) + 1
            reanalysis = on_hourly_grid(Series(rows.time, {"temperature": rows["temperature_2m"]}), rows.time[0], hours)
    models = [settings.forecast.model, *stored_companions(db, settings.forecast, span)]
    loaded = (load_model_rows(db, model, *span, variables=["temperature_2m", *WEATHER]) for model in models)
    # Only runs as they were issued count: a stitched series already knows the day that it would be scored on.
    near = [rows.take(~np.isnat(rows.available_at)) for rows in loaded]
    return Stored(station, reanalysis, [rows for rows in near if len(rows)], load_long_forecasts(db, span.start, end))


def weigh_evidence(
    stored: Stored, settings: Settings, first: date, last: date, at: time, *, calendar_days: bool = False
) -> Evidence | None:
    """With an issue at the local time `at` on each day. None if no weather model is stored."""
    if not stored.near and not stored.long:
        return None
    zone = settings.site.timezone
    issues = Issues.of(stored.station, zone, first, last, at, calendar_days=calendar_days)
    near = {rows.model: issues.read(Runs(rows), NEAR_LEADS) for rows in stored.near}
    long = {stored.long[-1].model: _read_long(issues, stored.long)} if stored.long else {}
    models = [*long.values(), *near.values()]
    normal = normals(
        issues, stored.station, stored.reanalysis, zone, offset(issues, models[0]), calendar_days=calendar_days
    )
    return Evidence(issues, near, long, normal, correct(issues, models, normal), len(stored.reanalysis) > 0)


def _read_long(issues: Issues, forecasts: list[ModelRows]) -> ModelDays:
    available_at = np.concatenate([each.available_at for each in forecasts])
    valid_time = np.concatenate([each.valid.time for each in forecasts])
    columns = {name: np.concatenate([each.valid[name] for each in forecasts]) for name in ("temperature_2m", *WEATHER)}
    rows = ModelRows("", available_at, available_at, Series(valid_time, columns))
    days = issues.read(Runs(rows.take(np.argsort(valid_time, kind="stable"))), LEADS)
    # While none was fetched, an old forecast's last days would pass for a fresh one's first.
    fetched = np.array([each.available_at[0] for each in forecasts])
    is_old = (
        issues.issued_at - fetched[(np.searchsorted(fetched, issues.issued_at, "right") - 1).clip(0)]
        > _LONG_FORECAST_LASTS
    )
    return replace(
        days,
        ahead=np.where(is_old[:, None, None], np.nan, days.ahead),
        latest=np.where(is_old[:, None], np.nan, days.latest),
    )
