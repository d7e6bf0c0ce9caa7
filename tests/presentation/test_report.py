import json
import re
from datetime import UTC, date, datetime

import numpy as np
import pytest
import time_machine
from typer.testing import CliRunner

from microcast.cli.report import app
from microcast.core.errors import MicrocastError
from microcast.core.times import DAY, HOUR, floor_hour
from microcast.presentation.report.as_json import render_json
from microcast.presentation.report.html import render_html
from microcast.presentation.report.text import render_text
from microcast.presentation.report.weekly import build_report
from microcast.store.database import writing
from microcast.store.forecasts import add_forecasts
from tests.support.garden import AFTERNOON, NOW, forecast_at, model, ours, plant, plant_two_days_ahead, station

FORMATS = (render_text, render_html, render_json)


def run(*words):
    with time_machine.travel(NOW, tick=False):
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def test_text(garden, settings, snapshot):
    assert render_text(build_report(garden, settings, NOW)) == snapshot


def test_totals_match_a_calculation_by_hand(garden, settings):
    end = datetime(2026, 11, 8, 23, tzinfo=UTC)
    report = build_report(garden, settings, end)
    hours, leads = end.timestamp() / 3600 - np.arange(1, 169)[:, None], np.arange(1, 13)
    errors, model_errors = ours(hours, leads) - station(hours), model(hours) - station(hours)
    assert report.totals.microcast.rmse == pytest.approx(np.sqrt(np.mean(errors**2)), abs=1e-5)
    assert report.totals.gain.gain == pytest.approx(1 - abs(errors).mean() / abs(model_errors).mean(), abs=1e-5)
    assert [row.microcast for row in report.totals.by_lead] == pytest.approx(abs(errors).mean(axis=0), abs=1e-5)
    assert report.by_day[date(2026, 11, 8)].model == pytest.approx(abs(model_errors[:24]).mean(), abs=1e-5)
    assert (len(report.by_day), report.hours, report.totals.hours, report.totals.windows) == (7, 168, 168, 13)
    assert report.before.microcast == build_report(garden, settings, end - 7 * DAY).totals.microcast


def test_the_formats_agree(garden, settings):
    text, html, document = (render(build_report(garden, settings, NOW)) for render in FORMATS)
    document = json.loads(document)
    for page in (text, html):
        assert document["verdict"] in page
        for side in ("microcast", "model"):
            assert all(f"{document['totals'][side][name]:.2f}" in page for name in ("mae", "rmse", "bias", "r"))
    assert not re.search(r"<script|src=|href=|url\(|@import|\bnan\b", html)


