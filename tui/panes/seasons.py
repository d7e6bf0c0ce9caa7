"""Seasons: frost dates, each year's counts, and the station's records."""

from typing import ClassVar

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from microcast.outlook.seasons import Seasons, load_seasons
from microcast.presentation.charts.terminal import Chart
from microcast.presentation.seasons_text import COUNTS, SeasonsText, findings_table, records_table, years_table
from microcast.presentation.views.context import ViewContext

from ..pane import Pane
from ..widgets import LaidOutOnce

_NO_READINGS = "No readings yet.\n\nLeave the daemon running, or bring in earlier years with `microcast import`."
_ROWS_BESIDE_CHARTS = 24
"""What the frame, the findings and the table's headings take."""


def _load(context: ViewContext, turns: int) -> list[Seasons]:
    """Empty without readings. Each press of the key turns to the owner's next threshold."""
    thresholds = context.settings.alerts.frost_thresholds
    with context.reading() as db:
        seasons = load_seasons(db, context.settings, context.now, thresholds[turns % len(thresholds)])
    return [seasons] if seasons else []


class SeasonsPane(Pane[list[Seasons]]):
    TITLE = "Seasons"
    load = staticmethod(_load)
    HELP = (
        "Your garden's years, from your own readings. A night runs from 18:00 to 09:00 and bears the morning's date. "
        "Each row is a summer and the winter after it. A figure with a star lacks readings: such a year never makes "
        "a safe date milder, and it is compared with earlier years only on the days that it has."
    )
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f", "threshold", "Frost", tooltip="Your next frost threshold")]
    # With a scrollbar that is always there, nothing has to be laid out again at another width.
    DEFAULT_CSS = "SeasonsPane VerticalScroll { scrollbar-gutter: stable; }"
    _turns = 0

    def compose(self) -> ComposeResult:
        yield Static("Loading…", classes="empty")
        with VerticalScroll(classes="body"):
            for name in ("frost-dates", "years", "growth", "records"):
                yield Static(id=name, classes="panel")

    def selection(self) -> tuple[object, ...]:
        return (self._turns,)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        context = self.session.context()
        return action != "threshold" or bool(context and len(context.settings.alerts.frost_thresholds) > 1)

    def action_threshold(self) -> None:
        self._turns += 1
        self.reload_soon()

    def show(self, view: list[Seasons], context: ViewContext) -> None:
        self.show_placeholder("" if view else _NO_READINGS)
        if not view:
            return
        text, palette = SeasonsText(view[0], context.settings), self.palette
        years = Group(years_table(text, palette, wide=self.is_wide), Text(text.key(), palette.muted))
        self._fill("#frost-dates", text.title, findings_table(text))
        self._fill("#years", "Year by year", years)
        self._fill("#records", text.records_title, records_table(text, palette, columns=3 if self.is_wide else 1))
        self._fill("#growth", "Against earlier years", self._charts(text) if self.is_wide else None)

    def _fill(self, selector: str, title: str, content: Table | Group | None) -> None:
        panel = self.query_one(selector, Static)
        panel.border_title, panel.display = title, content is not None
        panel.update(LaidOutOnce(content or ""))

    def _charts(self, text: SeasonsText) -> Table | None:
        height = min(max(self.app.size.height - _ROWS_BESIDE_CHARTS - len(text.seasons.years), 9), 18)
        plots = {heading: plot for name, heading in COUNTS.items() if (plot := text.plot(name))}
        table = Table(box=None, pad_edge=False, expand=True)
        for heading in plots:
            table.add_column(heading, ratio=1)
        table.add_row(*(Chart(plot, height, self.palette) for plot in plots.values()))
        return table if plots else None
