"""The weather model's picture of each hour, as numbers of about unit size. No reading enters here."""

import numpy as np

from microcast.core.series import Floats
from microcast.forecasting.features.inputs import Inputs


def filled(values: Floats, default: float = 0.0) -> Floats:
    return np.where(np.isnan(values), np.float32(default), values)


def change(values: Floats) -> Floats:
    """From the hour before; 0 where either is unknown."""
    return filled(np.diff(values, axis=1, prepend=values[:, :1]))


def trailing_mean(values: Floats, hours: float) -> Floats:
    """Along each window, an exponential mean of the known values so far; NaN before the first."""
    age = np.arange(values.shape[1]) - np.arange(values.shape[1])[:, None]
    weights = np.where(age >= 0, np.exp(-np.abs(age) / hours), 0).astype(np.float32)
    total = ~np.isnan(values) @ weights
    return np.asarray(filled(values) @ weights / np.where(total > 0, total, np.nan))


def situation(inputs: Inputs) -> dict[str, Floats]:
    """Each (issues, 36), and 0 where unknown. There is no day of the year: the sun's height carries the season."""
    raw = inputs.raw
    height, angle = inputs.sun
    daylight = np.maximum(height, 0)
    wind, direction = inputs.model("wind_speed_10m"), np.radians(inputs.model("wind_direction_10m"))
    breeze = wind / (wind + 1.5)
    # Radiation is the mean of the hour before.
    cloudless = 1000 * (daylight - change(daylight) / 2) ** 1.15
    radiation = inputs.model("shortwave_radiation")
    dimming = (radiation - 0.7 * cloudless) / 300
    clear = 1 - inputs.model("cloud_cover") / 50
    damp = (inputs.model("relative_humidity_2m") - 70) / 25
    rain = np.tanh(inputs.model("precipitation"))
    rise = change(raw)
    revisions = np.clip([raw - earlier for earlier in inputs.earlier_raw(3)], -4, 4)
    dew_point = raw + 14.5 * np.log(np.maximum(inputs.model("relative_humidity_2m"), 1) / 100)
    values = {
        "rise": rise / 1.2,
        "next_rise": np.pad(rise[:, 1:], ((0, 0), (0, 1))) / 1.2,
        "above_3h": (raw - trailing_mean(raw, 3)) / 2,
        "above_day": (raw - trailing_mean(raw, 16)) / 3.5,
        "warmth": (raw - 12) / 12,
        "pressure_rise": 2 * trailing_mean(change(inputs.model("surface_pressure")), 2),
        "revision": revisions[0],
        "older_revisions": filled(revisions[1:]).mean(axis=0),
        "height": 2 * height,
        "daylight": 2 * daylight,
        "night": np.clip(0.5 - 5 * height, 0, 1),
        "sin": np.sin(angle),
        "cos": np.cos(angle),
        "clear": clear,
        "dimming": dimming,
        "brightness": trailing_mean(filled(dimming), 8) * 2,
        "calm": 3 * (0.55 - breeze),
        "east": 1.5 * breeze * np.sin(direction),
        "north": 1.5 * breeze * np.cos(direction),
        "lasting_east": trailing_mean(wind * np.sin(direction), 3) / 2.5,
        "lasting_north": trailing_mean(wind * np.cos(direction), 3) / 2.5,
        "lasting_calm": 3 * (0.55 - trailing_mean(breeze, 3)),
        "lasting_clear": trailing_mean(clear, 3),
        "damp": damp,
        "moistening": (dew_point - trailing_mean(dew_point, 6)) / 2,
        "rain": rain,
        "wet": 2 * np.tanh(2 * trailing_mean(rain, 5)),
    }
    known = {
        "has_revision": values["revision"],
        "has_cloud": clear,
        "has_radiation": radiation,
        "has_wind": wind,
        "has_humidity": damp,
        "has_model": raw,
    }
    return {name: filled(column) for name, column in values.items()} | {
        name: (~np.isnan(column)).astype(np.float32) for name, column in known.items()
    }
