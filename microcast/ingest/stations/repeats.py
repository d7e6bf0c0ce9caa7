"""Recognising a service that has lost the station, and hands out its last reading under ever newer times."""

from datetime import datetime

import numpy as np

from microcast.core.series import Mask, Series, to_stamp
from microcast.store.database import Connection
from microcast.store.readings import load_readings, readings_span

COMPARED = ("temperature", "humidity", "pressure", "wind_speed", "wind_gust", "wind_direction", "solar_radiation")
FEWEST_VARIABLES = 3
"""In fog, temperature and humidity alone do stand still for hours."""
LONGEST_IN_WIND_OR_SUN = np.timedelta64(60, "m")
LONGEST_IN_CALM_DARKNESS = np.timedelta64(180, "m")


def last_stored(db: Connection, time: datetime) -> Series:
    """The last hours of readings up to `time`. Repeats are not stored, so these may lie any way back."""
    hours = 2 * LONGEST_IN_CALM_DARKNESS.item()
    recent = load_readings(db, time - hours, time)
    if np.isfinite(recent["temperature"][recent.time >= to_stamp(time - hours / 4)]).any():
        return recent
    end = min(span[1], time) if (span := readings_span(db)) else time
    return load_readings(db, end - hours, end)


def repeated(readings: Series, earlier: Series | None = None) -> Mask:
    """The readings in which every value has been the same for longer than real weather allows.

    `earlier` holds stored readings, among which such a run may have begun.
    """
    earlier = earlier or Series()
    parts = [earlier.take(earlier.time < readings.time[0]) if len(readings) else earlier, readings]
    times = np.concatenate([part.time for part in parts])
    rows = np.concatenate([np.column_stack([part[name] for name in COMPARED]) for part in parts])
    judged = np.flatnonzero(np.isfinite(rows[:, 0]))
    times, rows = times[judged], rows[judged]
    begins = np.ones(len(rows), bool)
    # The store keeps fewer digits than a conversion from °F gives.
    begins[1:] = ~np.isclose(rows[1:], rows[:-1], rtol=1e-6, atol=0, equal_nan=True).all(axis=1)
    first = np.maximum.accumulate(np.where(begins, np.arange(len(rows)), 0))
    lively = (rows[:, COMPARED.index("wind_speed")] > 0) | (rows[:, COMPARED.index("solar_radiation")] > 0)
    too_long = times - times[first] > np.where(lively, LONGEST_IN_WIND_OR_SUN, LONGEST_IN_CALM_DARKNESS)
    found = np.zeros(sum(map(len, parts)), bool)
    found[judged] = too_long & (np.isfinite(rows).sum(axis=1) >= FEWEST_VARIABLES)
    return found[len(parts[0]) :]
