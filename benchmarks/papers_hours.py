"""Maximus, and the optimisers of a next-hour LSTM."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from benchmarks.measure import microcast, print_table
from benchmarks.papers_data import Run, figures
from microcast.forecasting.features.inputs import COMING, build_inputs
from microcast.forecasting.history import load_history
from microcast.forecasting.members.maximus import train_maximus
from microcast.forecasting.members.maximus_inputs import maximus_windows
from microcast.learning.fitting import predict
from microcast.outlook.record import load_record
from microcast.scoring.metrics import mae, mean, pearson, rmse
from microcast.store.arrays import EARLIEST
from microcast.tuning.optimisers import HOURS, NextHour, optimisers_problem
from microcast.tuning.search import Strategy, search
from microcast.tuning.workers import local_workers

# The last day of each site's test. Its last 120 days are scored, and up to a year before them is learnt from.
_SITE_ENDS = {"trento": datetime(2025, 11, 3, tzinfo=UTC), "new_york": datetime(2025, 8, 27, tzinfo=UTC)}
_HOURS_SCORED = 120 * 24

# The three runs that the paper tried on its station, in its tables 13 to 15.
_RUNS = (
    {"generation": 1, "configuration": 1, "window": 12, "batch_size": 64},
    {"generation": 2, "configuration": 1, "window": 24, "batch_size": 64},
    {"generation": 4, "configuration": 2, "window": 24, "batch_size": 32},
)


def maximus(run: Run) -> None:
    rows = []
    for name, end in _SITE_ENDS.items():
        home, settings = run.site(name)
        history = load_history(home, settings, EARLIEST, end)
        issues = history.station.time[-_HOURS_SCORED:]
        inputs = build_inputs(history, issues, 12)
        inputs = inputs.take(inputs.reached[:, 0])
        observed = inputs.outcomes("observed")
        forecasts = {settings.model_label: inputs.reference("temperature_2m")[COMING]}
        for published in _RUNS:
            network = train_maximus(settings.maximus.model_copy(update=published), history.until(issues[0]), None)
            forecasts[f"generation {published['generation']}"] = predict(
                network, [maximus_windows(network.settings, inputs)]
            )
        errors = {label: mae(values, observed) for label, values in forecasts.items()}
        for label, values in forecasts.items():
            ratio, r = errors[label] / errors[settings.model_label], mean(pearson(values, observed, axis=1))
            rows.append([name, label, *figures((errors[label], ratio, r))])
    print_table(["Site", "Forecast", "MAE, °C", "Of the weather model's", "Mean r of a window"], rows)


def configurations(run: Run) -> None:
    """New York's record is long enough for each search trial to learn from a whole year."""
    home, _ = run.site("new_york")
    options = "--json", "--no-adopt", "--minutes=60", f"--workers={run.workers}"
    done = microcast(home.data, "tune", "configurations", *options)
    trials = sorted(json.loads(done.output)["trials"], key=lambda trial: trial["settings"]["configuration"])
    rows = ([trial["settings"]["configuration"], *figures(trial["scores"].values())] for trial in trials)
    print_table(["Configuration", "MAE, °C", "MSE, °C²"], rows)
    print(f"\n`microcast tune configurations --workers={run.workers}`: {done}")


def optimisers(run: Run) -> None:
    """On Seoul's hours up to 1 September, which makes the paper's stretch of summer."""
    hours = load_record(*run.station("seoul"), "day", datetime(2018, 9, 1, tzinfo=UTC)).hours
    problem = optimisers_problem(hours)
    if run.quick:
        problem = replace(problem, current=NextHour(seeds=2))
    with local_workers(problem, run.workers) as workers:
        trials = search(problem, Strategy("grid", trials=1 if run.quick else None), workers, {}).trials
    rows = []
    for values, scores in sorted(trials, key=lambda trial: tuple(trial.values.values())):
        spreads = (" ± ".join(figures((scores[name], scores[f"{name} spread"]), 4)) for name in ("RMSE", "R²"))
        rows.append([*values.values(), *spreads])
    print_table(["Optimiser", "Epochs", "RMSE, °C", "R²"], rows)
    scored = hours["temperature"][-(HOURS - HOURS * 4 // 5) - 1 :]
    print(f"\nPersistence has an RMSE of {rmse(scored[:-1], scored[1:]):.4f} °C.")
