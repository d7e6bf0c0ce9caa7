"""How the station differs from the weather model, by time of day, season and weather."""

import calendar
import math
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from microcast.core.physics import sun_height
from microcast.core.series import Floats, Mask, Series
from microcast.core.times import DAY
from microcast.presentation.formatting import Clock, Units
from microcast.presentation.views.context import ViewContext
from microcast.scoring.metrics import mean, ratio
from microcast.store.scores import load_freshest_model

YEARS = 3
WINDS = {"Calm": (0, 1.5), "Light": (1.5, 3), "Breezy": (3, math.inf)}
"""In m/s, by the weather model."""

_WEATHER = ("temperature_2m", "cloud_cover", "wind_speed_10m", "shortwave_radiation")
_LEAST_PER_HOUR = 3
_LEAST_PER_WEATHER = 12
# A poor radiation shield errs by a degree or more in still sunshine, and by little under cloud or in wind.
_SUN_EXCESS = 1.0
_WIND_RELIEF = 0.5


@dataclass(frozen=True)
class MicroclimateView:
    """Mean differences, station minus weather model, in °C. NaN where there are too few hours."""

    hours: int
    by_month: dict[str, list[float]]
    """Each month has a value for each local hour of the day."""
    by_sky: dict[str, list[float]]
    """Each sky has a value for each of WINDS."""
    scale: float
    """A difference that deserves the strongest colour."""
    finding: str
    warning: str
    """Empty unless the pattern is that of a sensor heated by the sun."""


def load_microclimate(context: ViewContext) -> MicroclimateView:
    settings, site = context.settings, context.settings.site
    start = settings.history_start(context.now - YEARS * 365 * DAY)
    with context.reading() as db:
        rows = load_freshest_model(db, settings.forecast.model, start, context.now, _WEATHER)
    rows = rows.take(~np.isnan(rows["observed"] - rows["temperature_2m"]))
    difference = rows["observed"] - rows["temperature_2m"]

    local = (datetime.fromtimestamp(second, site.timezone) for second in rows.time.view(np.int64).tolist())
    cell = np.array([24 * (time.month - 1) + time.hour for time in local], int)
    sums, counts = (np.bincount(cell, weights, 12 * 24).reshape(12, 24) for weights in (difference, None))
    grid = ratio(sums, counts, least=_LEAST_PER_HOUR - 1)

    skies, wind = _skies(rows, site.latitude, site.longitude), rows["wind_speed_10m"]
    winds = [(wind >= least) & (wind < most) for least, most in WINDS.values()]
    by_sky = {sky: [_typical(difference[under & blowing]) for blowing in winds] for sky, under in skies.items()}
    still_sun, aired_sun = (_typical(difference[skies["Sunny day"] & hours]) for hours in (winds[0], ~winds[0]))
    dull = _typical(difference[skies["Cloudy day"]])
    sun_heated = still_sun - max(dull, 0) >= _SUN_EXCESS and still_sun - aired_sun >= _WIND_RELIEF

    warning = (
        f"The sensor may be heated by the sun: it reads {context.units.difference(still_sun - dull)} higher in "
        "still sunshine than under cloud, and less so in wind. Shade it or fit a better radiation shield."
    )
    return MicroclimateView(
        len(rows),
        {
            month: row.tolist()
            for month, row in zip(calendar.month_abbr[1:], grid, strict=True)
            if np.isfinite(row).any()
        },
        {sky: row for sky, row in by_sky.items() if np.isfinite(row).any()},
        float(np.nanmax(np.abs(np.append(grid, 2)))),
        _finding(ratio(sums.sum(0), counts.sum(0), least=_LEAST_PER_HOUR - 1), difference, context),
        warning if sun_heated else "",
    )


def hour_headings(clock: Clock) -> list[str]:
    """For the columns of `by_month`, in at most three characters."""
    return [f"{hour % 12 or 12}{'ap'[hour // 12]}" if clock.twelve_hours else f"{hour:02}" for hour in range(24)]


def wind_headings(units: Units) -> list[str]:
    """For the columns of `by_sky`."""
    return [
        f"{name} from {units.format('wind_speed', least)}"
        if most == math.inf
        else f"{name} below {units.format('wind_speed', most)}"
        for name, (least, most) in WINDS.items()
    ]


def _typical(differences: Floats) -> float:
    return float(mean(differences)) if len(differences) >= _LEAST_PER_WEATHER else math.nan


def _skies(rows: Series, latitude: float, longitude: float) -> dict[str, Mask]:
    # Radiation is the mean of the hour before its stamp. Twilight belongs to no class.
    height = sun_height(rows.time - np.timedelta64(30, "m"), latitude, longitude)
    day, night, cloud = height > 0.15, height < 0, rows["cloud_cover"]
    # Imported weather-model rows may lack cloud cover. Then sunshine, against Haurwitz's clear sky, tells by day.
    clear_sky = 1098 * height * np.exp(-0.057 / height.clip(0.15))
    clearness = ratio(rows["shortwave_radiation"], clear_sky)
    return {
        "Sunny day": day & np.where(np.isnan(cloud), clearness >= 0.7, cloud <= 50),
        "Cloudy day": day & np.where(np.isnan(cloud), clearness < 0.7, cloud > 50),
        "Clear night": night & (cloud <= 50),
        "Cloudy night": night & (cloud > 50),
        "Night": night & np.isnan(cloud),
    }


def _finding(by_hour: Floats, difference: Floats, context: ViewContext) -> str:
    if np.isnan(by_hour).all():
        return ""

    def compared(celsius: float) -> str:
        return f"{context.units.difference(abs(celsius))} {'warmer' if celsius >= 0 else 'colder'}"

    low, high = int(np.nanargmin(by_hour)), int(np.nanargmax(by_hour))
    return (
        f"On average the station is {compared(mean(difference))} than {context.settings.model_label}: "
        f"from {compared(by_hour[low])} at {context.clock.hour(low)} "
        f"to {compared(by_hour[high])} at {context.clock.hour(high)}."
    )
