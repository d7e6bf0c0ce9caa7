"""Random stations of every kind, each with its weather models: what the pretrained network learns from."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from microcast.core.runs import Runs
from microcast.core.series import ONE_HOUR, Floats, ModelRows, Series, Stamps
from microcast.forecasting.features.inputs import History
from microcast.forecasting.features.model_features import MODEL_VARIABLES_USED
from microcast.simulation.ground import Ground, draw_garden, draw_ground
from microcast.simulation.noise import drift, log_uniform
from microcast.simulation.runs import Schedule, cut_into_runs, model_output
from microcast.simulation.station import garden_temperature, measure
from microcast.simulation.weather import Weather, as_modelled, draw_weather, further_ahead

SPIN_UP_HOURS = 72
AFTER_HOURS = 50


def draw_station(random: Generator, days: int) -> History:
    latitude = random.uniform(25, 63) * random.choice([1, -1], p=[0.9, 0.1])
    longitude = random.uniform(-180, 180)
    start = np.datetime64("2024-01-01T00:00:00") + random.integers(8760) * ONE_HOUR
    times = start + np.arange(SPIN_UP_HOURS + 24 * days + AFTER_HOURS) * ONE_HOUR

    weather, ground = draw_weather(random, times, latitude, longitude), draw_ground(random)
    oddness = float(np.exp(random.normal(-0.35, 0.55))) * (random.random() > 0.04)
    temperature = garden_temperature(random, weather, ground, oddness)
    hourly_means = random.random() < 0.2
    models = _draw_models(random, times, weather, ground, hourly_means)
    if hourly_means:
        temperature = _hourly_mean(temperature)
    if random.random() < 0.04:
        # The model cannot be beaten here, which the network must learn to see.
        region = ground.temperature(weather)
        valid = models[0].valid
        exact = {**valid.values, "temperature_2m": region[(valid.time - start) // ONE_HOUR]}
        models = [replace(models[0], valid=Series(valid.time, exact))]
        temperature = region + log_uniform(random, 0.1, 1.2) * random.standard_normal(len(times))
    station = Series(times, measure(random, weather, temperature, oddness)).take(slice(SPIN_UP_HOURS, None))
    return History(station, {rows.model: Runs(rows) for rows in models}, latitude, longitude)


def _draw_models(random: Generator, times: Stamps, truth: Weather, ground: Ground, means: bool) -> list[ModelRows]:
    """The reference and its companions. They share part of their error, and each has a ground of its own."""
    companions = random.choice([0, 1, 2, 4, 7], p=[0.5, 0.06, 0.08, 0.3, 0.06])
    doubt, own = float(np.exp(random.normal(0.05, 0.3))), 1.0
    served = [name for name in MODEL_VARIABLES_USED if name == "temperature_2m" or random.random() < 0.8]
    agreed = truth
    if companions:
        own = random.uniform(0.6, 0.9)
        shared = as_modelled(random, truth, 1, doubt * np.sqrt(1 - own**2))
        uncertain = ("air", "gloom", "showers", "east", "north", "dryness")
        agreed = replace(truth, **{name: getattr(shared, name)[0] for name in uncertain})
    plans = [_draw_schedule(random, companion=number > 0) for number in range(1 + companions)]
    if plans[0].previous_days:
        plans = plans[:1] * len(plans)
    region, models = ground.temperature(truth), []
    for number, plan in enumerate(plans):
        own_ground = replace(draw_garden(random, ground, random.uniform(0.3, 0.9)), late=0) if number else ground
        own_doubt = doubt * own * (np.exp(random.normal(0.15, 0.25)) if number else 1)
        near, far = _draw_outputs(random, agreed, own_ground, own_doubt, 2 if number else 5, served, means)
        rows = cut_into_runs(times, near, region, plan, f"model_{number}", far)
        models.append(_with_outages(random, rows) if companions else rows)
    return models


def _draw_outputs(
    random: Generator, weather: Weather, ground: Ground, doubt: float, runs: int, served: Collection[str], means: bool
) -> list[dict[str, Floats]]:
    """What `runs` versions of one model say of the first hours, and what they say two days ahead."""
    near = as_modelled(random, weather, runs, doubt)
    shape = near.air.shape
    moisture = random.normal(0, 0.7) + 0.6 * doubt * (
        drift(random, shape[1], 10, smooth=1) + 0.6 * drift(random, shape, 6)
    )
    near = replace(near, moisture=moisture)
    # A model's own jitter is visible in its output, and the station does not follow it.
    jitter = log_uniform(random, 0.03, 0.5) * drift(random, shape, random.uniform(0.5, 3), gusty=True)
    roughness = np.exp(random.normal(0, 0.2))
    outputs = []
    for versions in (near, further_ahead(random, weather, near, doubt * random.uniform(0.6, 1.3))):
        temperature = ground.temperature(versions) + jitter
        output = model_output(versions, _hourly_mean(temperature) if means else temperature)
        output["wind_speed_10m"] = roughness * output["wind_speed_10m"]
        outputs.append({name: column for name, column in output.items() if name in served})
    return outputs


def _hourly_mean(values: Floats) -> Floats:
    return np.asarray((values + np.roll(values, 1, axis=-1)) / 2)


def _draw_schedule(random: Generator, *, companion: bool) -> Schedule:
    odds = [0, 0, 0.4, 0.5, 0.1, 0] if companion else [0.17, 0.02, 0.48, 0.1, 0.03, 0.2]
    every = int(random.choice([0, 1, 3, 6, 12, 24], p=odds))
    return Schedule(
        every,
        first=int(random.integers(max(every, 1))),
        delay_minutes=int(random.integers(50, 420 if companion else 260)),
        horizon=max(every + 20, random.choice([24, 36, 48, 60], p=[0.08, 0.12, 0.45, 0.35])),
        keeps_past=bool(random.random() < 0.6),
        analysis=random.uniform(0, 0.6),
        previous_days=bool(every in (3, 6) and random.random() < 0.18),
        null_at_start=bool(random.random() < 0.5),
    )


def _with_outages(random: Generator, rows: ModelRows) -> ModelRows:
    """A model may be away for days, or have been added after the station."""
    if random.random() < 0.8:
        return rows
    since = random.choice(rows.valid.time)
    until = since + int(log_uniform(random, 6, 400)) * ONE_HOUR
    return rows.take(~((rows.available_at >= since) & (rows.available_at < until)))
