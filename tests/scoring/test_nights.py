import io
import json
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from rich.console import Console

from microcast.core.series import Series
from microcast.core.times import DAY, HOUR
from microcast.presentation.report.as_json import render_json
from microcast.presentation.report.text import render_text
from microcast.presentation.report.weekly import build_report
from microcast.presentation.track_record import render_track_record
from microcast.scoring.nights import load_track_record
from microcast.store.arrays import EARLIEST
from microcast.store.database import reading, writing
from microcast.store.forecasts import add_forecasts
from microcast.store.readings import add_readings
from microcast.store.warnings import SentWarning, add_warnings
from tests.support.forecasts import AFTERNOON, ZONE, as_first_release, daily_cycle, make_forecast, without_reference

LATER = AFTERNOON + 30 * DAY
ALERTS = {"urls": ["json://127.0.0.1:9/"]}


def measure(home, weather, start, hours):
    times = (start + n * timedelta(minutes=10) for n in range(6 * hours + 1))
    with writing(home) as db:
        add_readings(db, Series.from_records((time, {"temperature": weather(time)}) for time in times))


def plant_nights(home, lows, kind="live", change=lambda forecast: forecast):
    """Each night is (said, measured). The reference model says 2 °C more."""
    with writing(home) as db:
        issues = [(AFTERNOON + n * DAY, said) for n, (said, _) in enumerate(lows) if said is not None]
        add_forecasts(db, [change(make_forecast(time, daily_cycle(said))) for time, said in issues], kind)
    start = AFTERNOON.replace(hour=13, minute=0)
    measure(home, lambda time: daily_cycle(lows[(time - start) // DAY][1])(time), start, 24 * len(lows) - 1)


def record_of(home, settings, kind="live", start=EARLIEST, end=LATER):
    with reading(home) as db:
        return load_track_record(db, settings, kind, start, end)


def printed(record, settings, **options):
    page = io.StringIO()
    Console(file=page, width=200).print(render_track_record(record, settings, **options))
    return [" ".join(line.split()) for line in page.getvalue().splitlines()]


@pytest.mark.parametrize("kind", ["live", "backtest"])
def test_totals_count_nights(home, settings, kind):
    plant_nights(home, [(-3, -3), (-1, -2), (2, -1), (0.2, 1), (-2.5, 0.5), (4, 4)], kind)
    record = record_of(home, settings, kind)
    assert [record.outcome(night, 0) for night in record.nights] == [
        *("caught", "caught", "missed", "false alarm", "false alarm", "no frost")
    ]
    assert (record.calls(0), record.model_calls(0)) == ((2, 1, 2), (1, 2, 1))
    assert record.errors == pytest.approx((7.8 / 6, 14.2 / 6))
    lines = printed(record, settings)
    assert lines[0] == (
        "3 of 6 nights went below 0 °C. microcast caught 2 and missed 1, with 2 false alarms; "
        "ICON-D2 caught 1 and missed 2, with 1 false alarm."
    )
    assert "Mon 13 Apr 2.0 1 % 4.0 -1.0 no missed" in lines
    assert not record_of(home, settings, "backtest" if kind == "live" else "live").nights


def test_a_backtest_would_also_have_warned_later_and_answers_for_that(home, settings):
    plant_nights(home, [(4, -1), (4, -1), (4, 3)], "backtest")
    later = [AFTERNOON + 2 * HOUR, AFTERNOON + DAY + 8 * HOUR, AFTERNOON + 2 * DAY + 8 * HOUR]
    with writing(home) as db:
        add_forecasts(db, [make_forecast(time, daily_cycle(0.3)) for time in later], "backtest")
    rows = [line for line in printed(record_of(home, settings, "backtest"), settings) if " Apr " in line]
    assert [row.partition(" 6.0 ")[2] for row in rows] == [
        *("-1.0 16:10 caught", "-1.0 late 22:10 missed", "3.0 late 22:10 false alarm")
    ]


def test_a_week_of_frosts_is_seven_nights(home, settings):
    weather = daily_cycle(-8, -1)
    with writing(home) as db:
        add_forecasts(db, [make_forecast(AFTERNOON + n * HOUR, weather) for n in range(0, 9 * 24, 6)])
    measure(home, weather, AFTERNOON.replace(minute=0), 9 * 24)
    report = build_report(home, settings, AFTERNOON + 9 * DAY)
    assert "7 of 7 nights went below 0 °C. microcast caught 7" in " ".join(render_text(report).split())
    assert json.loads(render_json(report))["totals"]["microcast_frost"] == {"hits": 7, "misses": 0, "false_alarms": 0}


def test_with_alerts_on_only_a_message_that_went_out_in_time_catches_a_frost(home, configure):
    settings = configure(alerts=ALERTS)
    plant_nights(home, [(-3, -3), (-3, -3), (3, -3), (3, 3), (None, -3)])
    sent = {0: AFTERNOON, 2: AFTERNOON + 2 * DAY + 9 * HOUR, 3: AFTERNOON + 3 * DAY + 9 * HOUR}
    with writing(home) as db:
        add_warnings(db, [SentWarning("low", date(2026, 4, 11 + n), 0, time) for n, time in sent.items()])
    record = record_of(home, settings)
    assert printed(record, settings)[-6:-1] == [
        "Sat 11 Apr -3.0 99 % -1.0 -3.0 14:10 caught",
        "Sun 12 Apr -3.0 99 % -1.0 -3.0 no missed",
        "Mon 13 Apr 3.0 0 % 5.0 -3.0 late 23:10 missed",
        "Tue 14 Apr 3.0 0 % 5.0 3.0 late 23:10 false alarm",
        "Wed 15 Apr – – – -3.0 no missed",
    ]


def test_each_threshold_has_its_totals_in_the_owners_units_and_clock(home, configure):
    settings = configure(alerts={"frost_below_celsius": [0, 3]}, display={"units": "imperial", "clock": "12h"})
    plant_nights(home, [(2, 2), (-1, -1)])
    text = "\n".join(printed(record_of(home, settings), settings))
    assert "2 of 2 nights went below 37.4 °F" in text
    assert "1 of 2 nights went below 32 °F" in text
    assert "Lows in °F as forecast at 2 pm" in text


@pytest.mark.parametrize("zone", ["Europe/Ljubljana", "Asia/Kolkata", "America/Los_Angeles", "Pacific/Auckland"])
@pytest.mark.parametrize("morning", [date(2026, 3, 29), date(2026, 10, 25)])
def test_the_forecast_of_two_oclock_is_judged_against_the_lowest_reading_of_the_night(home, configure, zone, morning):
    settings, zone = configure(site={"timezone": zone}), ZoneInfo(zone)
    noon = datetime(morning.year, morning.month, morning.day - 1, 12, tzinfo=zone).astimezone(ZoneInfo("UTC"))
    with writing(home) as db:
        add_forecasts(db, [make_forecast(noon + n * HOUR, daily_cycle(n, zone=zone), zone=zone) for n in range(8)])
    dips = {"17:50": 0.5, "03:20": 1.5, "09:10": 0.5}
    measure(home, lambda time: dips.get(f"{time.astimezone(zone):%H:%M}", 2 + time.minute / 100), noon, 24)
    [night] = record_of(home, settings, end=noon + DAY).nights
    assert (night.date, night.measured, night.complete) == (morning, 1.5, True)
    assert night.said.value == pytest.approx(2, abs=0.05)


def test_a_night_with_few_readings_is_no_false_alarm_but_can_be_a_frost(home, settings):
    with writing(home) as db:
        add_forecasts(db, [make_forecast(AFTERNOON + n * DAY) for n in range(3)])
    measure(home, daily_cycle(), AFTERNOON, 8)
    measure(home, daily_cycle(), AFTERNOON + DAY + 14 * HOUR, 3)
    record = record_of(home, settings)
    assert [record.outcome(night, 0) for night in record.nights] == ["unknown", "caught", "unknown"]
    assert "Sun 12 Apr -2.4 99 % -0.4 -2.4* 14:10 caught" in printed(record, settings)


def test_a_night_counts_once_it_is_over(home, settings):
    plant_nights(home, [(-3, -3)])
    nine = datetime(2026, 4, 11, 9, tzinfo=ZONE)
    assert [len(record_of(home, settings, end=end).nights) for end in (nine - HOUR, nine)] == [0, 1]


def test_a_night_without_the_reference_counts_for_microcast_alone(home, settings):
    plant_nights(home, [(-3, -3)], change=without_reference)
    record = record_of(home, settings)
    assert (record.calls(0), record.model_calls(0)) == ((1, 0, 0), (0, 0, 0))


def test_nights_before_the_first_forecast_of_a_low_are_not_missed(home, settings):
    plant_nights(home, [(-3, -3)] * 2, change=as_first_release)
    assert printed(record_of(home, settings), settings)[0].startswith("No night has been scored yet.")


def test_a_long_record_lists_the_eventful_nights_and_says_so(home, settings):
    plant_nights(home, [(5, 5), (-0.04, -0.04), (5, 5)])
    lines = printed(record_of(home, settings), settings, most_nights=2)
    assert [line for line in lines if " Apr " in line] == ["Sun 12 Apr -0.04 52 % 2.0 -0.04 14:10 caught"]
    assert "Only the nights with a frost or a warning are listed." in lines
