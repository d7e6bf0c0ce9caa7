"""Microclimate: heat maps of the station minus the weather model."""

import math
from collections.abc import Iterable, Mapping

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from microcast.core.text import count
from microcast.presentation.formatting import Units
from microcast.presentation.views.context import ViewContext
from microcast.presentation.views.microclimate import (
    YEARS,
    MicroclimateView,
    hour_headings,
    load_microclimate,
    wind_headings,
)

from ..pane import Pane
from ..themes import mix
from ..widgets import notices

_LEARNING = (
    "Still learning: this needs three days of readings beside the weather model.\n\n"
    "Leave the daemon running, or run `microcast backfill` to fetch the past."
)


class MicroclimatePane(Pane[MicroclimateView]):
    TITLE = "Microclimate"
    load = staticmethod(load_microclimate)
    HELP = (
        f"The mean of the station minus the weather model, over up to {YEARS} years. Red with a plus: the station is "
        "warmer. Blue with a minus: it is colder. A dot: too few hours to say. Sky and wind are the weather model's. "
        "These habits are much of what microcast corrects."
    )

    def compose(self) -> ComposeResult:
        yield Static("Loading…", classes="empty")
        with VerticalScroll(classes="body"):
            yield Static(id="findings")
            yield Static(id="months", classes="panel")
            yield Static(id="skies", classes="panel")

    def show(self, view: MicroclimateView, context: ViewContext) -> None:
        self.show_placeholder("" if view.by_month else _LEARNING)
        units, size = context.units, self.app.size
        warning = notices([view.warning] if view.warning else [], self.palette)
        self.set_line("#findings", Text("\n").join(filter(None, [Text(view.finding, "bold"), warning])))

        tall = size.height >= max(2 * len(view.by_month) + 22, 38)
        # Three characters would fill a narrow cell, so there every other hour goes without a heading.
        crowded = context.clock.twelve_hours and not self.is_wide
        hours = ["" if crowded and hour % 2 else each for hour, each in enumerate(hour_headings(context.clock))]
        width = min(max((size.width - 8) // 24, 2), 7)
        self.set_line("#months", self._heat_map(view.by_month, hours, view.scale, units, width, tall=tall))
        self.query_one("#months").border_title = (
            f"Station minus {context.settings.model_label} by hour, {units.unit('difference').label} · "
            f"{count(view.hours, 'hour')}"
        )
        skies = self._heat_map(view.by_sky, wind_headings(units), view.scale, units, 21, tall=False)
        self.set_line("#skies", skies if view.by_sky else Text())
        self.query_one("#skies").border_title = "By sky and wind"

    def _heat_map(
        self,
        rows: Mapping[str, list[float]],
        headings: Iterable[str],
        scale: float,
        units: Units,
        width: int,
        *,
        tall: bool,
    ) -> Text:
        """Every cell holds its number, so the map reads without colour too."""
        palette, margin = self.palette, max(map(len, rows), default=0) + 1
        align = ">" if width < 5 else "^"
        lines = [Text(" " * margin + "".join(f"{heading:{align}{width}}" for heading in headings), palette.muted)]
        for label, row in rows.items():
            numbers, padding = Text(f"{label:{margin}}"), Text(" " * margin)
            for value in row:
                shown, style = "·", palette.muted
                if not math.isnan(value):
                    shown = units.number("difference", value, digits=int(width >= 5), signed=True)
                    style = self._heat(value / scale)
                numbers.append(f"{shown.rjust(min(width, 4)):{align}{width}}", style)
                padding.append(" " * width, style)
            lines += [numbers, padding] if tall else [numbers]
        return Text("\n", no_wrap=True, overflow="crop").join(lines)

    def _heat(self, strength: float) -> str:
        palette = self.palette
        if not palette.background:
            return "bold" if abs(strength) > 0.5 else "" if abs(strength) > 0.25 else "dim"
        colour = palette.bad if strength > 0 else palette.frost
        return f"{palette.station} on {mix(palette.background, colour, 0.62 * min(abs(strength), 1))}"
