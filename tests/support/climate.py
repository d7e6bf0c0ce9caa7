"""Years of made-up weather whose truth is known, for the outlooks and for tuning."""

import numpy as np

from microcast.core.series import ONE_HOUR, ModelRows, Series
from microcast.store.database import writing
from microcast.store.model_rows import add_model_rows
from microcast.store.readings import add_readings

# Enough training for the networks to run, at a fraction of the cost.
BRIEF = {
    "reanalysis": False,
    **{f"day_{kind}": {"steps": 15, "units": 8} for kind in ("mlp", "lstm", "cnn")},
    **{f"weeks_{kind}": {"epochs": 2, "units": 4} for kind in ("ann", "rnn", "lstm")},
    "year_cnn_lstm": {"steps": 10, "units": 4},
}


def _cycles(times):
    clock = times.astype(float) / 86400
    return 10 + (-9 * np.cos(2 * np.pi * clock / 365.2425) + 4 * np.sin(2 * np.pi * (clock - 0.35)))


def _spells(random, hours, memory_days):
    kernel = np.exp(-np.arange(int(24 * 5 * memory_days)) / (24 * memory_days))
    return np.convolve(random.normal(size=hours + len(kernel) - 1), kernel / np.linalg.norm(kernel), "valid")


def weather(start, days, *, seed=0, memory_days=4.0):
    """Hourly: seasons, days and spells. The pressure tells of the spell a day ahead."""
    random = np.random.default_rng(seed)
    times = np.datetime64(start, "s") + np.arange(24 * days) * ONE_HOUR
    clock = times.astype(float) / 86400
    spells = _spells(random, len(times) + 24, memory_days)
    return Series(
        times,
        {
            "temperature": (_cycles(times) + 3 * spells[:-24]).round(2),
            "pressure": (1000 - 5 * spells[24:]).round(1),
            "humidity": (65 - 15 * np.sin(2 * np.pi * (clock - 0.35)) + random.normal(0, 2, len(times))).round(),
        },
    )


def runs(truth, *, error=0.0, stitched=False, model="icon_d2"):
    """A run each midnight, there at once, that knows the next 72 hours but for a constant `error`."""
    starts = np.arange(0, len(truth), 24)
    rows = np.arange(len(truth)) if stitched else np.minimum(starts[:, None] + np.arange(72), len(truth) - 1).ravel()
    issued = np.full(len(rows), "NaT", "datetime64[s]") if stitched else truth.time[starts].repeat(72)
    order = np.lexsort((issued, rows))
    valid = Series(truth.time[rows], {"temperature_2m": truth["temperature"][rows] + error})
    return ModelRows(model, issued, issued, valid).take(order)


def in_a_hollow(region, *, seed=0):
    """A station's temperatures: colder than the region's, most of all at night, and with spells of their own."""
    night = np.cos(2 * np.pi * (region.time.astype(float) / 86400 - 0.1))
    own = 0.7 * _spells(np.random.default_rng([seed, 1]), len(region), 0.5)
    return Series(region.time, {"temperature": (region["temperature"] - 1.5 - night + own).round(2)})


def long_forecasts(region, days, *, half_skill_days=8.0, seed=0):
    """A 15-day forecast at 06:00 UTC on each of the last `days` days that leave room for one.

    Its spells are as strong as real ones at every lead. Their correlation with those is one half at `half_skill_days`.
    """
    random, leads = np.random.default_rng([seed, 2]), np.arange(-30, 15 * 24 - 6)
    skill = 0.99 / (1 + (leads.clip(0) / 24 / half_skill_days) ** 2.5)
    forecasts = []
    for fetched in np.arange(6, len(region) - 15 * 24, 24)[-days:]:
        hours = region.take(fetched + leads)
        usual = _cycles(hours.time)
        spell = skill * (hours["temperature"] - usual) + 3 * np.sqrt(1 - skill**2) * _spells(random, len(leads), 4)
        available_at = np.full(len(leads), region.time[fetched])
        valid = Series(hours.time, {"temperature_2m": (usual + spell).round(1)})
        forecasts.append(ModelRows("ecmwf_ifs", available_at, available_at, valid))
    return forecasts


def store(home, readings, rows=None):
    with writing(home) as db:
        add_readings(db, readings)
        if rows is not None:
            add_model_rows(db, rows)
