"""The station's normal for the time of year, as it could be known at each issue."""

from datetime import tzinfo

import numpy as np

from microcast.core.series import Floats, Series, Stamps
from microcast.outlook.linear import fit_climatology
from microcast.outlook.model_days import Issues, measured_days

YEARS = 10
YEARS_WITHOUT_REANALYSIS = 5
"""A shorter record's few warm and cold spells would pass for the seasons, so reanalysis gives their shape."""

_DAYS_OF_EACH_MONTH = 15
_LEAST_SHARED_DAYS, _MOST_SHARED_DAYS = 10, 60


def normals(
    issues: Issues, station: Series, reanalysis: Series, zone: tzinfo, offset: Floats, *, calendar_days: bool
) -> Floats:
    """(issues, leads, 3), NaN while none is known. It is fitted anew each month, on the days before that month.

    `offset` is (issues, 3): how much warmer than the weather model the station is. It corrects the reanalysis until
    the two have days in common.
    """
    ahead = issues.lead_dates
    dates = np.arange(ahead[0, 0] - 365 * YEARS, ahead[-1, 0])
    own, reanalysed = (measured_days(each, dates, zone, calendar_days=calendar_days) for each in (station, reanalysis))
    normal, months = np.full((*ahead.shape, 3), np.nan), ahead[:, 0].astype("datetime64[M]")
    for month in np.unique(months):
        rows, known = months == month, slice(int(np.searchsorted(dates, month)))
        for column in range(3):
            normal[rows, :, column] = _normal(
                dates[known], own[known, column], reanalysed[known, column], ahead[rows], offset[rows, column, None]
            )
    return normal


def _normal(dates: Stamps, own: Floats, reanalysed: Floats, wanted: Stamps, offset: Floats) -> Floats:
    def spans_the_year(values: Floats) -> bool:
        months = dates[np.isfinite(values)].astype("datetime64[M]").astype(int) % 12
        return bool(np.bincount(months, minlength=12).min() >= _DAYS_OF_EACH_MONTH)

    if not spans_the_year(reanalysed):
        return fit_climatology(dates, own)(wanted) if spans_the_year(own) else np.full(wanted.shape, np.nan)
    regional, differences = fit_climatology(dates, reanalysed)(wanted), own - reanalysed
    if spans_the_year(differences):
        return regional + fit_climatology(dates, differences)(wanted)
    latest = differences[np.isfinite(differences)][-_MOST_SHARED_DAYS:]
    return np.asarray(regional + (latest.mean() if len(latest) >= _LEAST_SHARED_DAYS else offset))
