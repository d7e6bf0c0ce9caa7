"""A search's result as text and as JSON."""

import math
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.core.text import count, number
from microcast.presentation.formatting import Units
from microcast.tuning.search import SearchTrial
from microcast.tuning.tune import Tuned

_TRIALS_SHOWN = 10


def _figure(name: str, value: float, units: Units) -> str:
    if name.startswith("R²"):
        return number(value, 4)
    return units.format("squared_difference" if name == "MSE" else "difference", value, digits=3)


def _setting(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value).lower()


def _outcome(tuned: Tuned, units: Units) -> str:
    if not tuned.problem.table:
        return "This is a comparison only: no setting changes."
    if not (contest := tuned.contest):
        return "Nothing did better than the current settings, which stay."
    metric = next(iter(contest.winner.figures))
    ours, theirs = (_figure(metric, trial.error, units) for trial in (contest.winner, contest.current))
    result = (
        f"On {tuned.problem.periods['later']}, which the search never saw, the winner's {metric} was {ours} "
        f"against {theirs} for the current settings."
    )
    if tuned.adopted:
        return f"{result} Adopted: it now stands under [{'.'.join(tuned.problem.table)}] in the config."
    return f"{result} They stay{', as you asked' if contest.won else ''}."


def render_tuned(tuned: Tuned, settings: Settings) -> Group:
    units, trials = Units.of(settings), tuned.searched.trials
    table = Table(box=None, pad_edge=False)
    for column in (*trials[0].values, *trials[0].figures) if trials else ():
        table.add_column(column, justify="right")
    for values, figures in trials[:_TRIALS_SHOWN]:
        table.add_row(*map(_setting, values.values()), *(_figure(*figure, units) for figure in figures.items()))
    data = " of simulated readings" if settings.site.simulated else ""
    resumed = f", going on from {count(tuned.resumed, 'earlier trial')}" if tuned.resumed else ""
    lines = [_outcome(tuned, units)]
    if tuned.adopted and tuned.problem.table == ("maximus",) and not settings.uses_maximus:
        lines.append("Maximus is used only once [maximus] enabled is true.")
    if not tuned.searched.finished:
        lines.append("The time ran out. Run the same command to go on.")
    heading = (
        f"The best of {count(len(trials), 'different trial')}, on {tuned.problem.periods['search']}{data}{resumed}:"
    )
    return Group(Text(heading), table, Text("\n".join(["", *lines])))


def tuned_json(tuned: Tuned, settings: Settings) -> dict[str, Any]:
    """Errors are in °C, and null for a model that could not be fitted."""

    def plain(trial: SearchTrial) -> dict[str, Any]:
        scores = {name: value if math.isfinite(value) else None for name, value in trial.figures.items()}
        return {"settings": trial.values, "scores": scores}

    contest = tuned.contest
    return {
        "simulated": settings.site.simulated,
        "periods": dict(tuned.problem.periods),
        "finished": tuned.searched.finished,
        "resumed": tuned.resumed,
        "trials": [plain(trial) for trial in tuned.searched.trials],
        "later": {"winner": plain(contest.winner), "current": plain(contest.current)} if contest else None,
        "adopted": tuned.adopted,
    }
