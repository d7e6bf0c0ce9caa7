"""What a search is about."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from optuna.distributions import BaseDistribution

from microcast.config.sections import Section

TrialValues = dict[str, Any]
"""Setting -> value."""

Figures = dict[str, float]
"""Name -> score. The first is the error that the search makes small."""

TrialPeriod = Literal["search", "later"]
Space = Mapping[str, BaseDistribution]

# torch has one random generator for the whole process, which the threads of a Dask worker would share.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Problem:
    """It is sent to other processes and machines, so it holds its data, and none of the owner's keys."""

    table: tuple[str, ...]
    """Where the settings stand in the config. Empty for a comparison that changes nothing."""
    current: Section
    space: Space
    score: Callable[[Any, TrialPeriod], Figures]
    """Scores settings like `current` on a period, after training on what came before it."""
    periods: Mapping[TrialPeriod, str]
    """The dates of each period, as text."""
    fingerprint: str
    """A hash of the data."""

    def settings_with(self, values: TrialValues) -> Section:
        return self.current.model_copy(update=values)

    def key(self, values: TrialValues) -> str:
        return self.settings_with(values).model_dump_json()


def run_trial(problem: Problem, values: TrialValues, period: TrialPeriod) -> Figures:
    with _one_at_a_time:
        return problem.score(problem.settings_with(values), period)
