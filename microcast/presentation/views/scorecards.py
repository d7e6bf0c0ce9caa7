"""The scorecards of a day, a week, a month and all time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microcast.core.forecast import Kind
from microcast.core.series import Integers, to_stamp
from microcast.core.times import DAY
from microcast.presentation.report.weekly import WEEK
from microcast.presentation.views.context import ViewContext
from microcast.scoring.scorecards import score_columns
from microcast.scoring.totals import Totals, choose_scores, total
from microcast.scoring.windows import Windows, load_windows
from microcast.store.arrays import EARLIEST

PERIODS = {"Day": DAY, "Week": WEEK, "Month": 30 * DAY, "All time": None}


@dataclass(frozen=True)
class ScorecardsView:
    kind: Kind
    totals: dict[str, Totals | None]
    windows: Windows
    columns: dict[str, NDArray[Any]]
    first_rows: dict[str, int]
    """Each period's oldest window."""

    def rows(self, period: str, column: str, *, descending: bool) -> Integers:
        """The period's windows, sorted by one of `columns`. Undefined scores come last either way."""
        first = self.first_rows[period]
        name = "gain" if column == "winner" else column
        keys = self.columns[name][first:].astype(float)
        return first + np.argsort(-keys if descending else keys, kind="stable")


def load_scorecards(context: ViewContext, kind: Kind | None = None) -> ScorecardsView:
    settings = context.settings
    with context.reading() as db:
        kind, end = choose_scores(db, settings, context.now - WEEK, context.now, kind)
        windows = load_windows(db, settings, kind, EARLIEST, context.now)
    starts = {period: end - length if length else EARLIEST for period, length in PERIODS.items()}
    columns = score_columns(windows)
    return ScorecardsView(
        kind,
        {period: total(windows.within(start, end), settings.site.timezone) for period, start in starts.items()},
        windows,
        columns | {"gain": columns["model_mae"] - columns["microcast_mae"]},
        {period: int(np.searchsorted(columns["start"], to_stamp(start))) for period, start in starts.items()},
    )
