"""The weather over a region, and the slightly different weather that a model expects there."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from microcast.core.physics import solar_angles, sun_height
from microcast.core.series import Floats, Stamps
from microcast.simulation.noise import drift, lagged, log_uniform, shifted, sigmoid


@dataclass(frozen=True)
class Weather:
    """Hourly series. In a model's weather, the uncertain ones have a row for each of several versions."""

    sun: Floats
    hour_angle: Floats
    air: Floats
    """The air mass's temperature, before the ground warms or cools it."""
    gloom: Floats
    """An unbounded measure from which cloud and rain follow."""
    showers: Floats
    east: Floats
    north: Floats
    dryness: Floats
    pressure: Floats
    moisture: Floats | float = 0.0
    """How far the dew point lies above the air mass's, in °C."""

    @property
    def cloud(self) -> Floats:
        return sigmoid(2.6 * self.gloom)

    @property
    def rain(self) -> Floats:
        wet: Floats = 3 * np.maximum(0.75 * self.gloom + 0.65 * self.showers - 1.15, 0) ** 1.5 * self.cloud
        return wet

    @property
    def wind(self) -> Floats:
        speed: Floats = np.hypot(self.east, self.north)
        return speed

    @property
    def sunshine(self) -> Floats:
        """As a share of the overhead sun on a clear day."""
        share: Floats = np.maximum(self.sun, 0) ** 1.15 * (1 - 0.85 * sigmoid(2.2 * (self.gloom - 0.6)))
        return share


def draw_weather(random: Generator, times: Stamps, latitude: float, longitude: float) -> Weather:
    hours = len(times)
    sun = sun_height(times, latitude, longitude)
    hour_angle, declination = solar_angles(times, longitude)
    summer = declination * np.sign(latitude) / 0.41
    climate = 26 - 0.42 * abs(latitude) + random.normal(0, 3) + 0.2 * abs(latitude) * summer

    restless = log_uniform(random, 1.2, 5) * (1 - 0.25 * summer)
    swings = drift(random, hours, random.uniform(40, 120), smooth=random.uniform(4, 12))
    arrivals = (random.random(hours) < 1 / 90) * random.normal(-0.3, 0.8, hours)
    fronts = lagged(lagged(arrivals, 40) * 40, random.uniform(1, 4))
    pressure = drift(random, hours, 70, smooth=10)
    gloom = 0.8 * drift(random, hours, random.uniform(12, 45), smooth=2) + 0.5 * drift(random, hours, 3)
    gloom += random.normal(0, 0.45) - 0.35 * pressure

    breezy = log_uniform(random, 0.7, 4)
    east, north = breezy * (drift(random, (2, hours), 22, smooth=2) + random.normal(0, 0.4, (2, 1)))
    valley_wind = random.normal(0, 0.9, 2)[:, None] * np.cos(hour_angle - 0.7) * (1 - 0.6 * sigmoid(gloom))
    mixing = 0.8 + 0.7 * np.maximum(sun, 0)
    return Weather(
        sun,
        hour_angle,
        air=climate + restless * (swings + fronts + 0.25 * lagged(north / breezy, 8) * np.sign(latitude)),
        gloom=gloom,
        showers=drift(random, hours, 3, smooth=0.7),
        east=east * mixing + valley_wind[0],
        north=north * mixing + valley_wind[1],
        dryness=random.normal(0, 0.35) + 0.45 * drift(random, hours, 30, smooth=3),
        pressure=1013 + 7 * pressure,
    )


def as_modelled(random: Generator, truth: Weather, versions: int, doubt: float) -> Weather:
    """Mistimed fronts, misplaced clouds and showers, and wrong winds: partly alike in all versions, partly not."""
    hours = len(truth.air)
    own = random.uniform(0.3, 0.75)

    def wrong(memory: float, smooth: float = 0.0) -> Floats:
        noise = drift(random, (versions + 1, hours), memory, smooth=smooth, gusty=True)
        return np.asarray(doubt * (np.sqrt(1 - own**2) * noise[0] + own * noise[1:]))

    late = random.uniform(0.3, 1.2) * wrong(24, 4)
    air_error = random.uniform(0.1, 0.5) * wrong(random.uniform(15, 80), 3)
    air_error += random.uniform(0.1, 0.5) * wrong(random.uniform(2, 8), random.uniform(0, 2))
    breezy = 0.15 * truth.wind.mean() + 0.25
    gloom = random.uniform(0.25, 0.5) * wrong(5, 0.7) + random.uniform(0.1, 0.4) * wrong(20, 2)
    shower_doubt = min(0.6 * doubt, 0.95)
    return replace(
        truth,
        air=shifted(truth.air, late) + air_error,
        gloom=shifted(truth.gloom, late) + gloom,
        showers=np.sqrt(1 - shower_doubt**2) * shifted(truth.showers, late) + shower_doubt / doubt * wrong(3, 0.7),
        east=shifted(truth.east, late) + breezy * wrong(4, 0.5),
        north=shifted(truth.north, late) + breezy * wrong(4, 0.5),
        dryness=truth.dryness + 0.15 * wrong(12, 2),
    )


def further_ahead(random: Generator, truth: Weather, modelled: Weather, doubt: float) -> Weather:
    """What the same versions expect two days ahead: their own errors, and as many new ones as `doubt` says."""
    other = as_modelled(random, truth, len(modelled.air), doubt)
    grown = {
        name: getattr(modelled, name) + getattr(other, name) - getattr(truth, name)
        for name in ("air", "gloom", "east", "north", "dryness")
    }
    moisture = modelled.moisture + 0.6 * doubt * drift(random, modelled.air.shape, 12, smooth=2)
    return replace(modelled, **grown, moisture=moisture)
