"""The daily maximum for 15 days: the cases, and the methods that need no network."""

from collections.abc import Callable

import numpy as np

from microcast.config.outlook import MOST_LAGS
from microcast.core.series import Floats, Series, Stamps, windows
from microcast.outlook.cases import Cases
from microcast.outlook.linear import fit_climatology, ridge, standardised, with_seasons
from microcast.scoring.metrics import mean

DAYS_AHEAD = 15


def weeks_cases(days: Series) -> Cases:
    """From a row for every day, with `mean`, `min` and `max`."""
    origins = np.flatnonzero(~np.isnan(days["max"]))
    return Cases(
        days.time[origins, None] + np.arange(1, DAYS_AHEAD + 1),
        windows(days["max"], origins, 1, DAYS_AHEAD),
        {name: windows(days[name], origins, 1 - MOST_LAGS, 0) for name in ("max", "mean", "min")},
    )


def _usual(past: Cases, name: str) -> Callable[[Stamps], Floats]:
    return fit_climatology(past.dates[:, 0] - 1, past.inputs[name][:, -1])


def anomalies(past: Cases, cases: Cases, name: str = "max") -> Floats:
    """(cases, lags) of departures from climatology."""
    return cases.inputs[name] - _usual(past, name)(cases.dates[:, :1] + np.arange(-MOST_LAGS, 0))


def climatology(past: Cases, cases: Cases) -> Floats:
    return _usual(past, "max")(cases.dates)


def persistence(past: Cases, cases: Cases) -> Floats:
    return np.repeat(cases.inputs["max"][:, -1:], DAYS_AHEAD, axis=1)


def regression(past: Cases, cases: Cases) -> Floats:
    """Each lead directly. The minimum and the mean tell of cloud, and of whether a day was warming or cooling."""

    def summaries(cases: Cases) -> Floats:
        highs, means, lows = (anomalies(past, cases, name) for name in ("max", "mean", "min"))
        spells = [mean(means[:, -days:], axis=1) for days in (7, MOST_LAGS)]
        return np.column_stack([highs[:, -3:], means[:, -3:], lows[:, -3:], *spells])

    usual = summaries(past)
    known, wanted = standardised(usual, usual), standardised(summaries(cases), usual)
    known, wanted = with_seasons(known, known, past.dates[:, 0]), with_seasons(wanted, wanted, cases.dates[:, 0])
    return climatology(past, cases) + ridge(known, np.nan_to_num(past.targets - climatology(past, past)), wanted)
