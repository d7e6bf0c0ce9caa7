"""The track record: for each night, what was said the afternoon before, what was measured, and who warned."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from typing import Literal, NamedTuple

import numpy as np

from microcast.config import Settings
from microcast.core.forecast import Estimate, Kind, period_of, whole_percent
from microcast.core.series import ONE_HOUR, Series, to_stamp
from microcast.core.times import DAY, HOUR, Span
from microcast.scoring.metrics import mae
from microcast.scoring.totals import Errors
from microcast.store.database import Connection
from microcast.store.scores import NightForecast, first_night_forecast, load_hourly_lows, load_night_forecasts
from microcast.store.warnings import SentWarning, load_warnings

SAID_AT = time(14)
"""The local time of the forecast that is judged: there is still time to cover plants."""

_OLDEST_STAND_IN = 5 * HOUR
"""If that hour has no forecast, the one that an owner would have seen stands in, unless it is older than this."""
_LEAST_HOURS = 12
"""With readings in fewer of its 15 hours, a night may well have been colder than they show."""

Outcome = Literal["caught", "missed", "false alarm", "no frost", "unknown"]


class FrostCalls(NamedTuple):
    """Numbers of nights."""

    caught: int
    missed: int
    false_alarms: int

    @classmethod
    def of(cls, outcomes: list[Outcome]) -> "FrostCalls":
        return cls(outcomes.count("caught"), outcomes.count("missed"), outcomes.count("false alarm"))


@dataclass(frozen=True)
class Night:
    date: date
    """The morning's date."""
    start: datetime
    said: Estimate | None
    """The low as it was forecast at `SAID_AT`. Its `raw` is the reference model's."""
    measured: float | None
    """The lowest good reading."""
    complete: bool
    """Whether enough of the night has readings to trust that it was no colder."""
    warnings: tuple[SentWarning, ...]

    def outcome(self, threshold: float, *, warned: bool, in_time: bool) -> Outcome:
        if self.measured is not None and self.measured < threshold:
            return "caught" if in_time else "missed"
        return "unknown" if not self.complete else "false alarm" if warned else "no frost"


@dataclass(frozen=True)
class TrackRecord:
    kind: Kind
    nights: tuple[Night, ...]
    """Oldest first."""
    thresholds: tuple[float, ...]
    """The owner's, the mildest first."""
    sent: bool
    """Whether its warnings are messages that went out. If not, they are those that would have."""
    stitched: bool

    def warned_at(self, night: Night, threshold: float) -> datetime | None:
        """A warning of a harder frost is also one of a lighter frost."""
        return min((each.sent_at for each in night.warnings if each.threshold <= threshold), default=None)

    def outcome(self, night: Night, threshold: float) -> Outcome:
        """A warning sent after the night began catches nothing, but can still be a false alarm."""
        sent_at = self.warned_at(night, threshold)
        return night.outcome(threshold, warned=bool(sent_at), in_time=bool(sent_at and sent_at <= night.start))

    def calls(self, threshold: float) -> FrostCalls:
        """A frost on a night without a forecast is a missed one."""
        return FrostCalls.of([self.outcome(night, threshold) for night in self.nights])

    def model_calls(self, threshold: float) -> FrostCalls:
        """The reference model warns when its low is below the threshold. Only nights that it forecast count."""
        lows = [(night, night.said.raw) for night in self.nights if night.said and night.said.raw is not None]
        return FrostCalls.of(
            [night.outcome(threshold, warned=low < threshold, in_time=low < threshold) for night, low in lows]
        )

    @property
    def errors(self) -> Errors:
        """The MAE of the low, on the complete nights that both forecast."""
        rows = [
            (night.said.value, night.said.raw, night.measured)
            for night in self.nights
            if night.complete and night.said and night.said.raw is not None
        ]
        ours, theirs, measured = np.array(rows, float).reshape(-1, 3).T
        return Errors(mae(ours, measured), mae(theirs, measured))


