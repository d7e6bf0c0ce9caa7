"""Comparing a file with what is stored: a wrong unit, a wrong zone or another thermometer shows only there."""

from datetime import tzinfo

import numpy as np

from microcast.core.clock_shift import COMPARED_HOURS, find_shift
from microcast.core.errors import MicrocastError
from microcast.core.readings.quality import POSSIBLE, clock_was_reset
from microcast.core.series import Floats, Series, from_stamp, hour_numbers, hour_stamps, on_hourly_grid
from microcast.core.units import from_metric_factors, to_metric
from microcast.ingest.files.column_units import is_fahrenheit, which_unit
from microcast.ingest.files.options import AmbiguousError, ImportOptions, offset_name
from microcast.ingest.files.plausibility import percentile
from microcast.ingest.files.reader import Parsed
from microcast.store.database import Connection
from microcast.store.model_rows import load_model_rows
from microcast.store.readings import load_hourly

FEWEST_HOURS = 6
MOST_WINDOWS = 24
# No garden differs from the weather model by this many °C for most of a file.
_FAR_FROM_MODEL = 10.0
# Two records of one thermometer, made at different minutes or averaged differently, agree better than this.
_FAR_FROM_ITSELF = 0.7
_NEAR_SECONDS = 35 * 60
_AS_IS = "If the file is right as it is, add --as-is."


def crosscheck(db: Connection, parsed: Parsed, options: ImportOptions, model: str) -> None:
    ours = on_the_hour(parsed.readings)
    if len(ours) < FEWEST_HOURS or options.as_is:
        return
    start, end = from_stamp(ours.time[0]), from_stamp(ours.time[-1])
    rows = load_model_rows(db, model, start, end, variables=["temperature_2m"])
    theirs = on_hourly_grid(rows.valid, ours.time[0], len(ours))["temperature_2m"]
    if parsed.unit and ("temperature" not in options.units or parsed.unit_is_written):
        check_unit(parsed.unit, ours["temperature"], theirs, written=parsed.unit_is_written)
    if options.zone is None or parsed.zone is None:
        check_zone(parsed.zone, ours, theirs)
    stored = on_hourly_grid(load_hourly(db, start, end), ours.time[0], len(ours))["observed"]
    _check_same_thermometer(ours["temperature"], stored)


def on_the_hour(readings: Series) -> Series:
    """The temperature at each whole hour from the first reading to the last."""
    lowest, highest = POSSIBLE["temperature"]
    temperature = readings["temperature"]
    # The upper limit admits °F that were taken for °C.
    usable = (temperature >= lowest) & (temperature <= 2 * highest) & ~clock_was_reset(readings.time)
    seconds, temperature = readings.time[usable].astype("int64"), temperature[usable]
    if not len(seconds):
        return Series()
    if (np.diff(seconds) < 0).any():
        order = np.argsort(seconds, kind="stable")
        seconds, temperature = seconds[order], temperature[order]
    first, last = hour_numbers(seconds[[0, -1]].astype("datetime64[s]"))
    hours = np.arange(first, last + 1)
    after = np.searchsorted(seconds, hours * 3600).clip(max=len(seconds) - 1)
    before = (after - 1).clip(0)
    near = np.minimum(np.abs(seconds[after] - hours * 3600), np.abs(seconds[before] - hours * 3600)) <= _NEAR_SECONDS
    rows = np.union1d(before, after)
    values = np.interp(hours * 3600, seconds[rows], temperature[rows])
    return Series(hour_stamps(hours), {"temperature": np.where(near, values, np.nan)})


def _typical_gap(ours: Floats, theirs: Floats) -> float:
    gaps = np.abs(ours - theirs)
    return percentile(gaps, 50) if np.count_nonzero(~np.isnan(gaps)) >= FEWEST_HOURS else np.nan


def check_unit(unit: str, ours: Floats, model: Floats, *, written: bool) -> None:
    if not (gap := _typical_gap(ours, model)) > _FAR_FROM_MODEL:
        return
    scale, offset = from_metric_factors("temperature", unit)
    other = "°C" if is_fahrenheit(unit) else "°F"
    if not _typical_gap(to_metric("temperature", other, ours * scale + offset), model) < gap / 2:
        return
    cause = f"Read as {unit}, its temperatures lie {gap:.0f} °C from the weather model's. As {other} they fit."
    if written:
        raise MicrocastError(cause, f"Correct the unit in the file. {_AS_IS}")
    senses = ("fits the weather model", "only if you are sure")
    raise which_unit(cause, *senses[:: 1 if other == "°C" else -1])


def check_zone(zone: tzinfo | None, ours: Series, model: Floats) -> None:
    """`zone` is None where each row has its own offset from UTC."""
    both = np.flatnonzero(~np.isnan(ours["temperature"] + model))
    if not len(both):
        return
    count = min(MOST_WINDOWS, max(1, round(len(both) / COMPARED_HOURS)))
    starts = both[np.arange(count) * len(both) // count]
    windows = [slice(start, start + COMPARED_HOURS) for start in starts]
    found = [(find_shift(ours["temperature"][window], model[window]), window.start) for window in windows]
    told = [(shift, start) for shift, start in found if shift is not None]
    # A shaded spot lags the weather model by an hour, so one hour is a fault only if a wrong zone would cause it.
    wrong = [
        (shift, start)
        for shift, start in told
        if abs(shift) > 1 or (shift and _explains(zone, ours.time[start], shift))
    ]
    if 2 * len(wrong) <= len(told) or (len(both) < COMPARED_HOURS / 2 and abs(wrong[0][0]) < 3):
        return
    shift, start = sorted(wrong)[len(wrong) // 2]
    cause = f"It warms and cools about {abs(shift)} h {'later' if shift > 0 else 'earlier'} than the weather model."
    if zone is None:
        raise MicrocastError(cause, f"Check the station's clock, and the zone that the file gives. {_AS_IS}")
    now, winter = _offsets(zone, ours.time[start])
    senses = {0: "the station's clock is on UTC", winter: "its clock stays on winter time"}
    likely = [offset for offset in senses if offset != now and abs(offset - now - 3600 * shift) <= 3600]
    choices = {offset_name(offset): f"only if {senses[offset]}" for offset in likely}
    guess = (now + 3600 * shift + 11 * 3600) % 86400 - 11 * 3600
    choices = choices or {offset_name(guess): "or whichever zone the station's clock is set to"}
    raise AmbiguousError(cause, "--timezone", choices | {str(zone): "the times are right as they are"})


def _offsets(zone: tzinfo, time: np.datetime64) -> tuple[int, int]:
    """The seconds by which the zone is ahead of UTC at a time, with and without summer time."""
    local = from_stamp(time).astimezone(zone)
    now, summer = (int(each.total_seconds()) if each else 0 for each in (local.utcoffset(), local.dst()))
    return now, now - summer


def _explains(zone: tzinfo | None, time: np.datetime64, shift: int) -> bool:
    """Whether a clock on UTC or on winter time would give this shift."""
    if zone is None:
        return False
    now, winter = _offsets(zone, time)
    return now + 3600 * shift in (0, winter)


def _check_same_thermometer(ours: Floats, stored: Floats) -> None:
    if (gap := _typical_gap(ours, stored)) > _FAR_FROM_ITSELF:
        raise MicrocastError(
            f"Its temperatures differ by {gap:.1f} °C from those stored for the same hours, so one of the two has "
            "another thermometer, unit or time zone.",
            "If an earlier import was wrong, take it back with --undo. To mix the two all the same, add --as-is.",
        )
