"""Now: the readings, the next 12 hours, and how far to trust them."""

from datetime import timedelta
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Grid, Horizontal, Vertical
from textual.geometry import Size
from textual.widgets import Digits, Static

from microcast.core.staleness import forecast_is_old, station_is_silent
from microcast.core.text import DASH
from microcast.core.times import DAY
from microcast.presentation import score_text
from microcast.presentation.charts.terminal import Chart
from microcast.presentation.forecast_text import (
    coming_hours,
    forecast_sentence,
    forecast_table,
    forecast_warnings,
    thinned,
)
from microcast.presentation.formatting import ago, day
from microcast.presentation.report.text import errors_table
from microcast.presentation.views.context import ViewContext
from microcast.presentation.views.now import HOURS, Gauge, NowView, load_now

from ..pane import Pane
from ..widgets import Drawing, notices, prose, sparkline

_NO_DATA = (
    "No readings yet.\n\nRun `microcast daemon start` to collect them from your station,\n"
    "or `microcast import FILE` to read its exported files."
)
_NO_FORECAST = "No forecast yet. The daemon issues one every hour; `microcast status` says what it is waiting for."
_LEARNING = "Still learning: leave the daemon running, and scores appear within the hour."


class NowPane(Pane[NowView]):
    TITLE = "Now"
    load = staticmethod(load_now)
    HELP = (
        "The small graphs cover the last 24 hours. The chart shows the past 12 hours and the next 12: four readings "
        "in five should fall inside the band. The line under the forecast says how the last 7 days' forecasts fared."
    )
    MAX_AGE = timedelta(minutes=1)

    def compose(self) -> ComposeResult:
        yield Static("Loading…", classes="empty")
        with Vertical(classes="body"):
            yield Static(id="warnings")
            with Horizontal(id="conditions", classes="panel") as conditions:
                conditions.border_subtitle = f"graphs and ranges: last {HOURS} hours"
                yield Digits(id="temperature")
                yield Grid(*(Drawing() for _ in range(6)), id="gauges")
            with Vertical(id="forecast", classes="panel"):
                yield Static(id="sentence")
                yield Static(id="trust")
                with Horizontal():
                    yield Drawing(id="chart")
                    yield Drawing(id="hours")

    def show(self, view: NowView, context: ViewContext) -> None:
        settings, now, palette, forecast = context.settings, context.now, self.palette, view.forecast
        self.show_placeholder("" if view.read_at or view.plot.lines else _NO_DATA)
        age = ago(now - view.read_at) if view.read_at else "never"
        late = not view.read_at or now - view.read_at > view.live_for
        silent = station_is_silent(view.read_at, now, settings.alerts.silent_hours)
        warnings = forecast_warnings(forecast, settings, now) if forecast else []
        if silent and not (forecast and forecast.station_silent):
            warnings.insert(0, f"The station is silent (last reading: {age}). Run `microcast doctor`.")
        self.set_line("#warnings", notices(warnings, palette))

        conditions = self.query_one("#conditions").set_class(late, "-stale")
        conditions.border_title = f"NOT LIVE · last reading {age}" if late else f"Now · read {age}"
        degrees = context.units.temperature(view.temperature)
        self.query_one(Digits).update("--.-" if degrees == DASH else degrees.replace(" ", ""))
        for drawing, gauge in zip(self.query("#gauges Drawing").results(Drawing), view.gauges, strict=True):
            drawing.draw(partial(self._gauge, gauge))

        stale = bool(forecast and forecast_is_old(forecast.issued_at, now))
        title = "OLD FORECAST" if stale else "Next 12 hours"
        if forecast:
            title += f" · issued {ago(now - forecast.issued_at)} · {forecast.method}"
        self.query_one("#forecast").set_class(stale, "-stale").border_title = Text(title)
        sentence = Text(forecast_sentence(forecast, settings, now), "bold") if forecast else prose(_NO_FORECAST)
        self.set_line("#sentence", sentence)
        self.set_line("#trust", self._trust(view, context))
        blank = Text("\nThere is nothing to draw within 12 hours of now.", palette.muted)
        chart = self.query_one("#chart", Drawing)
        chart.draw(lambda size: Chart(view.plot, size.height, palette) if view.plot.lines else blank)
        self._show_hours(view, context)

    def _gauge(self, gauge: Gauge, size: Size) -> Text:
        palette, value = self.palette, f"{gauge.value} {gauge.mark}".strip()
        if size.height < 3:
            # Full-height bars would run into those of the line above.
            bars = sparkline([0.7 * level for level in gauge.levels], Size(max(size.width - 23, 0), 1))
            parts = [(f"{gauge.label:10}", palette.muted), (f"{value:13}", "bold"), (bars, palette.frost)]
        else:
            bars = sparkline(gauge.levels, Size(size.width, size.height - 3))
            parts = [(f"{gauge.label}\n", palette.muted), (f"{value}\n", "bold"), (f"{bars}\n", palette.frost)]
            parts.append((gauge.detail, palette.muted))
        return Text.assemble(*parts, no_wrap=True, overflow="ellipsis")

    def _trust(self, view: NowView, context: ViewContext) -> Text:
        if not view.week:
            return Text(_LEARNING if view.forecast else "", self.palette.muted)
        zone = context.settings.site.timezone
        when = "Last 7 days" if context.now - view.week_end < DAY else f"Week to {day(view.week_end, zone, year=True)}"
        verdict = score_text.verdict(view.week, context.settings).removeprefix("microcast ")
        return Text.assemble(
            (f"{when} ({score_text.label(view.kind, view.week)}): ", self.palette.muted),
            (verdict, getattr(self.palette, score_text.tone(view.week))),
        )

    def _show_hours(self, view: NowView, context: ViewContext) -> None:
        settings, palette, wide = context.settings, self.palette, self.is_wide
        hours = coming_hours(view.forecast, context.now) if view.forecast else []

        def draw(size: Size) -> RenderableType:
            table = forecast_table(thinned(hours, size.height - 1), settings, palette, narrow=not wide)
            if not (view.week and wide and size.height >= 20):
                return table
            heading = f"\nTypical miss in those 7 days, {context.units.unit('difference').label}"
            step = 1 if size.height >= 28 else 2 if size.height >= 22 else 3
            rows = dict(list(score_text.by_lead(view.week).items())[step - 1 :: step])
            leads = errors_table("Lead", rows, settings, palette, (size.width - 20) // 2)
            return Group(table, Text(heading, palette.muted), leads)

        drawing = self.query_one("#hours", Drawing)
        drawing.display = bool(hours)
        whole = forecast_table(hours, settings, palette, narrow=not wide)
        drawing.styles.width = self.app.console.measure(whole).maximum
        drawing.draw(draw)
