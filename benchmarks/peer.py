"""Three plain forecasters to measure microcast against. They share none of its forecasting code.

Each predicts the reference model's error from every stored model, as of the issue.

- Decay: the mean of the models, each less its usual error at that hour of day, plus the present error x 0.8^lead.
- Ridge: a robust regression for each lead, on recent errors, usual errors, the models' variables, readings and the sun.
- LightGBM: 300 trees with a Huber loss, on the same inputs and the lead.

For timing, `python -m benchmarks.peer fit|issue DATABASE MODEL LATITUDE LONGITUDE` runs LightGBM by itself.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

from microcast.core.physics import solar_angles, sun_height

VARIABLES = {
    "temperature": ("observed", "temperature_2m"),
    "humidity": ("humidity", "relative_humidity_2m"),
    "wind_speed": ("wind_speed", "wind_speed_10m"),
}
WEATHER = (
    *("temperature_2m", "relative_humidity_2m", "wind_speed_10m", "cloud_cover", "shortwave_radiation"),
    *("precipitation", "surface_pressure", "wind_direction_10m"),
)
READINGS = ("observed", "temperature", "humidity", "wind_speed")
LEADS = np.arange(1, 49)
TRAINING_HOURS = 730 * 24


@dataclass
class Data:
    """Times are hours since 1970. The first model is the reference."""

    first: int
    station: dict
    models: list
    place: tuple

    @property
    def hours(self):
        return self.first + np.arange(len(self.station["observed"]))

    def read(self, name, hours):
        inside = (hours >= self.first) & (hours <= self.hours[-1])
        return np.where(inside, self.station[name][np.where(inside, hours - self.first, 0)], np.nan)

    def between(self, first, last):
        kept = slice(max(first - self.first, 0), last - self.first + 1)
        station = {name: values[kept] for name, values in self.station.items()}
        return Data(max(first, self.first), station, self.models, self.place)


def load(database, reference, latitude, longitude, days=36500):
    def floats(column):
        return np.ma.filled(column.astype(np.float32), np.nan)

    with duckdb.connect(database, read_only=True) as db:
        since = f"(SELECT max(time) FROM hourly) - INTERVAL {days} DAY"
        rows = db.sql(f"SELECT epoch(time)::BIGINT // 3600 AS hour, * FROM hourly WHERE time > {since}").fetchnumpy()
        first = int(rows["hour"].min())
        station = {name: np.full(rows["hour"].max() - first + 1, np.nan, np.float32) for name in READINGS}
        for name, values in station.items():
            values[rows["hour"] - first] = floats(rows[name])
        models = []
        names = db.sql(f"SELECT DISTINCT model FROM model_rows WHERE valid_time > {since}").fetchall()
        for model in sorted((name for (name,) in names), key=lambda name: (name != reference, name)):
            rows = db.execute(
                f"""SELECT (epoch(valid_time)::BIGINT // 3600 << 34) + coalesce(epoch(available_at)::BIGINT, 0) AS key,
                {", ".join(WEATHER)} FROM model_rows WHERE model = ? AND valid_time > {since} ORDER BY key""",
                [model],
            ).fetchnumpy()
            models.append({name: np.append(floats(rows[name]), np.nan) for name in WEATHER} | {"key": rows["key"]})
    return Data(first, station, models, (latitude, longitude))


def newest(model, hours, issues):
    """The rows that were available at the issues; -1, which holds NaN, for none."""
    row = np.searchsorted(model["key"], (hours << 34) + 3600 * issues, side="right") - 1
    return np.where((row >= 0) & (model["key"][row] >> 34 == hours), row, -1)


def usual_errors(errors, half_life):
    """For each hour, the weighted mean of the errors at that hour of day, up to and including it."""
    days = np.pad(errors, (0, -len(errors) % 24), constant_values=np.nan).reshape(-1, 24)
    total, weight, usual = np.zeros(24), np.zeros(24), np.empty_like(days)
    for number, day in enumerate(days):
        total = 0.5 ** (1 / half_life) * total + np.nan_to_num(day)
        weight = 0.5 ** (1 / half_life) * weight + ~np.isnan(day)
        usual[number] = total / (weight + 0.5)
    return usual.ravel()


@dataclass
class Table:
    """Arrays are (issues, leads), and `inputs` is (issues, leads, inputs)."""

    inputs: np.ndarray
    raw: np.ndarray
    decay: np.ndarray
    truth: np.ndarray


def table(data, variable, issues):
    outcome, name = VARIABLES[variable]
    now, hours = issues[:, None], issues[:, None] + LEADS
    last_same_hour = np.maximum(hours - 24 * ((LEADS + 23) // 24) - data.first, 0)
    reference = data.models[0]
    coming, present = newest(reference, hours, now), newest(reference, now, now)
    raw, columns, corrected, surprises = reference[name][coming], [LEADS], [], []
    for model in data.models:
        errors = data.station[outcome] - model[name][newest(model, data.hours, data.hours)]
        usual, value = usual_errors(errors, 14), model[name][newest(model, hours, now)]
        surprise = errors[now - data.first] - usual[np.maximum(now - data.first - 24, 0)]
        corrected.append(value + usual[last_same_hour])
        surprises.append(surprise)
        columns += [usual[last_same_hour], surprise]
        if model is reference:
            past = errors[np.maximum(now - data.first - np.arange(24), 0)]
            means = (_mean(past[:, :span].T)[:, None] for span in (1, 2, 3, 6, 12, 24))
            columns += [*means, errors[last_same_hour], usual_errors(errors, 3)[last_same_hour]]
        else:
            columns.append(value - raw)
    for each in WEATHER[:-1]:
        columns += [reference[each][coming], reference[each][coming] - reference[each][present]]
    direction, wind = np.radians(reference["wind_direction_10m"][coming]), reference["wind_speed_10m"][coming]
    columns += [wind * np.sin(direction), wind * np.cos(direction), np.gradient(raw, axis=1)]
    columns += [data.read(each, now) for each in READINGS[1:]]
    columns.append(data.read(variable, now) - data.read(variable, now - 3))
    times = hours.astype("datetime64[h]").astype("datetime64[s]")
    angle, _ = solar_angles(times, data.place[1])
    columns += [sun_height(times, *data.place), np.sin(angle), np.cos(angle), np.sin(2 * angle), np.cos(2 * angle)]
    decay = _mean(np.array(corrected)) + np.nan_to_num(_mean(np.array(surprises))) * 0.8**LEADS
    inputs = np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)
    return Table(inputs, raw, decay, data.read(outcome, hours))


def _mean(values):
    known = (~np.isnan(values)).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(known, known, np.nan)


def training_table(data, variable, until):
    known = data.between(until - TRAINING_HOURS, until)
    return table(known, variable, known.hours[~np.isnan(known.station["observed"])])


def fit_ridge(known):
    """Gives a function from a table to forecasts."""
    fits = []
    for lead in range(len(LEADS)):
        errors = known.truth[:, lead] - known.raw[:, lead]
        inputs, errors = known.inputs[~np.isnan(errors), lead], errors[~np.isnan(errors)]
        centre = np.nan_to_num(_mean(inputs))
        scale = np.sqrt(np.nan_to_num(_mean((inputs - centre) ** 2))) + 1e-3
        design = np.column_stack([np.nan_to_num((inputs - centre) / scale), np.full(len(inputs), 10)])
        weights = np.ones(len(errors))
        for _ in range(4):
            weighted = design.T * weights
            coefficients = np.linalg.solve(weighted @ design + 50 * np.eye(len(weighted)), weighted @ errors)
            misses = np.abs(errors - design @ coefficients)
            weights = 1 / np.maximum(misses / (misses.sum() / max(len(misses), 1) + 1e-6), 1)
        fits.append((centre, scale, coefficients))
    centre, scale, coefficients = map(np.array, zip(*fits, strict=True))

    def predict(new):
        design = np.nan_to_num((new.inputs - centre) / scale).clip(-6, 6)
        return new.raw + (design * coefficients[:, :-1]).sum(axis=-1) + 10 * coefficients[:, -1]

    return predict


def fit_trees(known):
    import lightgbm

    errors = known.truth - known.raw
    usable = ~np.isnan(errors)
    typical = float(np.abs(errors[usable]).mean())
    options = {"objective": "huber", "alpha": typical, "learning_rate": 0.05, "feature_fraction": 0.5, "verbose": -1}
    return lightgbm.train(
        options | {"min_data_in_leaf": 200}, lightgbm.Dataset(known.inputs[usable], errors[usable]), 300
    )


def predict_trees(trees, new):
    forecasts, covered = new.raw.copy(), ~np.isnan(new.raw)
    forecasts[covered] += trees.predict(new.inputs[covered])
    return forecasts


def walk_forward(data, variable, first, refit_days):
    """Each peer's forecasts, (issues, leads), for every hour from `first` on."""
    parts = {"Decay": [], "Ridge": [], "LightGBM": []}
    for start in range(first, data.hours[-1] + 1, 24 * refit_days):
        new = table(data, variable, np.arange(start, min(start + 24 * refit_days, data.hours[-1] + 1)))
        known = training_table(data, variable, start)
        has_learned = not np.isnan(known.truth - known.raw).all()
        parts["Decay"].append(new.decay)
        parts["Ridge"].append(fit_ridge(known)(new) if has_learned else new.raw)
        parts["LightGBM"].append(predict_trees(fit_trees(known), new) if has_learned else new.raw)
    bounds = {"humidity": (0, 100), "wind_speed": (0, None)}.get(variable, (None, None))
    return {name: np.concatenate(each).clip(*bounds) for name, each in parts.items()}


def main(step, database, reference, latitude, longitude):
    import lightgbm

    data = load(database, reference, float(latitude), float(longitude), days=730 if step == "fit" else 60)
    for variable in VARIABLES:
        path = Path(database).with_name(f"lightgbm-{variable}.txt")
        if step == "fit":
            fit_trees(training_table(data, variable, data.hours[-1])).save_model(path)
        else:
            print(predict_trees(lightgbm.Booster(model_file=path), table(data, variable, data.hours[-1:])).round(1))


if __name__ == "__main__":
    main(*sys.argv[1:])
