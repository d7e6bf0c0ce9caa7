"""The page for a phone, as it is served and written, and in a real browser."""

import html
import json
import re
from contextlib import contextmanager
from datetime import timedelta

import numpy as np
import pytest
import requests

from microcast.core.series import ModelRows, Series, to_stamp
from microcast.core.times import HOUR, floor_hour, utc_now
from microcast.daemon.integrations import Integrations
from microcast.daemon.serve import endpoint
from microcast.presentation.today import render_today
from microcast.presentation.views.context import ViewContext
from microcast.store.database import writing
from microcast.store.forecasts import add_forecasts
from microcast.store.model_rows import add_model_rows
from microcast.store.readings import add_readings
from tests.conftest import SITE
from tests.support.browser import CHROMIUM, PHONE_WIDTH, phone
from tests.support.forecasts import AFTERNOON, as_first_release, daily_cycle, make_forecast
from tests.support.garden import plant

HOSTILE_NAME = "<img src=http://127.0.0.1:9/x>" + "Gartenzwerghausen" * 4

OVERFLOWING = """[...document.querySelectorAll("body *")].filter(each => {
  const box = each.getBoundingClientRect();
  const scrolls = getComputedStyle(each).overflowX === "auto" && each.scrollWidth > each.clientWidth;
  return scrolls || box.left < 0 || box.right > WIDTH;
}).map(each => each.outerHTML.slice(0, 80))""".replace("WIDTH", str(PHONE_WIDTH))


def store(home, forecast):
    with writing(home) as db:
        add_forecasts(db, [forecast])


def words(page):
    return " ".join(html.unescape(re.sub(r"(?s)<(style|script)>.*?</\1>|<.*?>", " ", page)).split())


def page_at(home, settings, now=AFTERNOON):
    return render_today(ViewContext(home, settings, now))


def test_it_has_tonight_the_readings_the_chart_and_the_week(home, settings):
    store(home, make_forecast())
    plant(home, AFTERNOON, days=8)
    page = page_at(home, settings)
    for part in (
        "Tonight: low -2.4 °C around 06:00 (likely -3.4 to -1.4), 99 % chance below 0 °C, from about 02:00.",
        "Read Fri 10 Apr 14:00",
        "Humidity 58 %",
        "The next 48 hours",
        "The last 7 days microcast beat ICON-D2",
        "uncorrected",
        "DWD, ECMWF and Météo-France",
    ):
        assert part in words(page)
    assert set(re.findall(r'<polyline class="(\w+)"', page)) == {"model", "microcast", "station"}
    assert not [secret for secret in (SITE["longitude"], home.data) if str(secret) in page]
    assert str(SITE["latitude"]) not in words(page)


@pytest.mark.parametrize(
    ("forecast", "hours_on", "tone", "text"),
    [
        (make_forecast(), 0, "bad", "99 % chance below 0 °C"),
        (make_forecast(weather=daily_cycle(6)), 0, "good", "should stay above 0 °C"),
        (make_forecast(weather=daily_cycle(6)), 5, "warning", "This forecast is old: issued 5 h ago."),
        (as_first_release(make_forecast(weather=daily_cycle(6))), 0, "warning", "Tonight until 02:00"),
        (make_forecast(), 72, "warning", "This forecast has run out."),
    ],
)
def test_only_a_fresh_forecast_of_a_whole_mild_night_is_green(home, settings, forecast, hours_on, tone, text):
    store(home, forecast)
    page = page_at(home, settings, AFTERNOON + hours_on * HOUR)
    assert f'id="tonight" class="verdict {tone}"' in page
    assert text in words(page)
    assert "`" not in words(page)


