"""15 days at Cheongju, and 12 months at Szeged."""

from functools import partial

import numpy as np

from benchmarks.measure import print_table
from benchmarks.papers_data import Run, figures, mean_and_spread, read_periods
from microcast.config.outlook import ArimaSettings, OutlookSettings, WeeksNetworkSettings
from microcast.core.series import Floats
from microcast.outlook.calendar import SEASONS, season_of
from microcast.outlook.cases import Cases
from microcast.outlook.choice import choose
from microcast.outlook.methods import methods_for
from microcast.outlook.networks import cnn_lstm, weeks_network
from microcast.outlook.ranges import RULES
from microcast.outlook.stored import Range
from microcast.outlook.weeks import weeks_cases
from microcast.outlook.year import arima, year_cases
from microcast.scoring.metrics import mean, mse, rmse
from microcast.tuning.outlooks import SPACES
from microcast.tuning.problem import Figures, Problem, TrialPeriod
from microcast.tuning.search import Strategy, search
from microcast.tuning.workers import local_workers


def _every_method(name: Range, past: Cases, test: Cases) -> tuple[dict[str, Floats], Floats]:
    """Each method's forecasts and those served, with the band's margins. All is chosen on `past`, as for an owner."""
    methods = methods_for(name, OutlookSettings())
    choice = choose(RULES[name], methods, past)
    forecasts = {method: run(past, test) for method, run in methods.items()}
    return {"served": choice.blend(forecasts), **forecasts}, np.array([choice.margins(dates) for dates in test.dates])


def _validation_error(
    kind: str, past: Cases, lead: int, settings: WeeksNetworkSettings, period: TrialPeriod = "search"
) -> Figures:
    earlier, validation = RULES["weeks"].split(past)
    return {"RMSE": rmse(weeks_network(kind, settings, earlier, validation), validation.targets, axis=0)[lead - 1]}


def _as_published(run: Run, kind: str, past: Cases) -> WeeksNetworkSettings:
    """On raw temperatures. The genetic algorithm finds the shape by day 1's error, and day 15's then picks the lags."""
    space = {name: values for name, values in SPACES[WeeksNetworkSettings].items() if name != "lags"}
    problem = Problem(
        (), WeeksNetworkSettings(anomalies=False), space, partial(_validation_error, kind, past, 1), {}, ""
    )
    with local_workers(problem, run.workers) as workers:
        shape = search(problem, Strategy(trials=1 if run.quick else 30), workers, {}).trials[0].values
    candidates = [
        WeeksNetworkSettings(anomalies=False, lags=lags, **shape) for lags in ((7,) if run.quick else (7, 21, 36))
    ]
    return min(candidates, key=lambda settings: _validation_error(kind, past, 15, settings)["RMSE"])


def weeks(run: Run) -> None:
    cases, start = weeks_cases(read_periods(run.data / "papers" / "cheongju_daily.csv.gz")), np.datetime64("2008-01-01")
    past, test = cases.before(start), cases.since(start).scorable
    forecasts, margins = _every_method("weeks", past, test)
    for kind in ("ANN",) if run.quick else ("ANN", "RNN", "LSTM"):
        found = _as_published(run, kind, past)
        label = f"{kind} as published ({found.layers} x {found.units}, {found.epochs} epochs, {found.lags} lags)"
        forecasts[label] = weeks_network(kind, found, past, test)

    def errors(values: Floats) -> list[str]:
        seasons = season_of(test.dates[:, -1])
        by_season = [rmse(values[seasons == n, -1], test.targets[seasons == n, -1]) for n in range(len(SEASONS))]
        return [*figures(rmse(values, test.targets, axis=0)[[0, 2, 14]], 3), *figures(by_season)]

    header = ["RMSE in 2008-15, °C", "day 1", "day 3", "day 15", *(f"day 15, {season}" for season in SEASONS)]
    print_table(header, ([name, *errors(values)] for name, values in forecasts.items()))
    inside = np.where(np.isnan(test.targets), np.nan, np.abs(forecasts["served"] - test.targets) <= margins)
    print(f"\nThe 80 % band held {mean(inside):.0%}.")


def year(run: Run) -> None:
    cases, rows, held = year_cases(read_periods(run.data / "papers" / "szeged_monthly.csv")), [], []
    for tested in range(2016 if run.quick else 2012, 2017):
        start = np.datetime64(f"{tested}-01")
        past, test = cases.before(start), cases.since(start).take(slice(1))
        forecasts, margins = _every_method("year", past, test)
        forecasts["plain"] = arima(ArimaSettings(p=2, q=2, seasonal=False), past, test)
        errors = [mse(forecasts[name], test.targets) for name in ("served", "climatology", "ARIMA", "plain")]
        seeds = range(2 if run.quick else 10)
        runs = [mse(cnn_lstm(OutlookSettings().year_cnn_lstm, past, test, seed=seed), test.targets) for seed in seeds]
        rows.append([tested, *figures(errors), mean_and_spread(runs), f"{min(runs):.2f}"])
        held.append(np.abs(forecasts["served"] - test.targets) <= margins)
    print_table(
        ["MSE, °C²", "served", "climatology", "seasonal ARIMA", "ARIMA(2,0,2)", "CNN-LSTM", "its best seed"], rows
    )
    print(f"\nThe 80 % band held {np.mean(held):.0%}.")
