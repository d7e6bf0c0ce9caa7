"""Outlook: the next day, 15 days and 12 months, as the daemon last made them."""

from datetime import timedelta
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from microcast.outlook.stored import Outlook, Range, load_outlooks
from microcast.presentation.charts.terminal import Chart
from microcast.presentation.formatting import ago
from microcast.presentation.outlook_text import outlook_plot, outlook_table, outlook_warnings
from microcast.presentation.views.context import ViewContext

from ..pane import Pane
from ..widgets import Drawing, OptionRow, notices

_RANGES: dict[str, Range] = {"Next day": "day", "15 days": "weeks", "12 months": "year"}
_NOT_IN_DEMO = "The demo makes none. With your own station, the daemon makes them daily."


class OutlookPane(Pane[dict[Range, Outlook]]):
    TITLE = "Outlook"
    load = staticmethod(lambda context: load_outlooks(context.home))
    HELP = (
        "Longer ranges, refreshed daily. Each uses whichever method did best on your own record, and says when that "
        "is no better than climatology: the usual value for the time of year."
    )
    MAX_AGE = timedelta(seconds=30)
    BINDINGS: ClassVar[list[BindingType]] = [Binding("p", "period", "Period", tooltip="The next range")]

    def compose(self) -> ComposeResult:
        yield Horizontal(OptionRow(_RANGES, "Next day"), classes="choices")
        yield Static("Loading…", classes="empty")
        with Vertical(classes="body panel"):
            yield Static(id="notes")
            with Horizontal(id="ahead"):
                yield Drawing()
                yield VerticalScroll(Static(id="points"))

    def show(self, view: dict[Range, Outlook], context: ViewContext) -> None:
        name, settings, palette = _RANGES[self.query_one(OptionRow).chosen], context.settings, self.palette
        outlook = view.get(name)
        how = _NOT_IN_DEMO if self.session.demo else f"The daemon makes one daily, or run `microcast outlook {name}`."
        self.show_placeholder("" if outlook else f"No outlook yet.\n\n{how}")
        if not outlook:
            return
        self.query_one(".body").border_title = f"{outlook.title} · made {ago(context.now - outlook.made_at)}"
        notes = [
            notices(outlook_warnings(outlook, settings, context.now), palette),
            Text(outlook.verdict, palette.good if outlook.beats_climatology else palette.warning),
            Text(" ".join([f"Method: {outlook.method}.", *outlook.notes]), palette.muted),
        ]
        self.set_line("#notes", Text("\n").join(filter(None, notes)))
        self.query_one(Drawing).draw(lambda size: Chart(outlook_plot(outlook, settings), size.height, palette))
        self.query_one("#points", Static).update(outlook_table(outlook, settings, palette))

    def action_period(self) -> None:
        self.query_one(OptionRow).step(1)

    def on_option_row_changed(self) -> None:
        self.redraw()
