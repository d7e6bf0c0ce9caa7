"""Choosing trials with Optuna, and running them.

Optuna is asked for a fixed number at a time and told their results in order, so the course of a search does not
depend on the workers. That also makes resuming simple: the search is run again, and known trials cost nothing.
"""

import math
import time
from collections.abc import Callable, MutableMapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from microcast.tuning.problem import Figures, Problem, Space, TrialValues
from microcast.tuning.workers import Workers

_TPE_AT_A_TIME = 4


@dataclass(frozen=True)
class Strategy:
    """The defaults are the paper's: ten generations of ten."""

    method: Literal["genetic", "tpe", "grid"] = "genetic"
    trials: int | None = None
    population: int = 10
    crossover: float = 0.4
    mutation: float = 0.1
    seed: int = 0

    def total(self, space: Space) -> int:
        if self.method == "grid":
            return len(grid(space)[: self.trials])
        return self.trials or 10 * self.population


class SearchTrial(NamedTuple):
    values: TrialValues
    figures: Figures

    @property
    def error(self) -> float:
        """Infinite if the model could not be fitted."""
        error = next(iter(self.figures.values()))
        return error if math.isfinite(error) else math.inf


class Searched(NamedTuple):
    trials: list[SearchTrial]
    """Best first, without repeats."""
    finished: bool


def search(
    problem: Problem,
    strategy: Strategy,
    workers: Workers,
    known: MutableMapping[str, Figures],
    *,
    seconds: float = math.inf,
    on_progress: Callable[[int], None] = lambda done: None,
) -> Searched:
    """Adds each result to `known`. Only the very first trial may start after `seconds`."""
    deadline, total = time.monotonic() + seconds, strategy.total(problem.space)
    study, at_a_time = _study(problem.space, strategy)
    tried: dict[str, SearchTrial] = {}
    finished = True
    for done in range(0, total, at_a_time):
        asked = [study.ask(dict(problem.space)) for _ in range(min(at_a_time, total - done))]
        keys = [problem.key(trial.params) for trial in asked]
        values = {key: trial.params for key, trial in zip(keys, asked, strict=True)}
        waiting = [key for key in values if key not in known]
        running: dict[Future[Figures], str] = {}
        while True:
            on_progress(done + sum(key in known for key in keys))
            while waiting and len(running) < workers.count and (time.monotonic() < deadline or not (known or running)):
                running[workers.submit(values[waiting[0]], "search")] = waiting[0]
                waiting.pop(0)
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                known[running.pop(future)] = future.result()
        tried |= {key: SearchTrial(values[key], known[key]) for key in values if key in known}
        if not (finished := not waiting):
            break
        for key, trial in zip(keys, asked, strict=True):
            study.tell(trial, tried[key].error)
    return Searched(sorted(tried.values(), key=lambda trial: trial.error), finished)


def _study(space: Space, strategy: Strategy) -> tuple[optuna.Study, int]:
    """Give the study, and the number of trials to ask it for at a time."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    if strategy.method == "genetic":
        # With a single objective, NSGA-II is a plain genetic algorithm that keeps its best.
        sampler = optuna.samplers.NSGAIISampler(
            population_size=strategy.population,
            crossover_prob=strategy.crossover,
            mutation_prob=strategy.mutation,
            seed=strategy.seed,
        )
        return optuna.create_study(sampler=sampler), strategy.population
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=strategy.seed))
    if strategy.method == "tpe":
        return study, _TPE_AT_A_TIME
    # Queued, because Optuna's own grid sampler works only inside `Study.optimize`.
    for values in grid(space):
        study.enqueue_trial(values)
    return study, strategy.total(space)


def grid(space: Space) -> list[TrialValues]:
    return [dict(zip(space, values, strict=True)) for values in product(*map(_grid_values, space.values()))]


def _grid_values(setting: BaseDistribution) -> list[Any]:
    """Every choice, or the ends and the middle of a range."""
    if isinstance(setting, CategoricalDistribution):
        return list(setting.choices)
    assert isinstance(setting, IntDistribution | FloatDistribution)
    values = (np.geomspace if setting.log else np.linspace)(setting.low, setting.high, 3)
    return sorted(set(values.astype(type(setting.low)).tolist()))
