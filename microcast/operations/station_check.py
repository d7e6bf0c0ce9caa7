"""Proof that a station can be read, for `init` and `doctor`."""

from datetime import datetime

import numpy as np

from microcast.core.errors import ServiceError
from microcast.core.readings.quality import in_future
from microcast.core.series import from_stamp
from microcast.core.staleness import station_is_silent
from microcast.core.times import iso
from microcast.ingest.stations.station import Station
from microcast.presentation.formatting import Units, ago


def live_reading(station: Station, now: datetime, silent_hours: int) -> str:
    """Such as `8.1 °C (46.6 °F), 4 min ago`. A station with no current temperature is an error."""
    readings = station.latest(now)
    readings = readings.take(np.isfinite(readings["temperature"]))
    label = station.source.label
    offline = "Check the sensor's batteries, the station's connection, and [station] device and sensor."
    if not len(readings):
        raise ServiceError(f"{label} has no recent outdoor temperature from this station.", offline)
    time, celsius = from_stamp(readings.time[-1]), float(readings["temperature"][-1])
    if in_future(readings.time, now)[-1]:
        raise ServiceError(
            f"{label} has a reading dated {iso(time)}, and this computer's clock says {iso(now)}.",
            "If the second is the right time in UTC, correct the station's clock; if not, this computer's.",
        )
    reading = f"{Units('metric').temperature(celsius)} ({Units('imperial').temperature(celsius)}), {ago(now - time)}"
    if station_is_silent(time, now, silent_hours):
        raise ServiceError(f"The newest reading at {label} is old: {reading}.", offline)
    return reading
