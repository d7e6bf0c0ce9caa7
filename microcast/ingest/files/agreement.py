"""Whether the values of a table fit their names and each other. If they do not, the header was not understood."""

from collections.abc import Mapping

import numpy as np

from microcast.core.readings.quality import POSSIBLE
from microcast.core.series import Floats
from microcast.ingest.files.alignment import MisalignedError
from microcast.ingest.files.plausibility import dew_point_miss, percentile, pressure_range

# Loggers round, and some average first, but none is this many °C off.
_DEW_POINT_TOLERANCE = 3.0
_DEW_POINT_PROOF = 0.8


def is_dead(values: Floats) -> bool:
    """A sensor that is absent logs one code throughout, which says nothing about the header."""
    return bool(np.nanmin(values) == np.nanmax(values) and np.count_nonzero(~np.isnan(values)) > 2)


def fits_name(variable: str, metric: Floats) -> bool:
    """Glitches are left to quality control. This asks whether the column as a whole is that variable."""
    lowest, highest = POSSIBLE[variable]
    possible = np.count_nonzero((metric >= lowest) & (metric <= highest))
    if variable == "humidity" and np.nanmax(metric) <= 1:
        return False
    if possible >= np.count_nonzero(~np.isnan(metric)) / 2:
        return True
    # A sensor may be lost for most of a file, and the console then repeats one code.
    distinct = np.unique(metric[~np.isnan(metric)])
    return bool(possible and np.mean((distinct >= lowest) & (distinct <= highest)) >= 1 / 3)


def suits_elevation(pressure: Floats, elevation: float) -> bool:
    lowest, highest = pressure_range(elevation)
    least, most = POSSIBLE["pressure"]
    return lowest < percentile(pressure[(pressure >= least) & (pressure <= most)], 50) < highest


def confirming_dew_point(temperature: Floats, humidity: Floats, dew_points: Mapping[int, Floats]) -> int | None:
    """The column of a dew point that follows from the temperature and the humidity. Raises if all contradict them."""
    live = {place: dew for place, dew in dew_points.items() if not np.isnan(dew).all() and not is_dead(dew)}
    above = {place: percentile(dew - temperature, 50) for place, dew in live.items()}
    misses = {place: dew_point_miss(temperature, humidity, dew) for place, dew in live.items()}
    if live and all(excess > 1 for excess in above.values()):
        raise MisalignedError("the dew point would lie above the temperature")
    if live and all(miss > _DEW_POINT_TOLERANCE for miss in misses.values()):
        raise MisalignedError("the dew point does not follow from the temperature and the humidity")
    return next((place for place, miss in misses.items() if miss < _DEW_POINT_PROOF), None)
