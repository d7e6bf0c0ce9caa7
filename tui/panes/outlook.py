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
from microcast.presentation.views.source import Source

from ..pane import Pane
from ..widgets import Choice, Drawing, notices

_RANGES: dict[str, Range] = {"Next day": "day", "15 days": "weeks", "12 months": "year"}
_NOT_IN_DEMO = "The demo makes none. With your own station, the daemon makes them daily."


class OutlookPane(Pane[dict[Range, Outlook]]):
    TITLE = "Outlook"
    load = staticmethod(lambda source: load_outlooks(source.home))
    HELP = (
        "Longer ranges, refreshed daily. Each uses whichever method did best on your own record, and says when that "
        "is no better than climatology: the usual value for the time of year."
    )
    KEEPS_FOR = timedelta(seconds=30)
    BINDINGS: ClassVar[list[BindingType]] = [Binding("p", "period", "Period", tooltip="The next range")]

    def compose(self) -> ComposeResult:
        yield Horizontal(Choice(_RANGES, "Next day"), classes="choices")
        yield Static("Loading…", classes="empty")
        with Vertical(classes="body panel"):
            yield Static(id="notes")
            with Horizontal(id="ahead"):
                yield Drawing()
                yield VerticalScroll(Static(id="points"))

    def show(self, view: dict[Range, Outlook], source: Source) -> None:
        name, settings, palette = _RANGES[self.query_one(Choice).chosen], source.settings, self.palette
        outlook = view.get(name)
        how = _NOT_IN_DEMO if self.microcast.demo else f"The daemon makes one daily, or run `microcast outlook {name}`."
        self.say_empty("" if outlook else f"No outlook yet.\n\n{how}")
        if not outlook:
            return
        self.query_one(".body").border_title = f"{outlook.title} · made {ago(source.now - outlook.made_at)}"
        notes = [
            notices(outlook_warnings(outlook, settings, source.now), palette),
            Text(outlook.verdict, palette.good if outlook.beats_climatology else palette.warning),
            Text(" ".join([f"Method: {outlook.method}.", *outlook.notes]), palette.muted),
        ]
        self.put("#notes", Text("\n").join(filter(None, notes)))
        self.query_one(Drawing).draw(lambda size: Chart(outlook_plot(outlook, settings), size.height, palette))
        self.query_one("#points", Static).update(outlook_table(outlook, settings, palette))

    def action_period(self) -> None:
        self.query_one(Choice).step(1)

    def on_choice_changed(self) -> None:
        self.redraw()
