"""The seasons, against a plain calculation on real stations and on made-up years whose frosts are known."""

import csv
import gzip
import json
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from microcast.core.series import ONE_HOUR, Series
from microcast.core.times import HOUR
from microcast.outlook.seasons import load_seasons
from microcast.presentation.report.as_json import render_json
from microcast.presentation.report.html import render_html
from microcast.presentation.report.text import render_text
from microcast.presentation.report.weekly import build_report
from microcast.presentation.seasons_text import SeasonsText
from microcast.store.database import reading
from tests.support.climate import store

IN_UTC = {"timezone": "UTC"}


def seasons_of(home, settings, now, **options):
    with reading(home) as db:
        return load_seasons(db, settings, datetime.fromisoformat(now).replace(tzinfo=UTC), **options)


def mild(start, end, frosts=(), without=()):
    """Hours of 11 to 14 °C, with a dip to -2 °C on the mornings given, and with none in the spans given."""
    times = np.arange(np.datetime64(start, "s"), np.datetime64(end, "s"), ONE_HOUR)
    hours = times.astype(float) / 3600
    temperature = 12.5 + 1.5 * np.sin(2 * np.pi * hours / 24)
    for morning in frosts:
        distance = np.abs((times - np.datetime64(f"{morning}T03")) / ONE_HOUR)
        temperature = np.minimum(temperature, -2 + 2.5 * distance)
    kept = np.ones(len(times), bool)
    for first, last in without:
        kept &= (times < np.datetime64(first)) | (times >= np.datetime64(last))
    return Series(times, {"temperature": temperature.round(2)}).take(kept)


