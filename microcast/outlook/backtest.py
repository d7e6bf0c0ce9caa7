"""What tomorrow's outlook would have said each evening."""

from dataclasses import dataclass
from datetime import date, datetime

import numpy as np

from microcast.config import Settings
from microcast.core.errors import NotEnoughDataError
from microcast.core.home import Home
from microcast.core.series import Floats
from microcast.outlook.cases import Cases
from microcast.outlook.choice import choose
from microcast.outlook.day import QUANTITIES, in_order
from microcast.outlook.methods import methods_for
from microcast.outlook.ranges import RULES
from microcast.outlook.record import load_record, with_neighbours
from microcast.scoring.metrics import mae, mean


@dataclass(frozen=True)
class DayBacktest:
    cases: Cases
    forecasts: dict[str, Floats]
    """Each method's, and the blend's under "served"."""
    margins: Floats

    def errors(self) -> dict[str, dict[str, float]]:
        """Method -> the MAE of each quantity."""
        scores = {name: mae(values, self.cases.targets, axis=0).tolist() for name, values in self.forecasts.items()}
        return {name: dict(zip(QUANTITIES, values, strict=True)) for name, values in scores.items()}

    def coverage(self) -> float:
        """The share of temperatures that lay in the band."""
        sizes = np.abs(self.forecasts["served"] - self.cases.targets)
        return float(mean(np.where(np.isnan(sizes), np.nan, sizes <= self.margins)))

    def csv(self) -> str:
        days = zip(self.cases.dates[:, 0], self.forecasts["served"], strict=True)
        rows = [",".join([str(day), *(f"{value:.2f}" for value in values)]) for day, values in days]
        return "\n".join([",".join(["date", *QUANTITIES]), *rows, ""])


def backtest_day(home: Home, settings: Settings, start: date, now: datetime) -> DayBacktest:
    """Methods are chosen and trained once, before `start`. Each day's input ends at 23:00 the day before.

    It uses readings alone. A correction of the reanalysis would rest on later readings.
    """
    record = load_record(home, settings, "day", now, year=start.year)
    record = with_neighbours(home, settings, record, only_current=False)
    cases = record.cases(settings.outlook)
    past, later = cases.before(np.datetime64(start)), cases.since(np.datetime64(start))
    record.require_enough(past, f" before {start}")
    if not len(later.scorable):
        raise NotEnoughDataError(f"There is no complete day of readings from {start} on.", "Choose an earlier date.")
    methods = methods_for("day", settings.outlook)
    choice = choose(RULES["day"], methods, past)
    forecasts = {name: method(past, later) for name, method in methods.items()}
    margins = np.array([choice.margins(dates) for dates in later.dates])
    return DayBacktest(later, {"served": in_order(choice.blend(forecasts)), **forecasts}, margins)
