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


def weather(start, days, *, seed=0, memory_days=4.0):
    """Hourly: seasons, days and spells. The pressure tells of the spell a day ahead."""
    random = np.random.default_rng(seed)
    times = np.datetime64(start, "s") + np.arange(24 * days) * ONE_HOUR
    clock = times.astype(float) / 86400
    kernel = np.exp(-np.arange(int(24 * 5 * memory_days)) / (24 * memory_days))
    spells = np.convolve(random.normal(size=len(times) + len(kernel) + 23), kernel / np.linalg.norm(kernel), "valid")
    cycles = -9 * np.cos(2 * np.pi * clock / 365.2425) + 4 * np.sin(2 * np.pi * (clock - 0.35))
    return Series(
        times,
        {
            "temperature": (10 + cycles + 3 * spells[:-24]).round(2),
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


def store(home, readings, rows=None):
    with writing(home) as db:
        add_readings(db, readings)
        if rows is not None:
            add_model_rows(db, rows)
