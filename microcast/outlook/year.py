"""Monthly means for 12 months: the cases, and the methods that need no network."""

import warnings

import numpy as np

from microcast.config.outlook import ArimaSettings
from microcast.core.series import Floats, Series, windows
from microcast.outlook.cases import Cases
from microcast.scoring.metrics import mean

_YEARS_REMEMBERED = 10


def year_cases(months: Series) -> Cases:
    """From a row for every month, with `mean`. A case needs each month of the year to have been seen before."""
    origins = np.arange(len(months))
    before = windows(months["mean"], origins, 1 - 12 * _YEARS_REMEMBERED, 0)
    dates = months.time.astype("datetime64[M]")[:, None] + np.arange(1, 13)
    cases = Cases(dates, windows(months["mean"], origins, 1, 12), {"months": before})
    return cases.take(np.isfinite(climatology(cases, cases).sum(axis=1)))


def climatology(past: Cases, cases: Cases) -> Floats:
    """Each month's mean over the last ten years."""
    return np.asarray(mean(cases.inputs["months"].reshape(len(cases), _YEARS_REMEMBERED, 12), axis=1))


def recent_months(cases: Cases, count: int) -> Floats:
    """With climatology in the gaps."""
    months = cases.inputs["months"]
    return np.where(np.isnan(months), np.tile(climatology(cases, cases), _YEARS_REMEMBERED), months)[:, -count:]


def persistence(past: Cases, cases: Cases) -> Floats:
    """The last twelve months over again."""
    return recent_months(cases, 12)


def arima(settings: ArimaSettings, past: Cases, cases: Cases) -> Floats:
    """NaN throughout if these orders cannot be fitted to the record."""
    from statsmodels.tsa.arima.model import ARIMA

    def since_first(months: Floats) -> Floats:
        return months[np.isnan(months).argmin() :]

    series = since_first(np.append(past.inputs["months"][-1], past.targets[-1, 0]))
    yearly = (0, 1, 1, 12) if settings.seasonal else (0, 0, 0, 0)
    with warnings.catch_warnings():
        # They are about starting values and convergence. A poor fit shows in validation, and is then not served.
        warnings.simplefilter("ignore")
        try:
            model = ARIMA(series, order=(settings.p, settings.d, settings.q), seasonal_order=yearly)
            fitted = model.fit(cov_type="none")
            return np.array([fitted.apply(since_first(months)).forecast(12) for months in cases.inputs["months"]])
        except np.linalg.LinAlgError:
            return np.full(cases.dates.shape, np.nan)
