"""The search itself, on a problem whose answer is known."""

from concurrent.futures import Future
from dataclasses import replace

import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from microcast.config.outlook import WeeksNetworkSettings
from microcast.tuning.problem import Problem
from microcast.tuning.search import Strategy, grid, search
from microcast.tuning.workers import Workers

SPACE = {"units": IntDistribution(1, 20), "layers": IntDistribution(1, 3)}


def bowl(settings, period):
    return {"RMSE": abs(settings.units - 10) + abs(settings.layers - 2.0)}


PROBLEM = Problem((), WeeksNetworkSettings(), SPACE, bowl, {}, "")


def at_once(problem, count=1, calls=None):
    def submit(values, period):
        if calls is not None:
            calls.append(values)
        future = Future()
        future.set_result(problem.score(problem.settings_with(values), period))
        return future

    return Workers(submit, count)


@pytest.mark.parametrize("method", ["genetic", "tpe", "grid"])
def test_each_method_finds_the_bottom_whatever_the_workers_and_runs_nothing_twice(method):
    calls, strategy = [], Strategy(method, trials=40 if method == "tpe" else None)
    searched = search(PROBLEM, strategy, at_once(PROBLEM, calls=calls), {})
    assert searched.finished
    assert searched.trials[0].error <= 1
    assert len(calls) == len(searched.trials)
    assert search(PROBLEM, strategy, at_once(PROBLEM, count=3), {}) == searched


def test_the_genetic_defaults_are_the_papers_and_take_effect():
    assert (Strategy().population, Strategy().crossover, Strategy().mutation, Strategy().total(SPACE)) == (
        10,
        0.4,
        0.1,
        100,
    )
    frozen = search(PROBLEM, Strategy(crossover=0, mutation=0), at_once(PROBLEM), {})
    assert len(frozen.trials) <= 10 < len(search(PROBLEM, Strategy(), at_once(PROBLEM), {}).trials)


@pytest.mark.parametrize("method", ["genetic", "tpe", "grid"])
def test_a_search_that_ran_out_of_time_goes_on_to_the_same_end(method):
    known, calls, strategy = {}, [], Strategy(method, trials=24)
    first = search(PROBLEM, strategy, at_once(PROBLEM, calls=calls), known, seconds=0)
    assert (first.finished, len(calls)) == (False, 1)
    resumed = search(PROBLEM, strategy, at_once(PROBLEM, calls=calls), known)
    assert resumed == search(PROBLEM, strategy, at_once(PROBLEM), {})
    assert len(calls) == len(resumed.trials)


def test_a_model_that_cannot_be_fitted_comes_last():
    problem = replace(PROBLEM, score=lambda settings, period: {"RMSE": float("nan") if settings.layers < 3 else 1.0})
    assert search(problem, Strategy(trials=20), at_once(problem), {}).trials[0].values["layers"] == 3


def test_a_grid_has_every_choice_and_three_points_of_a_range():
    points = grid({"rate": FloatDistribution(0.001, 0.1, log=True), "on": CategoricalDistribution([True, False])})
    assert [point["rate"] for point in points] == pytest.approx([0.001, 0.001, 0.01, 0.01, 0.1, 0.1])
