import math
from datetime import UTC, datetime

import numpy as np
import pytest

from microcast.core.series import ONE_HOUR, ModelRows, Series, to_stamp
from microcast.core.times import DAY, HOUR, Span
from microcast.core.weather_models import credit_for, label_of
from microcast.presentation.weather_model_text import weather_model_sheet
from microcast.scoring.weather_models import score_weather_models
from microcast.store.database import reading, writing
from microcast.store.model_rows import add_model_rows

START = datetime(2026, 5, 3, tzinfo=UTC)
SPAN = Span(START, START + 4 * DAY)


def truth(time):
    return 10 + time.hour / 4


@pytest.fixture
def store(home, measure):
    """Store hourly runs, each for the 48 hours after its arrival. `error` is a function of (time, lead)."""
    measure(truth, *(START + hour * HOUR for hour in range(96)))

    def add(model, error, arrivals=range(-48, 96), stitched=False):
        cases = [(START + (at + lead) * HOUR, lead) for at in arrivals for lead in range(1, 49)]
        valid = np.array([to_stamp(time) for time, _ in cases])
        values = np.array([truth(time) + error(time, lead) for time, lead in cases])
        unknown = np.full_like(valid, "NaT")
        available = unknown if stitched else valid - ONE_HOUR * np.array([lead for _, lead in cases])
        with writing(home) as db:
            add_model_rows(db, ModelRows(model, unknown, available, Series(valid, {"temperature_2m": values})))

    return add


def scores(home, settings):
    with reading(home) as db:
        return score_weather_models(db, settings, SPAN)


def test_a_model_is_scored_by_the_rows_that_were_available(home, settings, store):
    store("icon_d2", lambda time, lead: lead / 10)
    [score] = scores(home, settings)
    assert score.first_hours == pytest.approx((96, 0.65, 0.65, 0.65, False), abs=1e-4)
    assert score.day_two.mae == pytest.approx(3.65, abs=1e-4)


def test_a_companion_is_compared_on_the_hours_that_it_shares(home, settings, store):
    store("icon_d2", lambda time, lead: 4 if time >= START + 3 * DAY else 1)
    store("ukmo_seamless", lambda time, lead: -2, arrivals=range(71, 96))
    table = weather_model_sheet(scores(home, settings), settings)
    assert table.headings == ("Model", "1-12 h ahead", "vs ICON-D2", "Hours", "Day two", "vs ICON-D2", "Hours")
    assert table.rows == [
        ("ICON-D2", "1.75 °C", "", "96", "1.75 °C", "", "96"),
        ("ukmo_seamless", "2.00 °C", "50 % better", "24", "–", "–", "0"),
    ]


def test_a_stitched_series_is_named_and_says_nothing_of_day_two(home, settings, store):
    store("icon_d2", lambda time, lead: 1, stitched=True)
    store("ecmwf_ifs", lambda time, lead: 2)
    reference, companion = found = scores(home, settings)
    assert (reference.first_hours.stitched, reference.day_two.hours) == (True, 0)
    assert companion.day_two.mae == pytest.approx(2)
    assert math.isnan(companion.day_two.reference_mae)
    assert "Live, ICON-D2 will do somewhat worse" in weather_model_sheet(found, settings).notes[-1]


def test_an_empty_store_gives_no_rows(home, settings):
    assert weather_model_sheet(scores(home, settings), settings).rows == []


def test_any_model_has_a_name_and_a_credit():
    assert [label_of(model) for model in ("ncep_nbm_conus", "era5", "my_wrf")] == ["NBM", "ERA5", "my_wrf"]
    assert credit_for(["icon_d2", "icon_eu", "gfs_seamless", "ecmwf_ifs", "my_wrf"]) == (
        "Weather data by DWD, NOAA and ECMWF through Open-Meteo.com (CC BY 4.0). Imported weather data: my_wrf."
    )
