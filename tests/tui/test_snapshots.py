"""Every screen as text, reached by its keys. After a deliberate change: pytest tests/tui --snapshot-update"""

from datetime import date, timedelta
from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from microcast.core.home import Home
from microcast.core.job_health import Health, JobHealth, Progress, daemon_lock, write_health
from microcast.core.times import DAY, HOUR
from microcast.forecasting.registry import ModelInfo
from microcast.outlook.stored import Outlook, save_outlook
from tests.support.garden import AFTERNOON, CLOCK_CHANGE, NOW, plant, plant_two_days_ahead

SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["80x24", "160x48"])


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


@pytest.fixture
def picture(snapshot):
    return snapshot.use_extension(TextFile)


@pytest.fixture
def running(home, monkeypatch):
    jobs = {
        "station": JobHealth(NOW - timedelta(minutes=4)),
        "weather model": JobHealth(NOW - timedelta(minutes=9)),
        "outlook": JobHealth(NOW - DAY, NOW - HOUR, "Open-Meteo did not answer. Check the network.", 1, NOW + HOUR),
    }
    write_health(home, Health(True, 1, NOW - 3 * DAY, jobs, {"Station history": Progress(12, 40)}))
    model = ModelInfo.model_construct(
        sha256="5eed" * 16, trained_at=NOW - 2 * DAY, trained_until=NOW - 3 * DAY, hours=900
    )
    monkeypatch.setattr("microcast.presentation.views.health.serving_model", lambda home: model)
    with daemon_lock(home):
        yield


def fifteen_days():
    days = [date(2026, 11, 11) + n * DAY for n in range(-10, 15)]
    recent = [{"date": day, "quantity": "max", "temperature": 9 + n % 4} for n, day in enumerate(days[:10])]
    points = [
        {
            "date": day,
            "quantity": "max",
            "temperature": 10 - n / 3,
            "low": 9 - n / 2,
            "high": 11,
            "climatology": 8 - n / 5,
        }
        for n, day in enumerate(days[10:])
    ]
    return Outlook(
        range="weeks",
        made_at=NOW - 5 * HOUR,
        recent=recent,
        points=points,
        method="a blend of LSTM and climatology",
        weights={"LSTM": 0.5, "climatology": 0.5},
        beats_climatology=True,
        verdict="It had 20 % less error than climatology on day 1.",
        notes=(),
        metric="RMSE",
        scores={},
        seasons={},
        validated_from=date(2025, 11, 1),
        validated_to=date(2026, 11, 1),
        fingerprint="",
    )


@SIZES
def test_screens(garden, running, use_app, picture, size):
    save_outlook(garden, fifteen_days())

    @use_app(size)
    async def _(owner):
        assert owner.screen == picture(name="now")
        assert await owner.press("2") == picture(name="scorecards")
        assert await owner.press("s", "s", "enter") == picture(name="window")
        assert await owner.press("escape", "3") == picture(name="microclimate")
        assert await owner.press("4") == picture(name="history")
        assert await owner.press("5") == picture(name="outlook")
        assert await owner.press("6") == picture(name="health")


@pytest.mark.parametrize(
    ("size", "warmer", "display"),
    [((80, 24), 0, {}), ((160, 48), 9, {"units": "imperial", "clock": "12h"})],
    ids=["frosty", "mild"],
)
def test_two_days_ahead(home, configure, use_app, picture, size, warmer, display):
    configure(display=display)
    plant_two_days_ahead(home, days=7, warmer=warmer)

    @use_app(size, lambda: AFTERNOON, demo=True)
    async def _(owner):
        assert owner.screen == picture(name="now")
        assert await owner.press("h", "v") == picture(name="humidity")
        assert await owner.press("2", "v") == picture(name="scorecards")
        assert await owner.press("8") == picture(name="nights")


def test_help(garden, use_app, picture):
    @use_app()
    async def _(owner):
        assert await owner.press("4", "question_mark") == picture


def test_without_colour(garden, running, use_app, picture, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")

    @use_app()
    async def _(owner):
        assert owner.screen == picture


@SIZES
def test_clock_change(home, settings, use_app, picture, size):
    plant(home, CLOCK_CHANGE, days=1)

    @use_app(size, lambda: CLOCK_CHANGE, demo=True)
    async def _(owner):
        assert owner.screen == picture
        assert "02:00 CEST" in owner.screen
        assert "02:00 CET" in owner.screen


def test_no_config(use_app, picture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    @use_app(home=Home.at(Path("microcast")))
    async def _(owner):
        assert owner.screen == picture
        assert list(tmp_path.iterdir()) == []


def test_no_data_and_daemon_stopped(settings, use_app, picture):
    @use_app()
    async def _(owner):
        for key, name in enumerate(["now", "scorecards", "microclimate", "history", "outlook", "health"], 1):
            assert await owner.press(str(key)) == picture(name=name)
        assert "No night has been scored yet" in await owner.press("8")


def test_still_learning(home, settings, use_app, picture):
    plant(home, days=0)

    @use_app(demo=True)
    async def _(owner):
        assert owner.screen == picture


@pytest.mark.parametrize("hours", [3, 72])
def test_station_silent(garden, running, use_app, picture, hours):
    @use_app(now=lambda: NOW + hours * HOUR)
    async def _(owner):
        assert owner.screen == picture
        assert "NOT LIVE" in owner.screen
        assert "OLD FORECAST" in owner.screen
