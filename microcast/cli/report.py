"""`microcast report`."""

import sys
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import typer
from rich.console import Console

from microcast.cli.common import command_app, parse_day, require_in_order
from microcast.config import load_settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.times import DAY, midnight, utc_now
from microcast.presentation.report.as_json import render_json
from microcast.presentation.report.html import render_html
from microcast.presentation.report.text import render_text, report_renderable
from microcast.presentation.report.weekly import build_report
from microcast.store.places import follow_site

app = command_app()

_FORMATS_BY_SUFFIX = {".html": "html", ".htm": "html", ".json": "json"}


@app.command(epilog="Example: microcast report --week 2026-W43 --output week.html")
def report(
    layout: Annotated[
        Literal["text", "html", "json"] | None,
        typer.Option("--format", help="By default text, or what the name of --output suggests."),
    ] = None,
    week: Annotated[
        date | None,
        typer.Option(parser=parse_day, metavar="DATE", help="Monday to Sunday: any day of it, or such as 2026-W43."),
    ] = None,
    first: Annotated[
        date | None, typer.Option("--from", parser=parse_day, metavar="DATE", help="The first local day.")
    ] = None,
    last: Annotated[
        date | None, typer.Option("--to", parser=parse_day, metavar="DATE", help="The last local day, included.")
    ] = None,
    kind: Annotated[
        Literal["live", "backtest"] | None,
        typer.Option(help="Which scores. By default live ones, or a backtest's while there are none."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")] = None,
) -> None:
    """Score the last 7 days, or a chosen week or range, against the weather model."""
    home = Home.locate()
    settings = load_settings(home)
    start, end = _span(week, first, last, settings.site.timezone, utc_now())
    follow_site(home, settings.site)
    built = build_report(home, settings, end, start=start, kind=kind)
    chosen = layout or _FORMATS_BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
    render = {"text": render_text, "html": render_html, "json": render_json}[chosen]
    if output:
        output.write_text(render(built), encoding="utf-8")
        print(f"Wrote {output}.", file=sys.stderr)
    elif chosen == "text" and sys.stdout.isatty():
        Console().print(report_renderable(built))
    else:
        sys.stdout.buffer.write(render(built).encode())


def _span(
    week: date | None, first: date | None, last: date | None, zone: ZoneInfo, now: datetime
) -> tuple[datetime | None, datetime]:
    today = now.astimezone(zone).date()
    if week and (first or last):
        raise MicrocastError("A week and a range were both given.", "Use either --week, or --from and --to.")
    if week:
        first = week - week.weekday() * DAY
        last = min(first, today) + 6 * DAY
    elif last and not first:
        first = last - 6 * DAY
    if not first:
        return None, now
    if first > today:
        raise MicrocastError(f"{first} is still to come.", "Choose a day up to today.")
    require_in_order(first, last)
    return midnight(first, zone), min(midnight(min(last or today, today) + DAY, zone), now)
