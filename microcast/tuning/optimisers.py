"""Adam, NAdam and RMSprop compared on a next-hour LSTM, over ten seeds."""

from functools import partial

import numpy as np
from optuna.distributions import CategoricalDistribution as OneOf
from torch import nn

from microcast.config.sections import Section
from microcast.core.errors import NotEnoughDataError
from microcast.core.series import Series, windows
from microcast.learning.fitting import Examples, Recipe, predict
from microcast.outlook.cases import fingerprint
from microcast.outlook.networks import Recurrent, trained
from microcast.scoring.metrics import r_squared, rmse
from microcast.tuning.problem import Figures, Problem, Space, TrialPeriod

HOURS = 1358
"""The paper used this many hours."""

_LEAST_HOURS = 7 * 24
_HOURS_READ = 6

_SPACE: Space = {"optimiser": OneOf(["adam", "nadam", "rmsprop"]), "epochs": OneOf([50, 100, 200])}


class NextHour(Section):
    """The defaults are the paper's winner."""

    optimiser: str = "adam"
    epochs: int = 100
    seeds: int = 10


def optimisers_problem(hours: Series) -> Problem:
    """Use the latest temperatures of an hourly grid, and score on the last fifth of them."""
    examples = windows(hours["temperature"], np.arange(len(hours)), -_HOURS_READ, 0)
    rows = np.flatnonzero(~np.isnan(examples).any(axis=1))[-HOURS:]
    if len(rows) < _LEAST_HOURS:
        raise NotEnoughDataError(
            f"Comparing optimisers needs {_LEAST_HOURS} unbroken hours of readings, and there are {len(rows)}.",
            "`microcast import` and `microcast backfill` add history.",
        )
    examples, learnt = examples[rows], len(rows) * 4 // 5
    every = Examples([examples[:, :-1, None]], examples[:, -1:])
    score = partial(_score, every.take(slice(learnt)), every.take(slice(learnt, None)))
    first, last = hours.time[rows[[learnt, -1]]].astype("datetime64[D]")
    return Problem((), NextHour(), _SPACE, score, {"search": f"{first} to {last}"}, fingerprint(examples))


def _score(past: Examples, scored: Examples, settings: NextHour, period: TrialPeriod) -> Figures:
    runs = []
    for seed in range(settings.seeds):
        recipe = Recipe(settings.epochs, batch_size=32, optimiser=settings.optimiser, seed=seed)
        network = trained(lambda: Recurrent(nn.LSTM(1, 50, batch_first=True)), past, recipe)
        forecasts = predict(network, scored.inputs)
        runs.append((rmse(forecasts, scored.targets), r_squared(forecasts, scored.targets)))
    (error, fit), (error_spread, fit_spread) = np.mean(runs, axis=0).tolist(), np.std(runs, axis=0).tolist()
    return {"RMSE": error, "RMSE spread": error_spread, "R²": fit, "R² spread": fit_spread}
