"""A simulated weather model's output, cut into runs as Open-Meteo serves them."""

from collections.abc import Mapping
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
    previous_days: bool = False
    """In place of runs, each hour has two values that were forecast a day and two days before it."""
    null_at_start: bool = False
    """Whether sums and means are missing at a run's hour 0, as in Open-Meteo's archive."""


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


def model_output(weather: Weather, temperature: Floats) -> dict[str, Floats]:
    """Model variables, by their stored names, with a row for each version of `weather`."""
    values = sensors(weather, temperature)
    return {
        "temperature_2m": temperature,
        "relative_humidity_2m": values["humidity"],
        "surface_pressure": np.broadcast_to(weather.pressure, temperature.shape),
        "wind_speed_10m": values["wind_speed"],
        "wind_direction_10m": values["wind_direction"],
        "shortwave_radiation": values["solar_radiation"],
        "precipitation": values["rain"],
        "cloud_cover": 100 * weather.cloud,
    }


def cut_into_runs(
    times: Stamps,
    output: Mapping[str, Floats],
    region: Floats,
    plan: Schedule,
    model: str = MODEL,
    two_days_ahead: Mapping[str, Floats] | None = None,
) -> ModelRows:
    """Successive runs take the versions of `output` in turn, and move towards `two_days_ahead` with their lead.

    `region` is the temperature that a perfect model would give.
    """
    every = plan.every or 3
    if plan.previous_days:
        hours, leads = np.repeat(np.arange(len(times)), 2), np.tile([48, 24], len(times))
        leads += hours % every
        starts = hours - leads
        available_at = times[hours] - (leads // 24 * 24 - 8) * ONE_HOUR
    else:
        served = np.arange(0 if plan.keeps_past else plan.delay_minutes // 60 + 1, plan.horizon + 1)
        first_hours = np.arange(plan.first, len(times), every)
        starts, leads = np.meshgrid(first_hours, served if plan.every else np.arange(every))
        inside = starts + leads < len(times)
        order = np.lexsort((starts[inside], (starts + leads)[inside]))
        starts, leads = starts[inside][order], leads[inside][order]
        hours = starts + leads
        available_at = times[starts] + np.timedelta64(plan.delay_minutes, "m")
    no_time = np.full(len(hours), np.datetime64("NaT", "s"))

    temperature = output["temperature_2m"]
    version = starts // every % len(temperature) if plan.every else np.zeros_like(starts)
    columns = {name: column[version, hours] for name, column in output.items()}
    for name, later in (two_days_ahead or {}).items():
        if name != "wind_direction_10m":
            columns[name] += np.minimum(leads / 48, 1) * (later[version, hours] - columns[name])
    columns["temperature_2m"] += plan.analysis * (region - temperature)[version, starts] * np.exp(-leads / 5)
    for name in columns.keys() & ({"shortwave_radiation", "precipitation"} if plan.null_at_start else set()):
        columns[name][leads == 0] = np.nan
    return ModelRows(
        model,
        times[starts] if plan.every and not plan.previous_days else no_time,
        available_at if plan.every else no_time,
        Series(times[hours], {name: column.round(1) for name, column in columns.items()}),
    )
