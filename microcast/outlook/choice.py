"""Which methods an outlook blends, how far to trust them, and whether they beat climatology."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from microcast.core.series import Floats, Mask, Stamps
from microcast.core.text import count, percent
from microcast.outlook.calendar import SEASONS, season_of
from microcast.outlook.cases import Cases, Method
from microcast.outlook.ranges import Rules
from microcast.outlook.stored import Range
from microcast.scoring.bootstrap import Gain, gain_interval

BAND = 0.8
LEAST_VALIDATED = 30
"""A method that covers only some days, as the weather model does, needs this many to be judged on."""

_ERRORS_FOR_A_SEASON = 60

Forecasts = Mapping[str, Floats]


@dataclass(frozen=True)
class MethodChoice:
    rules: Rules
    weights: Mapping[str, Floats]
    """Each blended method's weight for each output."""
    validation: Cases
    forecasts: Forecasts
    """Each method's forecasts for the validation cases. The blend's are under "served"."""

    def blend(self, forecasts: Forecasts) -> Floats:
        return _blend(self.weights, forecasts)

    def errors(self, name: str = "served") -> Floats:
        return self.forecasts[name] - self.validation.targets

    def margins(self, dates: Stamps) -> Floats:
        """Half the width of the 80 % band for each output of a case, from errors in that season if there are enough."""
        sizes, seasons = np.abs(self.errors()), season_of(self.validation.dates)
        margins = []
        for output, season in enumerate(season_of(dates)):
            # Months are few, and one lead is as hard as another, so they are pooled.
            alike = ~np.isnan(sizes) & ((np.arange(len(dates)) == output) | (self.rules.unit == "month"))
            in_season = alike & (seasons == season)
            pool = sizes[in_season if in_season.sum() >= _ERRORS_FOR_A_SEASON else alike]
            margins.append(np.quantile(pool, BAND, method="weibull"))
        return np.array(margins)

    def gain(self, outputs: slice = slice(None)) -> Gain:
        """The gain of the blend over climatology."""
        ours, usual = self.errors()[:, outputs], self.errors("climatology")[:, outputs]
        return gain_interval(ours, usual, self.validation.dates[:, outputs])

    def scores(self, where: Mask | bool = True) -> dict[str, float]:
        targets = np.where(where, self.validation.targets, np.nan)
        scores = {name: self.rules.score(values, targets) for name, values in self.forecasts.items()}
        return {name: round(score, 3) for name, score in scores.items() if np.isfinite(score)}

    def scores_by_season(self) -> dict[str, dict[str, float]]:
        seasons = season_of(self.validation.dates)
        return {name: scores for n, name in enumerate(SEASONS) if (scores := self.scores(seasons == n))}


def choose(rules: Rules, methods: Mapping[str, Method], cases: Cases) -> MethodChoice:
    """Train every method on the earlier cases and compare them on the later ones."""
    past, validation = rules.split(cases)
    forecasts = {name: method(past, validation) for name, method in methods.items()}
    covered = {name: np.isfinite(values).all(axis=1) for name, values in forecasts.items()}
    judged = [name for name in methods if covered[name].sum() >= min(LEAST_VALIDATED, len(validation))]
    rows = np.all([covered[name] for name in judged], axis=0)
    validation, forecasts = validation.take(rows), {name: forecasts[name][rows] for name in judged}

    # A blend would look too good on the days that chose it, so each half is scored with the other's weights.
    first_half = (np.arange(len(validation)) < len(validation) // 2)[:, None]
    picks = [
        _weights(rules, forecasts, np.where(half, validation.targets, np.nan)) for half in (first_half, ~first_half)
    ]
    served = np.where(first_half, _blend(picks[1], forecasts), _blend(picks[0], forecasts))
    return MethodChoice(
        rules, _weights(rules, forecasts, validation.targets), validation, {"served": served, **forecasts}
    )


def _weights(rules: Rules, forecasts: Forecasts, targets: Floats) -> dict[str, Floats]:
    """The plain mean of the best few, as many as score best together. Fitted weights would follow the noise."""
    weights = {name: np.zeros(targets.shape[1]) for name in forecasts}
    for group in rules.groups:
        scores = {name: rules.score(values[:, group], targets[:, group]) for name, values in forecasts.items()}
        ranked = sorted(scores, key=scores.__getitem__)
        totals = np.cumsum([forecasts[name][:, group] for name in ranked], axis=0)
        best = 1 + int(np.argmin([rules.score(total / n, targets[:, group]) for n, total in enumerate(totals, 1)]))
        for name in ranked[:best]:
            weights[name][group] = 1 / best
    return {name: shares for name, shares in weights.items() if shares.any()}


def _blend(weights: Mapping[str, Floats], forecasts: Forecasts) -> Floats:
    return np.asarray(sum(shares * forecasts[name] for name, shares in weights.items()))


def describe_method(weights: Mapping[str, float]) -> str:
    *others, last = sorted(weights, key=weights.__getitem__, reverse=True)
    return f"a blend of {', '.join(others)} and {last}" if others else last


def judge(name: Range, choice: MethodChoice) -> tuple[bool, str]:
    """Whether it beat climatology by more than chance, and a sentence that says so."""
    tried = f"the last {count(len(choice.validation), choice.rules.unit)}"
    if name != "weeks":
        if (gain := choice.gain()).is_win:
            return True, f"It had {percent(gain.gain)} less error than climatology over {tried}."
    else:
        leads = range(len(choice.rules.quantities))
        if wins := list(takewhile(lambda gain: gain.is_win, (choice.gain(slice(n, n + 1)) for n in leads))):
            rest = f" From day {len(wins) + 1} on it is no better than climatology." if len(wins) < len(leads) else ""
            then = f" and {percent(wins[-1].gain)} less on day {len(wins)}" if len(wins) > 1 else ""
            return (
                True,
                f"It had {percent(wins[0].gain)} less error than climatology on day 1{then} over {tried}.{rest}",
            )
    return False, f"It was no better than climatology, the usual temperature for the time of year, over {tried}."
