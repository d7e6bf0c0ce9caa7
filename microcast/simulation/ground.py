"""How one patch of ground turns the region's weather into a temperature at 2 m."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from microcast.core.series import Floats
from microcast.simulation.noise import lagged, log_uniform, shifted, sigmoid
from microcast.simulation.weather import Weather


@dataclass(frozen=True)
class Ground:
    """Effects are in °C at full strength; time constants are in hours."""

    heating: float = 11.0
    response: float = 2.5
    stored_heat: float = 5.0
    storage: float = 12.0
    cold_pool: float = 2.5
    pooling: float = 2.5
    calm_below: float = 2.0
    """The wind, in m/s, that halves the effects of still air."""
    rain_cooling: float = 2.0
    wet_ground: float = 0.0
    """Cooling by evaporation for many hours after rain."""
    warm_ground: float = 0.0
    """Warming by soil and walls that have had more sun than is usual at that hour."""
    offset: float = 0.0
    sunny_wall: float = 0.0
    wall_faces: float = 0.0
    """The hour angle at which the sun heats the sensor most."""
    wall_width: float = 0.5
    exposure: float = 0.0
    exposed_to: float = 0.0
    """The direction of the wind that brings `exposure` and the water's influence."""
    water: float = 0.0
    """The share of the temperature's swings that nearby water takes away."""
    inertia: float = 0.0
    late: float = 0.0

    def temperature(self, weather: Weather) -> Floats:
        wind, sunshine = weather.wind, weather.sunshine
        calm = 1 / (1 + (wind / self.calm_below) ** 2)
        clear = 1 - 0.85 * sigmoid(2.2 * (weather.gloom - 0.2))
        balance = sunshine * (0.75 + 0.35 * calm) * (1 + 0.25 * weather.dryness) - 0.22 * clear
        by_day = lagged(self.heating * np.tanh(1.3 * balance) / 1.1, self.response)
        dark = sigmoid(-(weather.sun - 0.08) * 14)
        pool = lagged(dark * clear * (0.25 + 0.75 * calm), self.pooling) * (1 - 0.7 * np.tanh(4 * sunshine))
        wetting = np.tanh(weather.rain) * (0.3 + np.maximum(by_day, 0) / 3)
        wall = sunshine * np.exp((np.cos(weather.hour_angle - self.wall_faces) - 1) / self.wall_width**2)
        onshore = (weather.east * np.sin(self.exposed_to) + weather.north * np.cos(self.exposed_to)) / (wind + 1)
        temperature = (
            weather.air
            + self.offset
            + by_day
            + self.stored_heat * lagged(balance, self.storage)
            - self.cold_pool * pool
            - self.rain_cooling * np.maximum(lagged(wetting, 0.7), 1.5 * lagged(wetting, 4))
            - self.wet_ground * np.tanh(3 * lagged(np.tanh(weather.rain), self.storage / 2))
            + self.warm_ground * 8 * lagged(sunshine - 0.7 * np.maximum(weather.sun, 0) ** 1.15, self.storage / 1.5)
            + self.sunny_wall * lagged(wall * (0.4 + 0.6 * calm), 0.6)
            + self.exposure * lagged(onshore, self.pooling)
        )
        temperature -= self.water * (1 + lagged(onshore, 1)) * (temperature - lagged(temperature, 150))
        temperature = lagged(temperature, self.inertia)
        return shifted(temperature, self.late) if self.late else temperature


def draw_ground(random: Generator) -> Ground:
    """The ground that a weather model assumes."""
    return Ground(
        heating=random.uniform(5, 14),
        response=random.uniform(1.5, 4),
        stored_heat=random.uniform(2, 9),
        storage=random.uniform(6, 20),
        cold_pool=random.uniform(0.5, 5),
        pooling=random.uniform(1, 5),
        calm_below=log_uniform(random, 1, 4),
        rain_cooling=random.uniform(1, 3),
    )


def draw_garden(random: Generator, modelled: Ground, oddness: float) -> Ground:
    """The real ground at a station. With an `oddness` of 0 it is the model's."""

    def odd(spread: float, share: float = 1.0) -> float:
        return float(oddness * spread * random.normal() * (random.random() < share))

    return replace(
        modelled,
        heating=modelled.heating * np.exp(odd(0.16)),
        response=modelled.response * np.exp(odd(0.25)),
        stored_heat=modelled.stored_heat * np.exp(odd(0.3)),
        cold_pool=max(0, modelled.cold_pool * np.exp(odd(0.4)) + odd(1.0)),
        pooling=modelled.pooling * np.exp(odd(0.35)),
        calm_below=modelled.calm_below * np.exp(odd(0.3)),
        rain_cooling=modelled.rain_cooling * np.exp(0.1 * oddness + odd(0.25)),
        # Models tend to make too little of both, so these two lean one way.
        wet_ground=oddness * 0.5 + odd(0.5),
        warm_ground=oddness * 0.25 + odd(0.45),
        offset=odd(0.6),
        sunny_wall=odd(2.2, 0.6) + abs(odd(1.5, 0.3)),
        wall_faces=random.uniform(-1.6, 1.6),
        wall_width=random.uniform(0.25, 0.9),
        exposure=odd(0.5, 0.6),
        exposed_to=random.uniform(0, 2 * np.pi),
        water=float(np.clip(abs(odd(0.12, 0.4)) + odd(0.04), -0.15, 0.45)),
        inertia=abs(odd(1.1, 0.6)),
        late=float(np.clip(odd(0.35, 0.7), -1, 1)),
    )


def humidity(weather: Weather, temperature: Floats) -> Floats:
    """Relative humidity in %. The dew point follows the air mass, so a spot that is colder is also damper."""
    spread = temperature - weather.air + 3 * np.exp(weather.dryness) - 1.2 * weather.gloom + 1 - weather.moisture
    spread = np.logaddexp(0, spread) * (1 - 0.75 * lagged(np.tanh(2 * weather.rain), 1.5))
    relative: Floats = 100 * np.exp(-0.064 * spread)
    return relative