@pytest.mark.parametrize(
    ("days", "predict", "verdict"),
    [
        (7, lambda hour, lead: (station(hour) + model(hour)) / 2, "microcast beat ICON-D2, with 50 % smaller misses."),
        (7, lambda hour, lead: 2 * model(hour) - station(hour), "microcast lost to ICON-D2, with 100 % larger misses."),
        (7, lambda hour, lead: station(hour) + (0.1 if hour // 72 % 2 else 1.7), "No clear winner: "),
        (2, lambda hour, lead: station(hour), "Too early to tell: 100 % smaller misses"),
    ],
)
def test_verdicts(home, settings, days, predict, verdict):
    plant(home, days=days, predict=predict)
    assert verdict in render_text(build_report(home, settings, NOW))


def test_an_old_backtest_stands_in_only_until_there_are_live_scores(home, settings):
    plant(home, NOW - 100 * DAY, days=2, kind="backtest", stitched=True)
    report = build_report(home, settings, NOW)
    assert report.end.date() == (NOW - 100 * DAY).date()
    for render in FORMATS:
        assert "Backtest: " in render(report)
        assert "Live results will be somewhat worse" in render(report)
    assert build_report(home, settings, NOW, start=NOW - DAY).totals is None
    plant(home, NOW - 20 * DAY, days=1)
    assert build_report(home, settings, NOW).totals is None
    assert build_report(home, settings, NOW, kind="backtest").totals == report.totals


def test_no_scores(home, settings):
    for render in FORMATS:
        assert "microcast backtest" in render(build_report(home, settings, NOW))


def test_every_format_has_the_nights_the_other_variables_and_each_models_own_error(home, settings):
    plant_two_days_ahead(home, days=8)
    text, html, document = (render(build_report(home, settings, AFTERNOON)) for render in FORMATS)
    document = json.loads(document)
    nights, [own] = document["track_record"]["nights"], document["weather_models"]
    assert [night["date"] for night in nights] == [f"2026-11-{day:02}" for day in range(4, 11)]
    assert len(document["totals"]["by_lead"]) == len(document["variables"]["wind_speed"]["by_lead"]) == 48
    for page in (" ".join(re.sub("<[^>]+>", " ", page).split()) for page in (text, html)):
        assert f"Fri 6 Nov {nights[2]['temperature']:.1f} 99 % {nights[2]['model']:.1f} -3.4 14:05 caught" in page
        assert f"Humidity, % {document['variables']['humidity']['microcast']['mae']:.1f}" in page
        assert f"ICON-D2 {own['first_hours']['mae']:.2f} °C" in page
        assert "48 h" in page


def test_a_report_over_a_season_charts_all_of_it_and_has_the_microclimate_map(home, settings):
    plant(home, days=60, kind=None)
    with writing(home) as db:
        add_forecasts(db, [forecast_at(floor_hour(NOW) - n * 12 * HOUR) for n in range(120)])
    html = render_html(build_report(home, settings, NOW, start=NOW - 59 * DAY))
    [line] = re.findall(r'<polyline class="station" points="([^"]+)"', html)
    assert len(line.split()) == 60
    assert re.findall(r'class="time"[^>]*>([^<]+)', html) == ["14 Sep", "28 Sep", "12 Oct", "26 Oct", "9 Nov"]
    assert "by week" in html
    assert all(f"<th>{month}</th>" in html for month in ("Sep", "Oct", "Nov"))


def test_the_name_shows_as_typed(garden, configure):
    settings = configure(site={"name": "<b>[red]=1+1"})
    text, html, document = (render(build_report(garden, settings, NOW)) for render in FORMATS)
    assert text.startswith("<b>[red]=1+1")
    assert html.count("&lt;b&gt;[red]=1+1") == 2
    assert "<b>" not in html
    assert json.loads(document)["site"] == "<b>[red]=1+1"


def test_imperial_changes_the_text_but_not_the_json(garden, settings, configure):
    metric, imperial = (
        build_report(garden, each, NOW) for each in (settings, configure(display={"units": "imperial"}))
    )
    assert f"microcast  {1.8 * metric.totals.microcast.mae:.2f}" in render_text(imperial)
    assert "°C" not in render_text(imperial) + render_html(imperial)
    assert render_json(imperial) == render_json(metric)


@pytest.mark.parametrize(
    ("words", "start", "end", "hours"),
    [
        ("", "2026-11-03T17:14", "2026-11-10T17:14", 168),
        ("--week 2026-W43", "2026-10-18T22:00", "2026-10-25T23:00", 169),
        ("--week 2026-11-04", "2026-11-01T23:00", "2026-11-08T23:00", 168),
        ("--week 2026-11-15", "2026-11-08T23:00", "2026-11-10T17:14", 43),
        ("--to 2026-11-08", "2026-11-01T23:00", "2026-11-08T23:00", 168),
        ("--from 2026-11-02 --to 2026-11-02", "2026-11-01T23:00", "2026-11-02T23:00", 24),
        ("--from 2026-11-10 --to 9999-12-31", "2026-11-09T23:00", "2026-11-10T17:14", 19),
    ],
)
def test_spans(garden, words, start, end, hours):
    document = json.loads(run("--format=json", *words.split()))
    assert (document["start"][:16], document["end"][:16], document["completeness"]["hours"]) == (start, end, hours)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--week 3.11.2026", "not a date"),
        ("--from 2027-01-01", "still to come"),
        ("--to 0001-01-01", "too long ago"),
        ("--from 2026-11-05 --to 2026-11-01", "Swap"),
        ("--week 2026-W43 --from 2026-11-01", "either"),
    ],
)
def test_wrong_spans(settings, words, message):
    with pytest.raises(MicrocastError, match=message):
        run(*words.split())


def test_the_file_name_chooses_the_format(garden, tmp_path):
    assert run("--output", tmp_path / "week.html") == ""
    assert (tmp_path / "week.html").read_text(encoding="utf-8").startswith("<!doctype html>")
