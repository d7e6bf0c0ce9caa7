"""Which methods to serve, how far to trust them, and whether they beat climatology."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from microcast.core.series import Floats, Mask, Stamps
from microcast.outlook.calendar import SEASONS, season_of
from microcast.outlook.cases import Cases, Method
from microcast.outlook.ranges import Rules
from microcast.scoring.bootstrap import Gain, gain_interval

BAND = 0.8
LEAST_VALIDATED = 30
"""A method that covers only some days, as the weather model does, needs this many to be judged on."""

_ERRORS_FOR_A_SEASON = 60

Forecasts = Mapping[str, Floats]


@dataclass(frozen=True)
class Choice:
    rules: Rules
    weights: Mapping[str, Floats]
    """Of each method that is served, for each output."""
    validation: Cases
    forecasts: Forecasts
    """Each method's for the validation cases, and the blend's under "served"."""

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
        """Over climatology."""
        ours, usual = self.errors()[:, outputs], self.errors("climatology")[:, outputs]
        return gain_interval(ours, usual, self.validation.dates[:, outputs])

    def scores(self, where: Mask | bool = True) -> dict[str, float]:
        targets = np.where(where, self.validation.targets, np.nan)
        scores = {name: self.rules.score(values, targets) for name, values in self.forecasts.items()}
        return {name: round(score, 3) for name, score in scores.items() if np.isfinite(score)}

    def scores_by_season(self) -> dict[str, dict[str, float]]:
        seasons = season_of(self.validation.dates)
        return {name: scores for n, name in enumerate(SEASONS) if (scores := self.scores(seasons == n))}


def choose(rules: Rules, methods: Mapping[str, Method], cases: Cases) -> Choice:
    """Train every method on the earlier cases and compare them on the later ones."""
    past, validation = rules.split(cases)
    forecasts = {name: method(past, validation) for name, method in methods.items()}
    covered = {name: np.isfinite(values).all(axis=1) for name, values in forecasts.items()}
    judged = [name for name in methods if covered[name].sum() >= min(LEAST_VALIDATED, len(validation))]
    rows = np.all([covered[name] for name in judged], axis=0)
    validation, forecasts = validation.take(rows), {name: forecasts[name][rows] for name in judged}

    # A blend picked on the very days that score it would look too good, so each half is served by the other's pick.
    first_half = (np.arange(len(validation)) < len(validation) // 2)[:, None]
    picks = [
        _weights(rules, forecasts, np.where(half, validation.targets, np.nan)) for half in (first_half, ~first_half)
    ]
    served = np.where(first_half, _blend(picks[1], forecasts), _blend(picks[0], forecasts))
    return Choice(rules, _weights(rules, forecasts, validation.targets), validation, {"served": served, **forecasts})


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
