"""Rain per reading, from a running total that resets at any time and now and then jumps."""

import numpy as np

from microcast.core.series import Floats, Integers, Mask, Series

LONGEST_GAP_SECONDS = 3 * 3600
"""Rain over a longer silence cannot be placed in an hour."""


def _most_possible(seconds: Integers) -> Floats:
    """The most mm that can fall since the reading before: 34 in five minutes, 105 in an hour."""
    return np.asarray(5 + 100 * np.sqrt(np.diff(seconds, prepend=seconds[:1]) / 3600))


def _rises(seconds: Integers, totals: Floats) -> Floats:
    """Each total's rise over the highest recent total not above it, so that recovering from a glitch is no rain."""
    rises = np.full(len(totals), np.nan)
    for back in range(1, 7):
        rise = totals[back:] - totals[:-back]
        usable = (rise >= 0) & (seconds[back:] - seconds[:-back] <= LONGEST_GAP_SECONDS)
        rises[back:] = np.fmin(rises[back:], np.where(usable, rise, np.nan))
    return rises


def counter_jumps(seconds: Integers, totals: Floats) -> Mask:
    return _rises(seconds, totals) > _most_possible(seconds)


def _from_counter(seconds: Integers, totals: Floats) -> Floats:
    amounts, most = _rises(seconds, totals), _most_possible(seconds)
    amounts[amounts > most] = np.nan
    # After a reset the total is what has fallen since, unless it is too large to be that.
    reset = (
        np.flatnonzero(np.isnan(amounts[1:]) & (np.diff(totals) < 0) & (np.diff(seconds) <= LONGEST_GAP_SECONDS)) + 1
    )
    amounts[reset] = np.where(totals[reset] <= np.minimum(totals[reset - 1] / 2, most[reset] / 4), totals[reset], 0)
    # A rise that the next reading takes back was a glitch; from zero, a small one is a shower before the daily reset.
    # Only a reading of the same hour may say so, since an hour's sum must not rest on anything later.
    hour = _hour(seconds)
    taken_back = (totals[2:] == totals[:-2]) & (hour[2:] == hour[1:-1]) & ((totals[:-2] > 0) | (amounts[1:-1] >= 5))
    amounts[1:-1][taken_back & (amounts[1:-1] > 0)] = 0
    return amounts


def _hour(seconds: Integers) -> Integers:
    return (seconds - 1) // 3600


def with_rain_amounts(readings: Series) -> Series:
    """Fill `rain` from `rain_counter` in hours without amounts; in the others it would count the same rain twice."""
    seconds, rain = readings.time.astype("int64"), readings["rain"].copy()
    counted = np.flatnonzero(~np.isnan(readings["rain_counter"]))
    amounts = _from_counter(seconds[counted], readings["rain_counter"][counted])
    needed = ~np.isin(_hour(seconds[counted]), _hour(seconds[~np.isnan(rain)]))
    rain[counted[needed]] = amounts[needed]
    return Series(readings.time, {**readings.values, "rain": rain})
