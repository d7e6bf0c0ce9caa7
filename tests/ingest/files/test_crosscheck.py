"""A wrong unit, a wrong zone or another thermometer, found by comparing a file with what is stored."""

import numpy as np
import pytest

from benchmarks.import_checks import FAULTS, is_doubted, load_site
from microcast.core.errors import MicrocastError
from microcast.core.series import ModelRows, Series
from microcast.store.database import writing
from microcast.store.model_rows import add_model_rows

HOURS = np.arange(10 * 24)
WEATHER = -5 * np.cos((HOURS - 3) * np.pi / 12) + np.cumsum(np.random.default_rng(0).normal(0, 0.4, len(HOURS)))
GARDEN = WEATHER - 2 + np.random.default_rng(1).normal(0, 0.3, len(HOURS))


def hours_from(day):
    return np.datetime64(day, "s") + 3600 * HOURS


def log(times, values, name="Temp (°C)", suffix=""):
    return f"Time,{name}\n" + "".join(
        f"{time}{suffix},{value:.1f}\n" for time, value in zip(times, values, strict=True)
    )


@pytest.fixture
def with_model(home, settings):
    def store(day, mean):
        times, never = hours_from(day), np.full(len(HOURS), np.datetime64("NaT"), "datetime64[s]")
        rows = ModelRows(settings.forecast.model, never, never, Series(times, {"temperature_2m": WEATHER + mean}))
        with writing(home) as db:
            add_model_rows(db, rows)
        return times

    return store


@pytest.mark.parametrize("name", ["Temp", "temperature"])
def test_a_winter_in_fahrenheit_is_asked_about_even_without_a_model(take, stored, name):
    text = log(hours_from("2024-01-10"), GARDEN / 2 + 38, name)
    with pytest.raises(MicrocastError, match="unlikely here"):
        take(text)
    take(text, "--unit", "temperature=F")
    assert stored()["temperature"].mean() == pytest.approx((GARDEN.mean() / 2 + 6) / 1.8, abs=0.1)


def test_the_same_values_are_a_summer_in_the_south(parse):
    assert parse(log(hours_from("2024-01-10"), GARDEN / 2 + 32, "Temp"), latitude=-36).unit == "°C"


def test_a_hard_frost_in_fahrenheit_shows_against_the_model(take, stored, with_model):
    times, fahrenheit = with_model("2024-01-10", -6) + 3600, (GARDEN - 6) * 1.8 + 32
    with pytest.raises(MicrocastError, match=r"As °F they fit.*temperature=F \(fits"):
        take(log(times, fahrenheit, "Temp"))
    with pytest.raises(MicrocastError, match="Correct the unit in the file"):
        take(log(times, fahrenheit))
    take(log(times, fahrenheit, "Temp"), ask=lambda name, question: "temperature=F")
    assert stored()["temperature"] == pytest.approx(GARDEN - 6, abs=0.05)


@pytest.mark.parametrize(
    ("day", "offset", "flag"),
    [
        ("2024-07-10", 0, "UTC"),
        ("2024-07-10", 1, "UTC+01:00"),
        ("2024-01-10", 0, "UTC"),
        ("2024-01-10", -5, "UTC-05:00"),
    ],
)
def test_a_wrong_zone_is_asked_about(take, stored, with_model, day, offset, flag):
    times = with_model(day, 10)
    text = log(times + 3600 * offset, GARDEN + 10)
    with pytest.raises(MicrocastError, match="earlier than the weather model") as refusal:
        take(text)
    assert f"--timezone {flag} " in refusal.value.remedy
    take(text, "--timezone", flag)
    assert np.array_equal(stored().time, times)


def test_local_times_that_claim_to_be_utc_are_refused(take, with_model):
    text = log(with_model("2024-07-10", 20) + 7200, GARDEN + 20, suffix="Z")
    with pytest.raises(MicrocastError, match="2 h later"):
        take(text)
    assert "240 new" in take(text, as_is=True)


def test_a_spot_that_lags_by_an_hour_is_honest(take, with_model):
    assert "240 new" in take(log(with_model("2024-07-10", 20) + 3 * 3600, GARDEN + 20))


@pytest.mark.parametrize("site", ["budva", "munich", "new_york", "strasbourg", "trento"])
def test_real_stations_pass_and_would_not_with_a_wrong_zone_or_unit(shared, site):
    zone, readings, model = load_site(shared / "sites" / site)
    doubts = {name: is_doubted(fault(readings), model, zone) for name, fault in FAULTS.items()}
    assert (doubts["None"], doubts["6 h late"], doubts["°F as °C"]) == (False, True, True)


def test_another_thermometer_for_the_same_hours_is_refused(take, stored):
    times = hours_from("2024-01-10")
    take(log(times, GARDEN))
    with pytest.raises(MicrocastError, match=r"differ by 2\.0 °C"):
        take(log(times + 60, GARDEN + 2))
    assert "240 new" in take(log(times + 60, GARDEN + 0.1))
    assert len(stored()) == 480
