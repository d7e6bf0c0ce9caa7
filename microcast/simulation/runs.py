"""A simulated weather model's output, cut into runs as Open-Meteo serves them."""

from dataclasses import dataclass

import numpy as np

from microcast.core.series import ONE_HOUR, Floats, ModelRows, Series, Stamps
from microcast.simulation.ground import humidity
from microcast.simulation.weather import Weather

MODEL = "icon_d2"


@dataclass(frozen=True)
class Schedule:
    every: int = 3
    """Hours between runs; 0 for a stitched series."""
    first: int = 0
    """The position of the first run's hour."""
    delay_minutes: int = 85
    horizon: int = 48
    keeps_past: bool = True
    """Whether a run includes the hours before it became available."""
    analysis: float = 0.0
    """The share of its error in the region's temperature that a run sheds at its start."""


def sensors(weather: Weather, temperature: Floats) -> dict[str, Floats]:
    """Station variables, by their stored names."""
    return {
        "temperature": temperature,
        "humidity": humidity(weather, temperature),
        "pressure": weather.pressure,
        "wind_speed": weather.wind,
        "wind_direction": np.degrees(np.arctan2(weather.east, weather.north)) % 360,
        "solar_radiation": 500 * (weather.sunshine + np.roll(weather.sunshine, 1, axis=-1)),
        "rain": weather.rain,
    }


def cut_into_runs(times: Stamps, weather: Weather, temperature: Floats, region: Floats, plan: Schedule) -> ModelRows:
    """Successive runs take the versions of `weather` in turn. `region` is what a perfect model would say."""
    values = sensors(weather, temperature)
    versions = {
        "temperature_2m": temperature,
        "relative_humidity_2m": values["humidity"],
        "surface_pressure": np.broadcast_to(weather.pressure, temperature.shape),
        "wind_speed_10m": values["wind_speed"],
        "wind_direction_10m": values["wind_direction"],
        "shortwave_radiation": values["solar_radiation"],
        "precipitation": values["rain"],
        "cloud_cover": 100 * weather.cloud,
    }
    every = plan.every or 3
    served = np.arange(0 if plan.keeps_past else plan.delay_minutes // 60 + 1, plan.horizon + 1)
    starts, leads = np.meshgrid(np.arange(plan.first, len(times), every), served if plan.every else np.arange(every))
    inside = starts + leads < len(times)
    order = np.lexsort((starts[inside], (starts + leads)[inside]))
    starts, leads = starts[inside][order], leads[inside][order]

    version = starts // every % len(temperature) if plan.every else np.zeros_like(starts)
    columns = {name: column[version, starts + leads] for name, column in versions.items()}
    columns["temperature_2m"] += plan.analysis * (region - temperature)[version, starts] * np.exp(-leads / 5)
    run_time = times[starts] if plan.every else np.full(len(starts), np.datetime64("NaT", "s"))
    return ModelRows(
        MODEL,
        run_time,
        run_time + np.timedelta64(plan.delay_minutes, "m"),
        Series(times[starts] + leads * ONE_HOUR, {name: column.round(1) for name, column in columns.items()}),
    )
