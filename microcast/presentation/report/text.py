"""The report as text."""

import io
import math
from collections.abc import Mapping

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.presentation import score_text
from microcast.presentation.charts.palette import TERMINAL, Palette
from microcast.presentation.formatting import Units
from microcast.presentation.report.weekly import Report
from microcast.presentation.seasons_text import seasons_section
from microcast.scoring.scorecards import Scores
from microcast.scoring.totals import Errors, largest


def bar(share: float, width: int) -> str:
    whole, half = divmod(round(2 * width * share) if math.isfinite(share) else 0, 2)
    return ("━" * whole + "╸" * half).ljust(width)


def errors_table(
    heading: str, rows: Mapping[str, Errors], settings: Settings, palette: Palette = TERMINAL, width: int = 20
) -> Table:
    """Each model's MAE with a bar of up to `width` cells, on one scale."""
    units = Units.of(settings)
    scale = largest(rows.values())
    table = Table(box=None, pad_edge=False)
    table.add_column(heading, no_wrap=True)
    table.add_column("microcast", style=palette.microcast, header_style=f"bold {palette.microcast}", no_wrap=True)
    table.add_column(settings.model_label, style=palette.model, header_style=f"bold {palette.model}", no_wrap=True)
    for label, row in rows.items():
        table.add_row(label, *(f"{score_text.error(value, units):>4} {bar(value / scale, width)}" for value in row))
    return table


def scores_table(ours: Scores, theirs: Scores, settings: Settings, palette: Palette = TERMINAL) -> Table:
    units = Units.of(settings)
    table = Table(units.unit("difference").label, box=None, pad_edge=False)
    for heading in score_text.MEANINGS:
        table.add_column(heading, justify="right")
    table.add_row("microcast", *score_text.score_cells(ours, units).values(), style=palette.microcast)
    table.add_row(settings.model_label, *score_text.score_cells(theirs, units).values(), style=palette.model)
    return table


def report_renderable(report: Report) -> Group:
    settings, totals = report.settings, report.totals
    parts: list[RenderableType] = [Text.assemble((settings.site.name, "bold"), f": {score_text.period(report)}")]
    if totals is None:
        return Group(*parts, Text(score_text.NO_SCORES), *seasons_section(report.seasons, settings))

    scores = scores_table(totals.microcast, totals.model, settings)
    facts = Table.grid(padding=(0, 2))
    for heading, fact in score_text.facts(report, totals).items():
        facts.add_row(Text(heading, "bold"), Text(fact))
    breakdowns = score_text.error_breakdowns(report, totals).items()

    parts.append(Text(score_text.verdict(totals, settings), f"bold {getattr(TERMINAL, score_text.tone(totals))}"))
    parts += map(Text, score_text.caveats(report.kind, totals, settings))
    for table in (scores, facts, *(errors_table(f"{title:11}", rows, settings) for title, rows in breakdowns)):
        parts += ["", table]
    return Group(*parts, *seasons_section(report.seasons, settings), "", Text(settings.credit, TERMINAL.muted))


def render_text(report: Report) -> str:
    """Render without colour, for files and messages."""
    page = io.StringIO()
    Console(file=page, width=80, color_system=None).print(report_renderable(report))
    return "".join(f"{line.rstrip()}\n" for line in page.getvalue().splitlines())