@pytest.mark.parametrize(
    ("setting", "sent", "shown"), [("sea-level", 961, 996), ("sea-level", 997, 997), ("as-sent", 961, 961)]
)
def test_pressure_is_brought_to_sea_level_only_if_it_is_not_there_yet(home, configure, setting, sent, shown):
    hour, never = np.array([to_stamp(floor_hour(AFTERNOON))]), np.full(1, "NaT", "datetime64[s]")
    low = {"temperature_2m": np.ones(1), "surface_pressure": np.full(1, 960.0), "pressure_msl": np.full(1, 995.0)}
    with writing(home) as db:
        add_model_rows(db, ModelRows("icon_d2", never, never, Series(hour, low)))
        add_readings(db, Series.from_records([(AFTERNOON, {"temperature": 5, "pressure": sent})]))
    assert f"Pressure {shown}.0 hPa" in words(page_at(home, configure(display={"pressure": setting})))


def test_a_new_home_says_what_is_missing(home, settings):
    assert "No forecast has been issued yet. The station has sent no reading yet." in words(page_at(home, settings))


def test_the_command_writes_it_for_a_web_server_to_read(home, settings, microcast, tmp_path):
    store(home, make_forecast(utc_now()))
    (tmp_path / "plain").touch()
    assert microcast("forecast", "--output", tmp_path / "today.HTML").stdout == ""
    assert "low -2.4 °C" in words((tmp_path / "today.HTML").read_text(encoding="utf-8"))
    assert (tmp_path / "today.HTML").stat().st_mode == (tmp_path / "plain").stat().st_mode
    microcast("forecast", "-o", tmp_path / "today.json")
    assert json.loads((tmp_path / "today.json").read_bytes())["tonight"]["temperature"] == -2.4


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("chromium is not installed")
    with phone(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def served(home, configure, free_port):
    @contextmanager
    def serve(clock=utc_now, **sections):
        with Integrations(home, configure(api={"enabled": True, "port": free_port}, **sections), clock).running():
            yield f"http://127.0.0.1:{free_port}/today"

    return serve


def test_on_a_phone_nothing_overflows_and_nothing_else_is_fetched(home, served, browser):
    now = utc_now()
    store(home, make_forecast(now, daily_cycle(-35, -25)))
    plant(home, now, days=6)
    widest = {"display": {"units": "imperial", "clock": "12h", "wind": "knots"}, "site": {"name": HOSTILE_NAME}}
    with served(**widest) as url:
        assert requests.get(url).headers["Content-Type"] == "text/html; charset=utf-8"
        browser.open(url)
        browser.evaluate("document.querySelector('details').open = true")
        assert browser.evaluate(OVERFLOWING) == []
        assert browser.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [PHONE_WIDTH] * 2
        text = browser.evaluate("document.body.innerText")
    assert [request["request"]["url"] for request in browser.heard("Network.requestWillBeSent")] == [url]
    assert browser.heard("Runtime.exceptionThrown") == []
    assert HOSTILE_NAME in text
    assert "(just now)" in text
    assert "out of date" not in text


def test_it_refreshes_itself_and_owns_up_to_its_age_when_it_cannot(home, served, browser, monkeypatch):
    def wake_up_later():
        browser.events.clear()
        browser.evaluate("{ const now = Date.now(); Date.now = () => now + 3.1 * 3600e3 }; update()")

    monkeypatch.setattr(endpoint, "CACHE_SECONDS", 0.001)
    now = utc_now()
    store(home, make_forecast(floor_hour(now) - timedelta(minutes=1), daily_cycle(6)))
    with served() as url:
        browser.open(url)
        store(home, make_forecast(now))
        browser.events.clear()
        browser.evaluate("{ const now = Date.now(); Date.now = () => now + 301e3 }")
        browser.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        browser.wait_for("Page.loadEventFired")
        assert "low -2.4 °C" in words(browser.evaluate("document.body.innerText"))
    wake_up_later()
    text = words(browser.evaluate("document.body.innerText"))
    assert all(part in text for part in ("low -2.4 °C", "(3 hr. ago)", "This page is out of date"))
