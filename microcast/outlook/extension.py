"""Lengthening a short record with ERA5, corrected to the station on the hours that both have."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np

from microcast.config import Settings
from microcast.core.errors import ServiceError
from microcast.core.home import Home
from microcast.core.series import ONE_HOUR, Floats, Integers, Series, Stamps, from_stamp, on_hourly_grid
from microcast.core.times import DAY
from microcast.core.variables import STAND_INS
from microcast.outlook.normal import YEARS_WITHOUT_REANALYSIS
from microcast.outlook.ranges import RULES
from microcast.outlook.record import IMPORT_OLDER, Record
from microcast.store.database import reading
from microcast.store.model_rows import load_model_rows
from microcast.store.readings import readings_span

_YEARS = 10
_LEAST_SHARED_HOURS = 5 * 24
# ERA5 is six days behind, so a younger station has too few hours in common with it.
_YOUNGEST = 12 * DAY

# The station's variable -> ERA5's.
_SOURCES = {measured: modelled for modelled, measured in STAND_INS.items()} | {
    "temperature_min": "temperature_2m",
    "temperature_max": "temperature_2m",
    "wind_direction": "wind_direction_10m",
    "solar_radiation": "shortwave_radiation",
}
_NEVER_NEGATIVE = ("wind_speed", "rain", "solar_radiation")


def extend_if_short(home: Home, settings: Settings, record: Record, now: datetime) -> Record:
    hours, rules = record.hours, RULES[record.range]
    first, last = from_stamp(hours.time[0]), from_stamp(hours.time[-1])
    if not settings.outlook.reanalysis or (last - first).days >= 365 * rules.short_years:
        return record
    start = datetime(last.year - min(_YEARS, rules.most_years), 1, 1, tzinfo=UTC)
    obstacle = "Reanalysis can stand in for it once the station has two weeks of readings."
    if settings.site.simulated:
        obstacle = "A simulated station has no reanalysis to stand in for it."
    elif now - first >= _YOUNGEST:
        from microcast.ingest.openmeteo import ensure_reanalysis

        try:
            ensure_reanalysis(home, settings, start.date(), last.date(), "era5")
        except ServiceError as error:
            obstacle = f"No reanalysis could be fetched to stand in for it. {error.cause}"
    with reading(home) as db:
        reanalysis = load_model_rows(db, "era5", start, last, variables=sorted(set(_SOURCES.values()))).valid
    longer = extended(hours, reanalysis)
    if longer is None:
        return replace(record, remedy=f"{obstacle} {IMPORT_OLDER}")
    return replace(record, hours=longer).with_note(
        f"Before {first.astimezone(record.zone):%Y-%m-%d} the record is ERA5 reanalysis (Copernicus, through "
        "Open-Meteo.com, CC BY 4.0) corrected to your station. It is smoother than readings, so the scores and the "
        "band may be optimistic."
    )


def fetch_reanalysis_for_normal(home: Home, settings: Settings, now: datetime) -> None:
    """Unlike a longer record, a normal is of use from the first day. If this fails, the next refresh goes on."""
    with reading(home) as db:
        span = readings_span(db)
    first = settings.history_start(span[0]) if span else now
    if (
        settings.outlook.reanalysis
        and not settings.site.simulated
        and (now - first).days < 365 * YEARS_WITHOUT_REANALYSIS
    ):
        from microcast.ingest.openmeteo import ensure_reanalysis

        with suppress(ServiceError):
            ensure_reanalysis(home, settings, date(now.year - _YEARS, 1, 1), now.date(), "era5")


def extended(hours: Series, reanalysis: Series) -> Series | None:
    """The station's hours with the reanalysis before them, or None if it adds nothing or cannot be corrected."""
    if not len(reanalysis) or reanalysis.time[0] >= hours.time[0]:
        return None
    added = int((hours.time[0] - reanalysis.time[0]) // ONE_HOUR)
    station, model = (on_hourly_grid(series, reanalysis.time[0], added + len(hours)) for series in (hours, reanalysis))
    columns = {}
    for name, source in _SOURCES.items():
        shared = ~np.isnan(station[name] + model[source])
        columns[name] = station[name]
        if shared.sum() >= _LEAST_SHARED_HOURS:
            columns[name][:added] = _corrected(name, model[source], station[name], station.time)[:added]
    return Series(station.time, columns) if np.isfinite(columns["temperature"][:added]).any() else None


def _corrected(name: str, modelled: Floats, measured: Floats, times: Stamps) -> Floats:
    errors = measured - modelled
    if name == "wind_direction":
        return modelled
    if name in _NEVER_NEGATIVE:
        shared = ~np.isnan(errors)
        return np.asarray(modelled * measured[shared].sum() / max(modelled[shared].sum(), 1e-6))
    hour = times.astype("datetime64[h]").astype(int) % 24
    month = times.astype("datetime64[M]").astype(int) % 12
    offsets = np.full(len(errors), np.nanmean(errors))
    for groups in (hour, month * 24 + hour):
        offsets += _group_means(errors - offsets, groups)
    return modelled + offsets


def _group_means(values: Floats, groups: Integers) -> Floats:
    """For each value its group's mean, drawn towards 0 where the group has few."""
    counts, sums = np.bincount(groups, ~np.isnan(values)), np.bincount(groups, np.nan_to_num(values))
    return (sums / (counts + 3))[groups]
