"""Judging the thermometer against the weather models, by this station's own record.

A surprise is the station minus the models, less its median at that hour of day over the days before. The scale is the
size that three in four of those days' surprises stayed under. Showers, foehn and cold pools bring surprises of several
times the scale, so a reading is doubted only if it also behaves as no weather does.

Each doubted hour has the hour at which that became clear, which rests on no later reading. A forecast passes over the
hours that were doubted by its issue. Training and scores pass over them all.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from microcast.core.forecast import FAULTS, Fault
from microcast.core.series import Floats, Integers, Mask, Series, filled, from_stamp, hour_numbers, to_stamp
from microcast.core.variables import TEMPERATURE
from microcast.forecasting.features.inputs import History

RECORD_DAYS = 21
LONGEST_DAYS = 10
"""A reading that stays odd for longer has become part of the record, as after a move."""

MEMORY_DAYS = 2 * RECORD_DAYS + LONGEST_DAYS + 1
"""No judgement rests on anything older: a doubt's start, the scale before it, and the medians before that."""

_STARTING_SCALE, _STARTING_DAYS = 2.5, 2
"""A station without a record is given this scale, as if for this many days."""

_ROOM = (15, 29)
_DRY_BELOW = 75
_COOLEST_SHOWER = 8
"""A downpour can cool hot air by 15 °C in an hour, but it leaves it no colder than this."""
_SUDDEN_FALL = 4
_STUCK_EVIDENCE = 13
_LONGEST_GAP = 2


class Doubt(NamedTuple):
    """Positions in the history. It became clear at `noticed`, and `last` is the last hour that it covers."""

    fault: Fault
    first: int
    noticed: int
    last: int


@dataclass(frozen=True)
class _Evidence:
    """One value for each hour of the history."""

    reading: Floats
    lowest: Floats
    highest: Floats
    humidity: Floats
    expected: Floats
    scale: Floats
    repeats: Floats
    """The share of hours in which this station shows no change, which is large if it logs whole degrees."""

    @property
    def surprise(self) -> Floats:
        return self.reading - self.expected

    @property
    def unchanged(self) -> Mask:
        return np.asarray((self.lowest == self.highest) & (self.reading == _before(self.reading)))


def judged(history: History) -> History:
    """With the columns `doubted_at` and `doubted_since`, of hour numbers, and `fault`, of places in `FAULTS`."""
    columns = np.full((3, len(history.station)), np.nan)
    # Where two doubts overlap, the one that was noticed first stands.
    for fault, first, noticed, last in reversed(find_doubts(history)):
        hours = np.arange(first, last + 1)
        columns[0, hours] = history.first_hour + np.maximum(hours, noticed)
        columns[1:, hours] = [[history.first_hour + first], [FAULTS.index(fault)]]
    added = dict(zip(("doubted_at", "doubted_since", "fault"), columns, strict=True))
    return replace(history, station=Series(history.station.time, {**history.station.values, **added}))


def doubted_hours(history: History, since: datetime) -> dict[datetime, Fault]:
    """Of a history that has been judged."""
    station = history.station.take(~np.isnan(history.station["fault"]) & (history.station.time >= to_stamp(since)))
    return {from_stamp(time): FAULTS[int(fault)] for time, fault in zip(station.time, station["fault"], strict=True)}


def find_doubts(history: History) -> list[Doubt]:
    evidence = _gather(history)
    return sorted([*_stuck(evidence), *_misplaced(evidence), *_dips(evidence)], key=lambda doubt: doubt.noticed)


def _gather(history: History) -> _Evidence:
    station = history.station
    reading, hours = station["temperature"], hour_numbers(station.time)
    days = hours // 24 - hours[0] // 24

    def by_day(values: Floats) -> Floats:
        """(days, 24, RECORD_DAYS) of the days before each day."""
        padded = np.pad(values, (24 * RECORD_DAYS + hours[0] % 24, 23 - hours[-1] % 24), constant_values=np.nan)
        return sliding_window_view(padded.reshape(-1, 24)[:-1], RECORD_DAYS, axis=0)

    corrected = []
    for runs in history.models.values():
        modelled = runs.column(TEMPERATURE.model_name)[runs.newest(hours, station.time)]
        usual, count = _quantile(by_day(reading - modelled), 0.5)
        corrected.append(modelled + (filled(usual) * count / (count + 1))[days, hours % 24])
    expected, _ = _quantile(np.stack(corrected, axis=-1), 0.5)
    size, count = _quantile(by_day(np.abs(reading - expected)).reshape(days[-1] + 1, -1), 0.75)
    start = 24 * _STARTING_DAYS
    scale = (filled(size) * count + _STARTING_SCALE * start) / (count + start)
    changes = by_day(np.abs(reading - _before(reading)))
    repeats = ((changes == 0).sum(axis=(1, 2)) + 0.3 * start) / ((~np.isnan(changes)).sum(axis=(1, 2)) + start)
    lowest, highest = np.fmin(station["temperature_min"], reading), np.fmax(station["temperature_max"], reading)
    return _Evidence(
        reading, lowest, highest, station["humidity"], expected, scale[days], repeats[days].clip(0.03, 0.4)
    )


