"""The report as one HTML file that needs nothing else: no script, font or image is fetched."""

import math

from microcast.presentation import score_text
from microcast.presentation.charts.plot import value_ticks
from microcast.presentation.charts.plots import scored_plot
from microcast.presentation.formatting import Units
from microcast.presentation.report.weekly import Report
from microcast.presentation.seasons_text import SeasonsText
from microcast.scoring.totals import largest

_MOST_WINDOWS_PLOTTED = 28


def render_html(report: Report) -> str:
    import jinja2  # The other formats start sooner without it.

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("microcast.presentation.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    settings = report.settings
    separate = report.windows.separate(settings.site.timezone).take(slice(-_MOST_WINDOWS_PLOTTED, None))
    return templates.get_template("report.html.jinja").render(
        report=report,
        settings=settings,
        totals=report.totals,
        units=Units(settings.display.units),
        wording=score_text,
        plot=scored_plot(separate, settings) if len(separate) else None,
        seasons=SeasonsText(report.seasons, settings) if report.seasons else None,
        value_ticks=value_ticks,
        largest=largest,
        isfinite=math.isfinite,
    )
