"""The demo's station: a garden on a valley floor, with a cold pool at night and a wall in the afternoon sun."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from microcast.core.series import ONE_HOUR, ModelRows, Series, to_stamp
from microcast.core.times import DAY, floor_hour
from microcast.simulation.ground import Ground
from microcast.simulation.noise import drift
from microcast.simulation.runs import Schedule, cut_into_runs, sensors
from microcast.simulation.weather import as_modelled, draw_weather

SITE = {
    "name": "Simulated valley",
    "latitude": 46.6,
    "longitude": 14.3,
    "elevation": 450,
    "timezone": "Europe/Vienna",
    "simulated": True,
}
MODELLED = Ground()
VALLEY = replace(MODELLED, cold_pool=6.5, pooling=3.5, offset=-0.3, sunny_wall=4.0, wall_faces=0.5, exposure=0.6)


def simulate_valley(
    start: datetime, hours: int, *, seed: int = 0, minutes: int = 10, garden: Ground = VALLEY
) -> tuple[Series, ModelRows]:
    """Readings every `minutes` from `start` for `hours` hours, and the model's runs that arrived by the end."""
    random = np.random.default_rng(seed)
    first, end = to_stamp(floor_hour(start - DAY)), to_stamp(start) + hours * ONE_HOUR
    times = first + np.arange(hours + 24 + 50) * ONE_HOUR
    weather = draw_weather(random, times, 46.6, 14.3)

    modelled = as_modelled(random, weather, 5, doubt=0.7)
    plan = Schedule(first=-start.utctimetuple().tm_hour % 3)
    rows = cut_into_runs(times, modelled, MODELLED.temperature(modelled), MODELLED.temperature(weather), plan)

    hourly = sensors(weather, garden.temperature(weather) + 0.3 * drift(random, len(times), 3))
    hourly["wind_direction"] = np.unwrap(hourly["wind_direction"], period=360)
    logged = np.arange(to_stamp(start), end + np.timedelta64(1, "s"), np.timedelta64(minutes, "m"))
    clock = (logged - first) / ONE_HOUR
    values = {name: np.interp(clock, np.arange(len(times)), column) for name, column in hourly.items()}
    values["temperature"] += 0.08 * drift(random, len(logged), 3)
    values["wind_speed"] *= 0.6 * np.exp(0.2 * drift(random, len(logged), 2))
    values["wind_gust"] = 1.7 * values["wind_speed"]
    values["wind_direction"] %= 360
    values["rain"] *= minutes / 60
    digits = {"rain": 2, "humidity": 0, "wind_direction": 0, "solar_radiation": 0}
    readings = Series(logged, {name: column.round(digits.get(name, 1)) for name, column in values.items()})
    return readings, rows.take(rows.available_at <= end)
