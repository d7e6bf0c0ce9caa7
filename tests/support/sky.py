"""A simulated station under a camera whose pictures show tomorrow's cloud, for a test and for a benchmark."""

import numpy as np
from PIL import Image

from microcast.core.series import Series
from tests.support.climate import weather


def cloudy_weather(start, days, *, seed=0):
    """The readings, and each UTC day's cloud from 0 to 1. Cloud cools the day and warms the night, without warning."""
    hours = weather(start, days, seed=seed)
    cloud = np.random.default_rng([seed, 3]).uniform(size=days + 1)
    daylight = np.sin(2 * np.pi * (hours.time.astype(float) / 86400 - 0.35))
    clearing = (1 - 2 * cloud[:-1]).repeat(24) * 3 * daylight
    return Series(hours.time, {**hours.values, "temperature": (hours["temperature"] + clearing).round(2)}), cloud


def write_pictures(folder, start, cloud, *, noise=False, seed=0):
    """One at 09:00 and one at 20:00 UTC on each day. Patches of cloud cover as much of it as they will of tomorrow."""
    random = np.random.default_rng([seed, 4])
    folder.mkdir(parents=True)
    for day, tomorrow in enumerate(cloud[1:]):
        for hour in ("0900", "2000"):
            patches = 70 + 130 * (random.uniform(size=(8, 8)) < tomorrow).repeat(6, 0).repeat(8, 1)
            pixels = random.integers(0, 256, (48, 64)) if noise else patches + random.integers(-30, 30, (48, 64))
            Image.fromarray(pixels.astype(np.uint8)).save(folder / f"sky_{np.datetime64(start) + day}T{hour}Z.jpg")
