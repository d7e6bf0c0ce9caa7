"""From the store to an outlook."""

import hashlib
from dataclasses import replace
from datetime import datetime
from importlib.metadata import version

import numpy as np

from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.series import from_stamp
from microcast.core.times import DAY
from microcast.outlook import day
from microcast.outlook.calendar import Calendar
from microcast.outlook.cases import Cases
from microcast.outlook.choice import choose, describe_method, judge
from microcast.outlook.extension import extend_if_short
from microcast.outlook.ranges import RULES
from microcast.outlook.record import Record, load_record, with_neighbours
from microcast.outlook.stored import Measured, Outlook, Point, Range, load_outlooks, save_outlook
from microcast.store.database import reading
from microcast.store.model_rows import load_model_rows

_PERIODS_SHOWN_BEFORE = {"day": 7, "weeks": 10, "year": 12}


def current_outlook(home: Home, settings: Settings, name: Range, now: datetime) -> Outlook:
    """Give the stored outlook, without loading torch, if data and settings are unchanged. Else make and store one."""
    record = live_record(home, settings, name, now)
    cases = record.cases(settings.outlook)
    record.require_enough(cases)
    if name == "day":
        cases = _with_weather_model(home, settings, record, cases)
    basis = (cases.fingerprint(), settings.outlook, settings.model_label, record.notes, version("microcast-weather"))
    fingerprint = hashlib.sha256(repr(basis).encode()).hexdigest()
    outlook = load_outlooks(home).get(name)
    if outlook is None or outlook.fingerprint != fingerprint:
        outlook = _make(settings, record, cases, now, fingerprint)
        save_outlook(home, outlook)
    return outlook


def live_record(home: Home, settings: Settings, name: Range, now: datetime) -> Record:
    record = extend_if_short(home, settings, load_record(home, settings, name, now), now)
    if name != "day":
        return record
    issue = day.latest_issue(record.hours, record.zone)
    if issue is None:
        return record  # It has no case either, and will be found too short.
    hour = int(Calendar.of(record.hours, record.zone).hour_of(np.array([issue]))[0])
    record = replace(record, hours=record.hours.take(slice(issue + 1)), hour=hour)
    return with_neighbours(home, settings, record, only_current=True)


def _with_weather_model(home: Home, settings: Settings, record: Record, cases: Cases) -> Cases:
    """Unchanged unless a stored run covers the whole of the day in question."""
    last = from_stamp(record.hours.time[-1])
    period = last - (RULES["day"].most_validated + 31) * DAY, last + 3 * DAY
    with reading(home) as db:
        rows = load_model_rows(db, settings.forecast.model, *period, variables=["temperature_2m"])
    fuller = day.with_weather_model(cases, record.hours, record.zone, record.hour, rows)
    return fuller if np.isfinite(fuller.inputs["model"][-1]).all() else cases


def _make(settings: Settings, record: Record, cases: Cases, now: datetime, fingerprint: str) -> Outlook:
    from microcast.outlook.methods import methods_for

    rules, methods = RULES[record.range], methods_for(record.range, settings.outlook)
    if "model" in cases.inputs:
        methods[settings.model_label] = day.weather_model
    choice = choose(rules, methods, cases)
    past, latest = cases.scorable, cases.take(slice(-1, None))
    temperatures = choice.blend({name: methods[name](past, latest) for name in choice.weights})[0]
    if record.range == "day":
        temperatures = day.in_order(temperatures)
    usual = methods["climatology"](past, latest)[0]
    outputs = zip(
        latest.dates[0].tolist(), rules.quantities, temperatures, choice.margins(latest.dates[0]), usual, strict=True
    )
    points = [
        Point(
            date=date,
            quantity=quantity,
            temperature=round(value, 2),
            low=round(value - margin, 2),
            high=round(value + margin, 2),
            climatology=round(normal, 2),
        )
        for date, quantity, value, margin, normal in outputs
    ]
    weights = {method: round(float(shares.mean()), 3) for method, shares in choice.weights.items()}
    beats_climatology, verdict = judge(record.range, choice)
    return Outlook(
        range=record.range,
        made_at=now,
        points=tuple(points),
        recent=_recent(record, latest.dates[0, 0]),
        method=describe_method(weights),
        weights=weights,
        beats_climatology=beats_climatology,
        verdict=verdict,
        notes=record.notes,
        metric=rules.metric,
        scores=choice.scores(),
        seasons=choice.scores_by_season(),
        validated_from=choice.validation.dates[0, 0].item(),
        validated_to=choice.validation.dates[-1, 0].item(),
        fingerprint=fingerprint,
    )


def _recent(record: Record, first: np.datetime64) -> tuple[Measured, ...]:
    periods = record.periods()
    shown = periods.take((periods.time < first) & (periods.time >= first - _PERIODS_SHOWN_BEFORE[record.range]))
    return tuple(
        Measured(date=date, quantity=quantity, temperature=round(value, 2))
        for quantity in dict.fromkeys(RULES[record.range].quantities)
        for date, value in zip(shown.time.tolist(), shown[quantity], strict=True)
        if np.isfinite(value)
    )
