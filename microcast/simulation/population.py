"""Random stations of every kind, each with its weather model: what the shipped prior learns from."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from microcast.core.series import ONE_HOUR, Floats, Series
from microcast.forecasting.features.inputs import History
from microcast.simulation.ground import draw_garden, draw_ground
from microcast.simulation.noise import drift, lagged, log_uniform
from microcast.simulation.runs import Schedule, cut_into_runs, sensors
from microcast.simulation.weather import Weather, as_modelled, draw_weather

SPIN_UP_HOURS = 72


def draw_station(random: Generator, days: int) -> History:
    latitude = random.uniform(25, 63) * random.choice([1, -1], p=[0.9, 0.1])
    longitude = random.uniform(-180, 180)
    start = np.datetime64("2024-01-01T00:00:00") + random.integers(8760) * ONE_HOUR
    times = start + np.arange(SPIN_UP_HOURS + 24 * days) * ONE_HOUR

    weather = draw_weather(random, times, latitude, longitude)
    ground = draw_ground(random)
    oddness = float(np.exp(random.normal(-0.35, 0.55))) * (random.random() > 0.04)
    # The garden changes as leaves, soil and snow do: it wanders between two grounds.
    garden = draw_garden(random, ground, oddness)
    change = draw_garden(random, garden, random.uniform(0.05, 0.45) * max(oddness, 0.7) * (oddness > 0))
    usual = garden.temperature(weather)
    wander = drift(random, len(times), log_uniform(random, 40, 600), smooth=6)
    temperature = usual + wander * (change.temperature(weather) - usual)
    temperature += (
        _daily_habits(random, weather, oddness) + _quirks(random, weather, oddness) + _local_noise(random, weather)
    )

    modelled = as_modelled(random, weather, 5, doubt=float(np.exp(random.normal(0.05, 0.3))))
    expected = ground.temperature(modelled)
    # A model's own jitter is visible in its output, and the station does not follow it.
    expected += log_uniform(random, 0.03, 0.5) * drift(random, expected.shape, random.uniform(0.5, 3), gusty=True)
    if random.random() < 0.25:  # Both sides are hourly means.
        expected, temperature = ((series + np.roll(series, 1, axis=-1)) / 2 for series in (expected, temperature))
    region = ground.temperature(weather)
    if random.random() < 0.05:  # The model cannot be beaten here, which the prior must learn to see.
        region = expected[0]
        expected = np.broadcast_to(region, expected.shape)
        temperature = region + log_uniform(random, 0.1, 1.2) * random.standard_normal(len(times))
    rows = cut_into_runs(times, modelled, expected, region, _draw_schedule(random))
    kept = {name: column for name, column in rows.valid.values.items() if _is_served(random, name)}
    rows = replace(rows, valid=Series(rows.valid.time, kept))

    station = _measured(random, weather, temperature)
    hourly = Series(times, station).take(slice(SPIN_UP_HOURS, None))
    return History(hourly, rows.take(rows.valid.time >= hourly.time[0] - 24 * ONE_HOUR), latitude, longitude)


def _daily_habits(random: Generator, weather: Weather, oddness: float) -> Floats:
    """Whatever else repeats each day, such as shade and slope winds. Most of it needs a clear sky."""
    waves = np.arange(1, 5)[:, None]
    sizes = oddness * random.uniform(0.1, 0.6) * random.normal(size=(4, 1)) / waves
    habit = (sizes * np.cos(waves * weather.hour_angle + random.uniform(0, 2 * np.pi, (4, 1)))).sum(axis=0)
    return np.asarray(habit * (1.3 - random.uniform(0.3, 1.2) * lagged(weather.cloud, 3)))


def _quirks(random: Generator, weather: Weather, oddness: float) -> Floats:
    """A random function of the weather, so that the prior cannot rely on the few effects that `Ground` knows."""
    breeze = weather.wind + 1.5
    causes = [
        *(2.5 * weather.sun, np.sin(weather.hour_angle), 3 * weather.sunshine, 2 * weather.cloud - 1),
        *(2 * weather.east / breeze, 2 * weather.north / breeze, 1.5 * np.log(breeze), 2 * weather.dryness),
        (weather.air - lagged(weather.air, 200)) / 3,
    ]
    centred = np.array([cause - cause.mean() for cause in causes])
    mixtures = random.normal(size=(6, len(causes))) * (random.random((6, len(causes))) < 0.35)
    quirk = random.normal(size=6) @ np.tanh(mixtures @ centred + random.normal(size=(6, 1)))
    return oddness * log_uniform(random, 0.05, 0.4) * lagged(quirk - quirk.mean(), random.uniform(0.5, 4))


def _local_noise(random: Generator, weather: Weather) -> Floats:
    """What no model knows. It is largest in sunshine and on still, clear nights."""
    hours = len(weather.air)
    still_night = (weather.sun < 0) * (1 - weather.cloud) / (1 + (weather.wind / 2) ** 2)
    unrest = 0.6 + random.uniform(0, 1.2) * weather.sunshine + random.uniform(0, 1.5) * lagged(still_night, 2)
    unrest *= np.exp(0.25 * drift(random, hours, 48))
    slow = log_uniform(random, 0.25, 0.9) * drift(
        random, hours, random.uniform(2, 7), smooth=random.uniform(0, 1), gusty=True
    )
    # Some errors return at the same time on the following days, as fog and valley winds do.
    spells = drift(random, (2, hours), random.uniform(20, 70), smooth=4)
    recurring = spells[0] * np.cos(weather.hour_angle) + spells[1] * np.sin(weather.hour_angle)
    quick = log_uniform(random, 0.04, 0.3) * random.standard_t(5, hours)
    return np.asarray(unrest * (slow + quick) + log_uniform(random, 0.05, 0.4) * recurring)


def _draw_schedule(random: Generator) -> Schedule:
    every = int(random.choice([0, 1, 3, 6, 12, 24], p=[0.25, 0.03, 0.45, 0.09, 0.03, 0.15]))
    return Schedule(
        every,
        first=int(random.integers(max(every, 1))),
        delay_minutes=int(random.integers(50, 230)),
        horizon=every + 22,
        keeps_past=bool(random.random() < 0.6),
        analysis=random.uniform(0, 0.6),
    )


def _is_served(random: Generator, name: str) -> bool:
    return name == "temperature_2m" or random.random() < 0.72


def _measured(random: Generator, weather: Weather, temperature: Floats) -> dict[str, Floats]:
    """With each sensor's own errors, some sensors absent, and gaps."""
    hours = len(temperature)
    step = random.choice([0.01, 0.1, 5 / 9, 1], p=[0.2, 0.55, 0.2, 0.05])
    values = sensors(weather, temperature)
    values["humidity"] = (
        values["humidity"] + random.normal(0, 5) + random.uniform(4, 9) * drift(random, hours, 6)
    ).clip(5, 100)
    values["wind_speed"] = weather.wind * log_uniform(random, 0.2, 1.5) * np.exp(0.3 * drift(random, hours, 1))
    values["solar_radiation"] *= random.uniform(0.7, 1.15) * np.exp(0.15 * drift(random, hours, 1))
    values["wind_direction"] += random.normal(0, 30) + 40 * drift(random, hours, 1)
    values["pressure"] = weather.pressure + random.uniform(0.1, 0.6) * drift(random, hours, 8)
    values = {name: column for name, column in values.items() if random.random() < 0.65}
    values["temperature"] = values["observed"] = (temperature / step).round() * step

    silent = random.random(hours) < random.choice([0, 0.01, 0.1], p=[0.6, 0.35, 0.05])
    for start in random.integers(hours, size=random.poisson(hours / 1000)):
        silent[start : start + int(log_uniform(random, 2, 120))] = True
    return {name: np.where(silent, np.nan, column) for name, column in values.items()}
