"""The weather models' picture of each hour, as numbers of about unit size. No reading enters here."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from microcast.core.physics import dew_point
from microcast.core.series import Floats, filled
from microcast.core.variables import HUMIDITY, WIND_SPEED
from microcast.forecasting.features.consensus import Consensus
from microcast.forecasting.features.inputs import COMING, PAST_HOURS, from_learned

MODEL_VARIABLES_USED = (
    "temperature_2m",
    "relative_humidity_2m",
    "cloud_cover",
    "shortwave_radiation",
    "wind_speed_10m",
    "wind_direction_10m",
    "precipitation",
    "surface_pressure",
    "pressure_msl",
)


def change(values: Floats) -> Floats:
    """From the hour before, along the last axis; 0 where either is unknown."""
    return filled(np.diff(values, axis=-1, prepend=values[..., :1]))


def next_change(values: Floats) -> Floats:
    """To the hour after. Where the run ends the last change goes on, since a 0 would look like a change of weather."""
    ahead = np.diff(values, axis=1, append=np.float32(np.nan))
    return np.where(np.isnan(ahead), change(values), ahead)


def trailing_mean(values: Floats, hours: float) -> Floats:
    """Along each window, the mean of the known values so far, weighted by exp(-age / hours); NaN before the first."""
    weights = _trailing_weights(values.shape[1], hours)
    total = ~np.isnan(values) @ weights
    return np.asarray(filled(values) @ weights / np.where(total > 0, total, np.nan))


@cache
def _trailing_weights(columns: int, hours: float) -> Floats:
    age = np.arange(columns) - np.arange(columns)[:, None]
    return np.where(age >= 0, np.exp(-np.abs(age) / hours), 0).astype(np.float32)


def pressure_change(consensus: Consensus) -> Floats:
    """In hPa an hour. Only changes are used, so a model may give either kind of pressure."""
    surface, sea_level = (consensus.inputs.models(name) for name in ("surface_pressure", "pressure_msl"))
    pressure = np.where(np.isnan(surface), sea_level, surface)
    return consensus.mean(np.diff(pressure, axis=-1, prepend=np.float32(np.nan))).clip(-5, 5)


def model_features(consensus: Mapping[str, Consensus]) -> dict[str, Floats]:
    """Each (issues, hours), and 0 where unknown. Divisors only bring a feature to about unit size.

    There is no day of the year, which would mislead with under a year of history: the sun's height carries the season.
    """
    air, moving_air = consensus["temperature"], consensus["wind_speed"]
    inputs, temperature = air.inputs, air.value
    height, angle = inputs.sun
    daylight = np.maximum(height, 0)

    wind = from_learned(WIND_SPEED, moving_air.value)
    breeze = wind / (wind + 1.5)
    direction = np.radians(inputs.models("wind_direction_10m"))
    east, north = moving_air.mean(np.sin(direction)), moving_air.mean(np.cos(direction))

    # Radiation is the mean of the hour before, and is set against 70 % of what a cloudless sky would give.
    cloudless = 1000 * (daylight - change(daylight) / 2) ** 1.15
    radiation = air.mean(inputs.models("shortwave_radiation"))
    dimming = (radiation - 0.7 * cloudless) / 300
    clear = 1 - air.mean(inputs.models("cloud_cover")) / 50
    rain = air.mean(np.tanh(inputs.models("precipitation")))
    humidity = from_learned(HUMIDITY, consensus["humidity"].value)
    moisture = dew_point(temperature, humidity)
    values = {
        "rise": change(temperature) / 1.2,
        "next_rise": next_change(temperature) / 1.2,
        "above_3h": (temperature - trailing_mean(temperature, 3)) / 2,
        "above_day": (temperature - trailing_mean(temperature, 16)) / 3.5,
        "warmth": (temperature - 12) / 12,
        "pressure_rise": 2 * trailing_mean(filled(pressure_change(air)), 2),
        "height": 2 * height,
        "daylight": 2 * daylight,
        "night": np.clip(0.5 - 5 * height, 0, 1),
        "sin": np.sin(angle),
        "cos": np.cos(angle),
        "clear": clear,
        "dimming": dimming,
        "brightness": trailing_mean(filled(dimming), 8) * 2,
        "calm": 3 * (0.55 - breeze),
        "windiness": (moving_air.value - 5.5) / 2,
        "east": 1.5 * breeze * east,
        "north": 1.5 * breeze * north,
        "lasting_east": trailing_mean(wind * east, 3) / 2.5,
        "lasting_north": trailing_mean(wind * north, 3) / 2.5,
        "lasting_calm": 3 * (0.55 - trailing_mean(breeze, 3)),
        "lasting_clear": trailing_mean(clear, 3),
        "damp": (humidity - 70) / 25,
        "moistening": (moisture - trailing_mean(moisture, 6)) / 2,
        "rain": rain,
        "wet": 2 * np.tanh(2 * trailing_mean(rain, 5)),
    }
    known = {
        "has_cloud": clear,
        "has_radiation": radiation,
        "has_wind": wind,
        "has_direction": east,
        "has_humidity": humidity,
    }
    return {name: filled(column).astype(np.float32, copy=False) for name, column in values.items()} | {
        name: (~np.isnan(column)).astype(np.float32) for name, column in known.items()
    }


def ahead_by(values: Floats, hours: int) -> Floats:
    """(issues, leads) of the value that many hours after each lead. The window's last hour stands in beyond it."""
    return values[:, np.minimum(np.arange(PAST_HOURS, values.shape[1]) + hours, values.shape[1] - 1)]


def weather_details(weather: Mapping[str, Floats]) -> dict[str, Floats]:
    """(issues, leads) of the finer timing of each hour's weather, and of what matters only at night.

    From these a station's own delays, shadows, shelter and cold pools are learned, which no simulation can teach.
    """
    now = {name: values[COMING] for name, values in weather.items()}
    angle, night = np.arctan2(now["sin"], now["cos"]), now["night"]
    direction, wind = np.arctan2(now["east"], now["north"]), (now["windiness"] + 1.6) * now["has_direction"] / 1.5
    sunlit = np.clip(4 * weather["height"], -1, 1)
    at_night = ("clear", "calm", "damp", "warmth", "above_day", "east", "north", "rise")
    return {
        **{
            f"{name}_in_{n}h": ahead_by(weather[name], n)
            for name in ("clear", "calm", "damp")
            for n in (-4, -2, -1, 1, 2)
        },
        **{f"sunlit_in_{n}h": ahead_by(sunlit, n) for n in (-4, -2, -1, 0, 1)},
        **{f"{wave.__name__}_{n}": wave(n * angle) for n in (2, 3, 4) for wave in (np.sin, np.cos)},
        **{f"wind_{wave.__name__}_{n}": wind * wave(n * direction) for n in (1, 2, 3) for wave in (np.sin, np.cos)},
        **{f"{name}_in_{n}h": ahead_by(weather[name], n) for name in ("east", "north") for n in (-2, 2)},
        **{f"night_{name}": night * now[name] for name in at_night},
        "noon_height": 1.5 * (weather["height"].max(axis=1, keepdims=True) - 1.2),
        "clear_calm": now["clear"] * now["calm"],
        "night_clear_calm": night * now["clear"] * now["calm"],
        "day_clear": now["daylight"] * now["clear"],
    }
