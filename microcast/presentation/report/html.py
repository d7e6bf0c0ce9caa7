"""The report as one HTML file that needs nothing else: no script, font or image is fetched."""

from microcast.presentation import score_text, track_record
from microcast.presentation.charts.plot import Plot
from microcast.presentation.charts.plots import daily_plot, lows_plot, scored_plot
from microcast.presentation.formatting import Clock, Units
from microcast.presentation.report import findings
from microcast.presentation.report.templating import render_template
from microcast.presentation.report.weekly import MOST_NIGHTS_LISTED, Report
from microcast.presentation.seasons_text import SeasonsText
from microcast.presentation.views.microclimate import hour_headings, wind_headings
from microcast.scoring.totals import largest

_MOST_DAYS_BY_THE_HOUR = 15
_LEAST_NIGHTS_PLOTTED = 10


def render_html(report: Report) -> str:
    settings, record, units = report.settings, report.record, Units.of(report.settings)
    by_the_day = len(report.by_day) > _MOST_DAYS_BY_THE_HOUR
    nights, left_out = track_record.listed_nights(record, MOST_NIGHTS_LISTED)
    year = track_record.needs_year(nights)
    return render_template(
        "report.html.jinja",
        report=report,
        settings=settings,
        totals=report.totals,
        units=units,
        wording=score_text,
        findings=findings,
        track_record=track_record,
        by_the_day=by_the_day,
        plot=daily_plot(report.windows, list(report.by_day), settings) if by_the_day else _hourly_plot(report),
        lows=lows_plot(record, settings) if len(record.nights) >= _LEAST_NIGHTS_PLOTTED else None,
        nights=[track_record.night_row(record, night, settings, year=year) for night in nights],
        left_out=left_out,
        hour_headings=hour_headings(Clock.of(settings)),
        wind_headings=wind_headings(units),
        seasons=SeasonsText(report.seasons, settings) if report.seasons else None,
        largest=largest,
    )


def _hourly_plot(report: Report) -> Plot | None:
    separate = report.windows.separate(report.settings.site.timezone)
    return scored_plot(separate, report.settings) if len(separate) else None