@pytest.mark.parametrize("station", ["ulm", "kempten"])
@pytest.mark.parametrize("south", [False, True], ids=["north", "moved south"])
def test_real_stations_agree_with_a_plain_calculation(home, configure, shared, station, south):
    """In the south, the same readings are given dates half a year later."""
    settings = configure(site={"timezone": "Australia/Sydney", "latitude": -36} if south else {})
    shift = timedelta(days=182, hours=-9) if south else timedelta()
    with gzip.open(shared / "papers" / f"{station}_hourly.csv.gz", "rt") as file:
        rows = [row for row in csv.DictReader(file) if row["temperature"]]
    readings = {datetime.fromisoformat(row["time"]) + shift: float(row["temperature"]) for row in rows}
    store(home, Series.from_records((time, {"temperature": value}) for time, value in readings.items()))
    local = [(time.astimezone(settings.site.timezone), value) for time, value in readings.items()]
    frosts = {(at + timedelta(hours=6)).date() for at, value in local if value < 0 and not 9 < at.hour < 18}
    days = defaultdict(list)
    for at, value in local:
        days[at.date()].append((at, value))
    bridges = [
        ((start + n * HOUR).astimezone(settings.site.timezone), first + (last - first) * n / steps)
        for (start, first), (end, last) in pairwise(readings.items())
        if (steps := (end - start) // HOUR) <= 3
        for n in range(1, steps)
    ]

    def month(year, number):
        number += 6 * south - 1
        return date(year + number // 12, number % 12 + 1, 1)

    seasons = seasons_of(home, settings, "2020-01-01")
    years = {year.summer[:4]: year for year in seasons.years}
    for number in (2015, 2016, 2017):
        year = years[str(number)]
        assert year.last_frost.date == max(day for day in frosts if day < month(number, 8))
        assert year.first_frost.date == min(day for day in frosts if day >= month(number, 8))
        assert year.totals["frost_nights"].value == sum(month(number, 8) <= day < month(number, 20) for day in frosts)
        growing = [hours for day, hours in days.items() if month(number, 1) <= day < month(number, 13)]
        whole = [hours for hours in growing if len({at.hour // 3 for at, _ in hours}) == 8]
        middles = [(min(value for _, value in hours) + max(value for _, value in hours)) / 2 for hours in whole]
        assert year.totals["degree_days"].value == pytest.approx(sum(max(each - 10, 0) for each in middles), abs=0.01)
        assert year.totals["degree_days"].missing_days == (month(number, 13) - month(number, 1)).days - len(whole)
        winter = [value for at, value in [*local, *bridges] if month(number, 10) <= at.date() < month(number, 15)]
        assert year.totals["chill_hours"].value == sum(0 <= round(value, 2) <= 7.2 for value in winter)
    for kind, pick in (("coldest", min), ("hottest", max)):
        at, value = pick(local, key=lambda reading: reading[1])
        assert seasons.records[kind] == (value, at.date())
    assert years["2014"].has_gaps
    assert seasons.spring.safe is None


def test_nine_years_give_safe_dates_and_a_year_with_gaps_is_never_counted_as_mild(home, configure):
    settings = configure(site=IN_UTC)
    springs = [f"{year}-04-{year - 2000}" for year in range(2010, 2020)]
    autumns = [f"{year}-10-{year - 2000}" for year in range(2010, 2020)]
    lost = [("2012-03-01", "2012-06-01"), ("2015-07-01", "2015-07-09")]
    store(home, mild("2010-01-01", "2020-01-01", [*springs, *autumns, "2012-02-01"], lost))
    seasons = seasons_of(home, settings, "2020-01-01")
    years = {year.summer: year for year in seasons.years}

    assert years["2012"].last_frost == (date(2012, 2, 1), True, False)
    assert years["2012"].frost_free_days is None
    assert years["2015"].last_frost.is_certain, "no July night has come near frost"
    assert years["2015"].totals["degree_days"].missing_days == 8
    assert years["2015"].frost_free_days == 182
    assert (seasons.spring.years, f"{seasons.spring.usual:%m-%d}", f"{seasons.spring.safe:%m-%d}") == (
        9,
        "04-15",
        "04-19",
    )
    assert (seasons.autumn.years, f"{seasons.autumn.safe:%m-%d}") == (10, "10-10")
    assert seasons.autumn.extreme == date(2010, 10, 10)
    text = SeasonsText(seasons, settings)
    assert text.findings()["Last spring frost"].startswith("safe after 19 Apr in 9 years of 10")
    assert next(row for row in text.rows() if row[0] == "2012")[1] == "1 Feb*"
    # Whole years have about 912 degree days. The three lost months must not pull the usual figure down.
    assert years["2019"].totals["degree_days"].usual == pytest.approx(
        years["2019"].totals["degree_days"].value, rel=0.01
    )
    assert years["2012"].totals["degree_days"].usual == pytest.approx(
        years["2012"].totals["degree_days"].value, rel=0.02
    )
    assert seasons_of(home, settings, "2019-01-01").spring.safe is None


def test_a_late_frost_counts_although_its_year_has_gaps(home, configure):
    settings = configure(site=IN_UTC)
    frosts = [*(f"{year}-04-10" for year in range(2010, 2020)), "2014-05-20"]
    store(home, mild("2010-01-01", "2020-01-01", frosts, [("2014-05-22", "2014-05-30")]))
    assert f"{seasons_of(home, settings, '2020-01-01').spring.safe:%m-%d}" == "05-20"


def test_a_southern_summer_spans_two_years(home, configure):
    settings = configure(site=IN_UTC | {"latitude": -41})
    store(home, mild("2020-02-01", "2022-02-01", ["2020-05-03", "2020-10-20", "2021-04-28", "2021-09-15"]))
    year = seasons_of(home, settings, "2022-02-01").years[1]
    assert (year.summer, year.winter) == ("2020/21", "2021")
    assert (year.last_frost.date, year.first_frost.date) == (date(2020, 10, 20), date(2021, 4, 28))
    assert (year.totals["frost_nights"].value, year.totals["chill_hours"].value) == (2, 6)


def test_where_winters_are_mild_the_first_frost_may_come_after_new_year(home, configure):
    settings = configure(site=IN_UTC)
    store(home, mild("2019-01-01", "2021-08-01", ["2020-01-12", "2020-02-03"]))
    years = {year.summer: year for year in seasons_of(home, settings, "2021-08-01").years}
    assert years["2019"].first_frost.date == date(2020, 1, 12)
    assert years["2021"].last_frost == (None, False, False)


def test_a_spring_that_is_not_over_is_open_and_later_readings_are_not_seen(home, configure):
    settings = configure(site=IN_UTC)
    store(home, mild("2019-01-01", "2020-06-01", ["2019-04-20", "2020-03-01", "2020-04-25"]))
    seasons = seasons_of(home, settings, "2020-04-01T12:00")
    assert seasons.years[0].last_frost == (date(2020, 3, 1), False, True)
    assert seasons.spring.years == 1
    assert seasons_of(home, settings, "2020-04-01", frost_below=-3).spring.extreme is None


def test_a_frost_in_a_stations_first_evening_counts(home, configure):
    settings = configure(site=IN_UTC)
    store(home, Series(np.array(["2020-08-01T22"], "datetime64[s]"), {"temperature": np.array([-1.0])}))
    assert seasons_of(home, settings, "2020-08-01T22:30").years[0].totals["frost_nights"].value == 1


def test_a_log_of_every_third_hour_is_whole(home, configure):
    settings = configure(site=IN_UTC)
    hours = mild("2019-09-01", "2020-09-01")
    store(home, Series(hours.time, {"temperature": hours["temperature"] - 8}).take(slice(None, None, 3)))
    chill = seasons_of(home, settings, "2020-09-01").years[1].totals["chill_hours"]
    assert (chill.value, chill.missing_days) == (24 * 152, 0)


def test_every_form_of_the_report_has_the_seasons_in_the_owners_units(home, configure):
    settings = configure(site=IN_UTC, display={"units": "imperial"})
    store(home, mild("2019-01-01", "2020-01-01", ["2019-04-20"]))
    report = build_report(home, settings, datetime(2020, 1, 1, tzinfo=UTC))
    seasons = json.loads(render_json(report))["seasons"]
    assert seasons["years"][0]["last_frost"] == {"date": "2019-04-20", "gaps": False, "so_far": False}
    assert seasons["records"]["coldest"] == {"value": -2, "date": "2019-04-20"}
    for page in (render_text(report), render_html(report)):
        for words in (
            "frost below 32 °F",
            "20 Apr 2019",
            "28.4 °F",
            f"{1.8 * seasons['years'][0]['degree_days']['value']:,.0f}",
        ):
            assert words in page


def test_the_screen_turns_to_the_next_threshold(home, configure, use_app):
    configure(site=IN_UTC, alerts={"frost_below_celsius": [0, -3]})

    @use_app(now=lambda: datetime(2020, 1, 1, tzinfo=UTC))
    async def _(owner):
        assert "No readings yet" in await owner.click("Seasons")
        store(home, mild("2019-01-01", "2020-01-01", ["2019-04-20"]))
        assert "latest 20 Apr 2019" in await owner.look()
        screen = await owner.press("f")
        assert "frost below -3 °C" in screen
        assert "none measured" in screen
