"""From a console's wall clock to UTC, through both changes of the clocks."""

from datetime import tzinfo
from typing import Literal

import numpy as np
import polars as pl

from microcast.core.series import ONE_HOUR, Integers, Mask, Stamps
from microcast.ingest.files.options import AmbiguousError, offset_name

_DAY = 24 * ONE_HOUR


def newest_first(time: Stamps) -> bool:
    steps = np.diff(time)
    return bool((steps < np.timedelta64(0, "s")).sum() > (steps > np.timedelta64(0, "s")).sum())


def to_utc(local: Stamps, zone: tzinfo, *, certain: bool) -> Stamps:
    """For times in the order in which they were logged. A time that the zone does not have gives NaT.

    Such times show that the clock did not follow the zone, which is an error unless the zone is `certain`.
    """
    if (fixed := zone.utcoffset(None)) is not None:
        return local - np.timedelta64(int(fixed.total_seconds()), "s")
    time = _localised(local, zone, "earliest")
    late = _localised(local, zone, "latest")
    repeated = np.flatnonzero(late > time)
    for night in np.unique(late[repeated].astype("datetime64[M]")):
        rows = repeated[late[repeated].astype("datetime64[M]") == night]
        rows = rows[_second_pass(local[rows])]
        time[rows] = late[rows]

    skipped = np.flatnonzero(np.isnat(time) & ~np.isnat(local))
    # A console that changes its clock a little late logs some times of the skipped hour, and none of them twice.
    time[skipped] = _localised(local[skipped] - _DAY, zone, "earliest") + _DAY
    if len(skipped) and (clashes := _clashes_with_next(time, local, skipped)).any():
        if not certain:
            example = local[skipped[clashes][0]].item()
            standard = offset_name(int((local - time)[skipped[clashes][0]].astype("int64")))
            raise AmbiguousError(
                f"It has readings at {example:%Y-%m-%d %H:%M}, a time that {zone} skipped for summer time.",
                "--timezone",
                {
                    "UTC": "the clock is on UTC",
                    standard: "the clock stays on winter time",
                    str(zone): "skip those readings",
                },
            )
        time[skipped[clashes]] = np.datetime64("NaT")
    return time


def _localised(local: Stamps, zone: tzinfo, which: Literal["earliest", "latest"]) -> Stamps:
    """Clocks change on a quarter of an hour, so one row of each quarter is enough to look up."""
    quarters = local.view("int64") // 900
    starts = np.flatnonzero(np.diff(quarters, prepend=quarters[:1] - 1))
    clock = pl.Series(local[starts].astype("datetime64[ms]"))
    placed = clock.dt.replace_time_zone(str(zone), ambiguous=which, non_existent="null")
    utc = placed.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy().astype("datetime64[s]")
    return np.asarray(local + np.repeat(utc - local[starts], np.diff(starts, append=len(local))))


def _second_pass(local: Stamps) -> Mask:
    """Which rows of a repeated hour came after the clock went back."""
    stepped_back = np.append(False, local[1:] < local[:-1])
    if stepped_back.any():
        return np.logical_or.accumulate(stepped_back)
    # Hourly logs, and those sorted by a spreadsheet, only show each time twice.
    return np.append(False, local[1:] == local[:-1])


def _clashes_with_next(time: Stamps, local: Stamps, skipped: Integers) -> Mask:
    """Whether the next row after the skipped hour is no later, so that the clock cannot have jumped."""
    others = np.delete(np.arange(len(local)), skipped)
    following = np.searchsorted(others, skipped)
    next_time = np.append(time[others], np.datetime64("NaT"))[following]
    return np.asarray((next_time <= time[skipped]) & (next_time >= time[skipped] - ONE_HOUR))