def _quantile(values: Floats, share: float) -> tuple[Floats, Integers]:
    """Of the known values along the last axis, and their number. numpy's own is slow where some are NaN."""
    ordered, count = np.sort(values, axis=-1), (~np.isnan(values)).sum(axis=-1)
    place = (share * (count - 1)).clip(0)[..., None]
    around = (np.take_along_axis(ordered, nearest(place).astype(int), axis=-1) for nearest in (np.floor, np.ceil))
    return np.add(*around)[..., 0] / 2, count


def _before(values: Floats, hours: int = 1) -> Floats:
    return np.append(np.full(hours, np.nan), values)[: len(values)]


def _stuck(evidence: _Evidence) -> Iterator[Doubt]:
    """One value for hours, while the models moved on.

    Each unchanged hour adds -ln(repeats) to the evidence, and each degree that the models moved adds 2 / scale.
    """
    edges = np.flatnonzero(np.diff(evidence.unchanged, prepend=False, append=False)).reshape(-1, 2)
    for first, end in edges[edges[:, 1] - edges[:, 0] >= 2]:
        expected = evidence.expected[first - 1 : end]
        moved = (np.fmax.accumulate(expected) - np.fmin.accumulate(expected))[1:]
        weight = np.cumsum(-np.log(evidence.repeats[first:end])) + 2 * moved / np.maximum(evidence.scale[first:end], 1)
        clear = (weight >= _STUCK_EVIDENCE) & (moved >= 1.5 + 7 * evidence.repeats[first:end])
        clear[0] = False
        if clear.any():
            yield Doubt("stuck", int(first), int(first + clear.argmax()), int(end - 1))


def _misplaced(evidence: _Evidence) -> Iterator[Doubt]:
    """A reading far from anything in the record, one that leapt there, or one that holds still as a room does."""
    reading, surprise, scale = evidence.reading, evidence.surprise, evidence.scale
    like_a_room = (reading >= _ROOM[0]) & (reading <= _ROOM[1]) & ~(evidence.humidity >= _DRY_BELOW)
    may_be_a_shower = (surprise < 0) & (evidence.lowest > _COOLEST_SHOWER)
    furthest = np.maximum(evidence.highest - evidence.expected, evidence.expected - evidence.lowest)
    far = furthest > np.where(may_be_a_shower, 13, 9) + 3 * scale
    leap = np.minimum(*(np.sign(surprise) * (each - _before(each)) for each in (surprise, reading)))
    leapt = (leap > 3.5 + scale) & (np.abs(surprise) > 2.5 + 2 * scale) & ~may_be_a_shower
    since = np.where(far | leapt, 0, -1)
    for hours in (8, 4):
        station, models = (
            np.ptp([_before(each, lag) for lag in range(hours + 1)], axis=0) for each in (reading, evidence.expected)
        )
        still = like_a_room & (station < 1.2) & (models > 2.5 + 3 * station) & (np.abs(surprise) > 1.5 + 2 * scale)
        since = np.where(still, np.maximum(since, hours), since)

    last = -1
    for noticed in np.flatnonzero(since >= 0).tolist():
        if noticed > last:
            first = max(noticed - int(since[noticed]), last + 1)
            last = _end_of(evidence, noticed, far, like_a_room)
            yield Doubt("indoors" if like_a_room[noticed] else "implausible", first, noticed, last)


def _dips(evidence: _Evidence) -> Iterator[Doubt]:
    """A sudden fall in cool air would pass for a frost. It may be a cold pool, so only its first hour is doubted."""
    reading, surprise = evidence.reading, evidence.surprise
    fall = np.minimum(*(_before(each) - each for each in (surprise, reading)))
    between_hours = np.minimum(reading, _before(reading)) - evidence.lowest
    sudden = ((fall > _SUDDEN_FALL) & (-surprise > 2 + evidence.scale / 2)) | (between_hours > _SUDDEN_FALL)
    for hour in np.flatnonzero(sudden & (evidence.lowest <= _COOLEST_SHOWER)).tolist():
        yield Doubt("implausible", hour, hour, hour)


def _end_of(evidence: _Evidence, noticed: int, far: Mask, like_a_room: Mask) -> int:
    """The doubt lasts while the reading stays well off, or keeps a room's level that the models only pass through."""
    reading, surprise, scale = evidence.reading, evidence.surprise, evidence.scale
    latest, agreed = noticed, 0
    end = min(noticed + 24 * LONGEST_DAYS, len(reading))
    for hour in range(noticed + 1, end):
        if np.isnan(reading[hour]) and hour - latest <= _LONGEST_GAP:
            continue
        agreed = agreed + 1 if abs(surprise[hour]) < 2 * scale[hour] else 0
        stays = like_a_room[hour] and abs(reading[hour] - reading[latest]) < 1 and agreed < 8
        well_off = abs(surprise[hour]) > 2.5 + 2 * scale[hour] and surprise[hour] * surprise[latest] > 0
        if not (far[hour] or stays or well_off):
            return hour - 1
        latest = hour
    return end - 1
