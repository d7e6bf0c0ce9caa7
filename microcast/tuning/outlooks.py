"""Searches over the settings of an outlook's models."""

from datetime import datetime
from functools import partial

from optuna.distributions import CategoricalDistribution as OneOf
from optuna.distributions import IntDistribution

from microcast.config import Settings
from microcast.config.outlook import (
    MOST_LAGS,
    ArimaSettings,
    CnnLstmSettings,
    DayNetworkSettings,
    OutlookSettings,
    WeeksNetworkSettings,
)
from microcast.config.sections import Section
from microcast.core.home import Home
from microcast.outlook.cases import Cases
from microcast.outlook.from_station import live_record
from microcast.outlook.ranges import RULES
from microcast.outlook.record import Record
from microcast.outlook.stored import Range
from microcast.tuning.problem import Figures, Problem, Space, TrialPeriod

# `tune`'s name for a model -> its range, and its name among that range's methods.
MODELS: dict[str, tuple[Range, str]] = {
    "day-mlp": ("day", "MLP"),
    "day-lstm": ("day", "LSTM"),
    "day-cnn": ("day", "CNN"),
    "weeks-ann": ("weeks", "ANN"),
    "weeks-rnn": ("weeks", "RNN"),
    "weeks-lstm": ("weeks", "LSTM"),
    "year-arima": ("year", "ARIMA"),
    "year-cnn-lstm": ("year", "CNN-LSTM"),
}

SPACES: dict[type[Section], Space] = {
    DayNetworkSettings: {
        "input": OneOf(["hourly", "daily"]),
        "days": OneOf([1, 3, 5, 10, 30]),
        "multitask": OneOf([True, False]),
        "units": OneOf([32, 64, 128]),
        "steps": OneOf([200, 400, 800]),
    },
    WeeksNetworkSettings: {
        "layers": IntDistribution(1, 3),
        "units": IntDistribution(1, 20),
        "epochs": IntDistribution(20, 300),
        "lags": IntDistribution(7, MOST_LAGS),
    },
    ArimaSettings: {
        "p": IntDistribution(0, 4),
        "d": IntDistribution(0, 1),
        "q": IntDistribution(0, 4),
        "seasonal": OneOf([True, False]),
    },
    CnnLstmSettings: {
        "months": OneOf([12, 24, 36]),
        "units": OneOf([8, 16, 32, 64]),
        "steps": OneOf([50, 100, 200, 400]),
    },
}


def outlook_problem(home: Home, settings: Settings, model: str, until: datetime) -> Problem:
    name, table = MODELS[model][0], model.replace("-", "_")
    record = live_record(home, settings, name, until)
    cases = record.cases(settings.outlook)
    record.require_enough(cases)
    periods = {period: scored.dates[[0, -1], 0] for period, (_, scored) in _periods(name, cases).items()}
    current = getattr(settings.outlook, table)
    return Problem(
        ("outlook", table),
        current,
        SPACES[type(current)],
        partial(_score, record, model),
        {period: f"{first} to {last}" for period, (first, last) in periods.items()},
        cases.fingerprint(),
    )


def _periods(name: Range, cases: Cases) -> dict[TrialPeriod, tuple[Cases, Cases]]:
    """For each, the cases to learn from and those to score."""
    count = min(len(cases.scorable) // 4, RULES[name].most_validated)
    earlier, later = cases.split(count)
    return {"search": earlier.split(count), "later": (earlier, later)}


def _score(record: Record, model: str, candidate: Section, period: TrialPeriod) -> Figures:
    from microcast.outlook.methods import methods_for

    (name, method), settings = MODELS[model], OutlookSettings.model_validate({model.replace("-", "_"): candidate})
    past, scored = _periods(name, record.cases(settings))[period]
    forecasts = methods_for(name, settings)[method](past, scored)
    return {RULES[name].metric: RULES[name].score(forecasts, scored.targets)}