def load_track_record(db: Connection, settings: Settings, kind: Kind, start: datetime, end: datetime) -> TrackRecord:
    """The nights that ended after `start` and by `end`, from the first one that microcast forecast."""
    zone, alerts, model = settings.site.timezone, settings.alerts, settings.forecast.model
    sent = kind == "live" and bool(alerts.urls) and "frost" in alerts.events
    began = first_night_forecast(db, kind, model) or end
    periods = _periods(max(start, began), end, zone)
    periods = {day: period for day, period in periods.items() if _said_at(day, zone) >= began}
    if not periods:
        return TrackRecord(kind, (), alerts.frost_thresholds, sent, stitched=False)

    first, last = min(periods), max(periods)
    afternoons = {day: Span(_said_at(day, zone) - _OLDEST_STAND_IN, _said_at(day, zone)) for day in periods}
    said = {each.low.date: each for each in load_night_forecasts(db, kind, model, afternoons)}
    measured = _measured_lows(load_hourly_lows(db, periods[first].start, periods[last].end), list(periods.values()))
    warnings: dict[date, list[SentWarning]] = defaultdict(list)
    for warning in (
        load_warnings(db, "low", first, last) if sent else _would_have_warned(db, settings, kind, periods, said)
    ):
        warnings[warning.date].append(warning)
    nights = tuple(
        Night(
            day,
            period.start,
            said[day].low.coming if day in said else None,
            low,
            hours >= _LEAST_HOURS,
            tuple(warnings[day]),
        )
        for (day, period), (low, hours) in zip(periods.items(), measured, strict=True)
        # Nobody relied on a backtest, so a night that it left out is no failure.
        if day in said or warnings[day] or (kind == "live" and hours)
    )
    return TrackRecord(kind, nights, alerts.frost_thresholds, sent, any(each.stitched for each in said.values()))


def _said_at(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day - DAY, SAID_AT, zone)


def _periods(start: datetime, end: datetime, zone: tzinfo) -> dict[date, Span]:
    first, last = (each.astimezone(zone).toordinal() for each in (start, end))
    periods = {day: period_of("low", day, zone) for day in map(date.fromordinal, range(first, last + 1))}
    return {day: period for day, period in periods.items() if start < period.end <= end}


def _would_have_warned(
    db: Connection, settings: Settings, kind: Kind, periods: dict[date, Span], said: dict[date, NightForecast]
) -> list[SentWarning]:
    """As the alerts do: at `SAID_AT`, or as soon after it as a threshold's chance reaches the owner's."""
    alerts, zone = settings.alerts, settings.site.timezone
    warnings: dict[tuple[date, float], datetime] = {}

    def check(forecasts: Iterable[NightForecast]) -> None:
        for issued_at, low, _ in forecasts:
            for threshold in alerts.frost_thresholds:
                if whole_percent(low.chance_of_passing(threshold)) >= alerts.chance_percent:
                    warnings.setdefault((low.date, threshold), max(issued_at, _said_at(low.date, zone)))

    check(said.values())
    later = {
        day: Span(_said_at(day, zone), period.end)
        for day, period in periods.items()
        if (day, alerts.frost_thresholds[-1]) not in warnings
    }
    check(load_night_forecasts(db, kind, settings.forecast.model, later, alerts.frost_thresholds[0]) if later else ())
    return [SentWarning("low", day, threshold, time) for (day, threshold), time in warnings.items()]


def _measured_lows(hourly: Series, periods: list[Span]) -> list[tuple[float | None, int]]:
    """Each period's lowest reading, and the number of its hours that have one."""
    starts, ends = (np.array([to_stamp(period[edge]) for period in periods]) for edge in (0, 1))
    period = np.searchsorted(ends, hourly.time)
    # A row sums up the hour before its time, so of a period's first row only the reading on the hour belongs to it.
    whole_hour = hourly.time - ONE_HOUR >= starts[period]
    values = np.where(whole_hour, hourly["lowest"], np.where(hourly.time >= starts[period], hourly["on_hour"], np.nan))
    lows = np.full(len(periods), np.nan)
    np.fmin.at(lows, period, values)
    hours = np.bincount(period[whole_hour], minlength=len(periods))
    return [(None if low != low else round(low, 2), n) for low, n in zip(lows.tolist(), hours.tolist(), strict=True)]
