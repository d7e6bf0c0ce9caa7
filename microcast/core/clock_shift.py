"""Finding a wrong clock or time zone, from when the station warms and cools compared with the weather model."""

import numpy as np

from microcast.core.series import Floats

COMPARED_HOURS = 14 * 24
FEWEST_HOURS = 48
SHIFTS = np.arange(-14, 15)
STEP_HOURS = 3


def find_shift(station: Floats, model: Floats) -> int | None:
    """The hours by which the station's times are late: 0 if no shift stands out, None if there is too little to tell.

    Both hold the temperatures of the same consecutive hours. Their changes are compared, since a garden may be
    degrees warmer or colder than the model throughout.
    """
    ours, theirs = (series[STEP_HOURS:] - series[:-STEP_HOURS] for series in (station, model))
    hours = np.count_nonzero(np.isfinite(ours + theirs))
    if hours < FEWEST_HOURS:
        return None
    padded = np.pad(theirs, SHIFTS.max(), constant_values=np.nan)
    fit = {int(shift): _correlation(ours, np.roll(padded, shift)[SHIFTS.max() : -SHIFTS.max()]) for shift in SHIFTS}
    best = max(fit, key=lambda shift: np.nan_to_num(fit[shift], nan=-1))
    if not (fit[best] > 0.5 and np.isfinite(fit[0])):
        return None
    # A shaded or sheltered spot does lag by an hour, and a few days can mislead: both need a clearer gain.
    clear = 0.3 if hours < COMPARED_HOURS / 2 else 0.6 if abs(best) == 1 else 0.7
    return best if 1 - fit[best] < clear * (1 - fit[0]) else 0


def _correlation(ours: Floats, theirs: Floats) -> float:
    both = np.isfinite(ours + theirs)
    if both.sum() < 2 or not (np.ptp(ours[both]) and np.ptp(theirs[both])):
        return np.nan
    return float(np.corrcoef(ours[both], theirs[both])[0, 1])
