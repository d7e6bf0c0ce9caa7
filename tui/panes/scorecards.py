"""Scorecards: totals for four periods, error by lead, and a row for each window."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.geometry import Size
from textual.widgets import Static

from microcast.core.forecast import Kind
from microcast.core.text import DASH
from microcast.presentation import score_text
from microcast.presentation.forecast_text import short_label
from microcast.presentation.report.text import errors_table
from microcast.presentation.views.context import ViewContext
from microcast.presentation.views.scorecards import PERIODS, ScorecardsView, load_scorecards
from microcast.scoring.totals import Totals

from ..pane import Pane
from ..widgets import Drawing, OptionRow, prose
from .window_table import WindowTable


class ScorecardsPane(Pane[ScorecardsView]):
    TITLE = "Scorecards"
    load = staticmethod(load_scorecards)
    HELP = (
        "Each row is one 12-hour forecast against what the station then measured. MAE is the typical miss; r is 1 "
        "when the curve had the right shape, and a dash when it is undefined. * marks a window with hours missing or "
        "still to come. Gain is the share of the weather model's error that microcast removed; it counts as a win "
        "only if its whole 95 % interval is above zero. Won counts windows that do not overlap. The band should hold "
        "80 % of the readings."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "period", "Period", tooltip="A day, a week, a month or all time"),
        Binding("b", "kind", "Backtest", tooltip="Live or backtest scores"),
    ]

    _kind: Kind | None = None

    def compose(self) -> ComposeResult:
        with Horizontal(classes="choices"):
            yield OptionRow(PERIODS, "Week", id="period")
            yield OptionRow(["Live", "Backtest"], "Live", id="kind")
        yield Static("Loading…", classes="empty")
        with Vertical(classes="body"):
            yield Static(id="verdict")
            with Horizontal(id="summary"):
                yield Drawing(id="totals", classes="panel")
                yield Drawing(id="leads", classes="panel")
            yield WindowTable(classes="panel")

    def selection(self) -> tuple[Kind | None]:
        return (self._kind,)

    def show(self, view: ScorecardsView, context: ViewContext) -> None:
        with self.prevent(OptionRow.Changed):
            self.query_one("#kind", OptionRow).chosen = (self._kind or view.kind).title()
        self.show_placeholder("" if len(view.windows) else f"No {view.kind} scores yet.\n\n{score_text.HOW_TO_SCORE}")
        period = self.query_one("#period", OptionRow).chosen
        totals, palette = view.totals[period], self.palette
        if totals:
            verdict = Text(
                score_text.verdict(totals, context.settings), f"bold {getattr(palette, score_text.tone(totals))}"
            )
        else:
            verdict = prose("Nothing was scored in this period. Run `microcast status`.", palette.warning)
        caveats = " ".join(score_text.caveats(view.kind, totals, context.settings))
        self.set_line("#verdict", Text.assemble(verdict, (caveats and f"\n{caveats}", palette.muted)))

        table, leads = self.query_one("#totals", Drawing), self.query_one("#leads", Drawing)
        table.border_title = f"{view.kind.title()} totals, {context.units.unit('difference').label}"
        table.draw(lambda size: self._totals(view, period, context, size))
        leads.border_title = "MAE by lead"
        leads.draw(lambda size: self._leads(totals, context, size) if totals else "")
        self.query_one(WindowTable).show(view, period, context, palette, wide=self.is_wide)

    def _totals(self, view: ScorecardsView, chosen: str, context: ViewContext, size: Size) -> Table:
        tall, palette = size.height > 6, self.palette
        rows = {
            period: score_text.total_cells(totals, context.settings) if totals else {}
            for period, totals in view.totals.items()
        }
        labels = {period: Text.assemble((period, "reverse" if period == chosen else "")) for period in rows}
        headings = list(next(filter(None, rows.values()), {}))
        table = Table(box=None, pad_edge=False, padding=(0, 0, 0, 1), expand=True)
        styles = {"microcast": palette.microcast, context.settings.model_label: palette.model}
        table.add_column("", no_wrap=True)
        if tall:
            for period in rows:
                table.add_column(labels[period], justify="right", no_wrap=True)
            for heading in headings:
                style = next((style for name, style in styles.items() if heading.endswith(name)), "")
                table.add_row(heading, *(cells.get(heading, DASH) for cells in rows.values()), style=style)
            return table
        model = context.settings.model_label
        short = {"MAE, microcast": "MAE", f"MAE, {model}": short_label(context.settings)}
        short |= {"Gain": "Gain", "95 % interval": "95 % interval", "Windows won": "Won", "Inside the band": " Band"}
        for heading, style in zip(short.values(), [*styles.values(), "", "", "", ""], strict=True):
            table.add_column(heading, justify="right", style=style, header_style=f"bold {style}", no_wrap=True)
        for period, cells in rows.items():
            table.add_row(labels[period], *(cells.get(heading, DASH) for heading in short))
        return table

    def _leads(self, totals: Totals, context: ViewContext, size: Size) -> RenderableType:
        palette = self.palette
        if size.height > 6:
            return errors_table("Lead", score_text.by_lead(totals), context.settings, palette, (size.width - 20) // 2)
        rows = [Text.assemble(("      MAE", palette.microcast), (" model", palette.model), style="bold")]
        for lead in (1, 3, 6, 12):
            ours, theirs = (score_text.error(error, context.units) for error in totals.by_lead[lead - 1])
            rows.append(
                Text.assemble(f"{lead:2} h", (f"{ours:>5}", palette.microcast), (f"{theirs:>6}", palette.model))
            )
        return Group(*rows)

    def action_period(self) -> None:
        self.query_one("#period", OptionRow).step(1)

    def action_kind(self) -> None:
        self.query_one("#kind", OptionRow).step(1)

    @on(OptionRow.Changed, "#period")
    def _choose_period(self) -> None:
        self.redraw()

    @on(OptionRow.Changed, "#kind")
    def _choose_kind(self, changed: OptionRow.Changed) -> None:
        self._kind = "live" if changed.choice.chosen == "Live" else "backtest"
        self.reload_soon()
