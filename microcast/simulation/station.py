"""What a random station measures of the region's weather."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from microcast.core.series import Floats
from microcast.simulation.ground import Ground, draw_garden
from microcast.simulation.noise import drift, lagged, log_uniform
from microcast.simulation.runs import sensors
from microcast.simulation.weather import Weather


def garden_temperature(random: Generator, weather: Weather, modelled: Ground, oddness: float) -> Floats:
    """The garden changes as leaves, soil and snow do: it wanders between two grounds."""
    garden = draw_garden(random, modelled, oddness)
    change = draw_garden(random, garden, random.uniform(0.05, 0.45) * max(oddness, 0.7) * (oddness > 0))
    usual = garden.temperature(weather)
    wander = drift(random, len(usual), log_uniform(random, 40, 600), smooth=6)
    return usual + wander * (change.temperature(weather) - usual) + _local_effects(random, weather, oddness)


def measure(random: Generator, weather: Weather, temperature: Floats, oddness: float) -> dict[str, Floats]:
    """The hourly table's columns, with each sensor's own errors, some sensors absent, and gaps."""
    hours = len(temperature)
    values = sensors(weather, temperature)
    values["humidity"] = _humidity(random, weather, temperature, oddness)
    values["wind_speed"] = _wind_speed(random, weather, oddness)
    values["solar_radiation"] *= random.uniform(0.7, 1.15) * np.exp(0.15 * drift(random, hours, 1))
    values["wind_direction"] += random.normal(0, 30) + 40 * drift(random, hours, 1)
    values["pressure"] = weather.pressure + random.uniform(0.1, 0.6) * drift(random, hours, 8)
    has_others = random.random() < 0.85
    values = {name: column for name, column in values.items() if random.random() < 0.8 * has_others}
    step = random.choice([0.01, 0.1, 5 / 9, 1], p=[0.2, 0.55, 0.2, 0.05])
    values["temperature"] = values["observed"] = (temperature / step).round() * step

    silent = random.random(hours) < random.choice([0, 0.01, 0.1], p=[0.6, 0.35, 0.05])
    for start in random.integers(hours, size=random.poisson(hours / 700)):
        silent[start : start + int(log_uniform(random, 2, 120))] = True
    return {name: np.where(silent, np.nan, column) for name, column in values.items()}


def _humidity(random: Generator, weather: Weather, temperature: Floats, oddness: float) -> Floats:
    """Plants and water change the dew point, and a cheap hygrometer is off by several per cent."""
    moisture = oddness * random.normal(0, 1.3) + random.uniform(0.9, 1.8) * _local_effects(random, weather, oddness)
    moisture += random.uniform(0.1, 0.7) * drift(random, len(temperature), log_uniform(random, 20, 300), smooth=4)
    # Where the air is mixed, part of a local warming is a different air mass that brings its own moisture.
    moisture += (
        random.uniform(0, 0.4) * (temperature - weather.air - np.mean(temperature - weather.air)) * random.random()
    )
    true = sensors(replace(weather, moisture=moisture), temperature)["humidity"]
    read = 70 + (true - 70) * np.exp(random.normal(0.03, 0.1)) + random.normal(0, 3)
    read += random.uniform(0.5, 2) * drift(random, len(true), 1)
    return np.asarray(read.clip(5, random.choice([100, 99, 96])).round())


def _wind_speed(random: Generator, weather: Weather, oddness: float) -> Floats:
    """A fraction of the open country's wind that depends on its direction, and that dies down on clear nights."""
    hours, fraction = len(weather.air), log_uniform(random, 0.2, 1.6)
    turns = np.arange(1, 4)[:, None]
    angles = turns * np.arctan2(weather.east, weather.north) + random.uniform(0, 2 * np.pi, (3, 1))
    shelter = np.exp(min(oddness, 1.5) * (0.25 * random.normal(size=(3, 1)) / turns * np.cos(angles)).sum(axis=0))
    still = lagged((weather.sun < 0.1) * (1 - 0.6 * weather.cloud) / (1 + (weather.wind / 4) ** 2), 1.5)
    wind = lagged(weather.wind * shelter * (1 - random.uniform(-0.2, 0.7) * still), random.uniform(0, 1.2))
    usual = wind.mean()
    wind = fraction * (usual + random.uniform(0.55, 1.05) * (wind - usual))
    unrest = 0.25 * _local_effects(random, weather, oddness) + log_uniform(random, 0.06, 0.28) * drift(
        random, hours, 0.9
    )
    root = np.sqrt(wind.clip(0) + 0.3) + unrest * np.sqrt(fraction) * ((wind + 1) / (wind.mean() + 1)) ** 0.25
    wind = root.clip(0) ** 2 - 0.3
    return np.where(wind > random.choice([0, 0.3, 1.2], p=[0.5, 0.35, 0.15]) * fraction, wind, 0).round(1)


def _local_effects(random: Generator, weather: Weather, oddness: float) -> Floats:
    """Of about unit size."""
    return _daily_habits(random, weather, oddness) + _quirks(random, weather, oddness) + _local_noise(random, weather)


def _daily_habits(random: Generator, weather: Weather, oddness: float) -> Floats:
    """Whatever else repeats each day, such as shade and slope winds. Most of it needs a clear sky."""
    waves = np.arange(1, 5)[:, None]
    sizes = oddness * random.uniform(0.1, 0.6) * random.normal(size=(4, 1)) / waves
    habit = (sizes * np.cos(waves * weather.hour_angle + random.uniform(0, 2 * np.pi, (4, 1)))).sum(axis=0)
    return np.asarray(habit * (1.3 - random.uniform(0.3, 1.2) * lagged(weather.cloud, 3)))


def _quirks(random: Generator, weather: Weather, oddness: float) -> Floats:
    """A random function of the weather, so that the network cannot rely on the few effects that `Ground` knows."""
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
