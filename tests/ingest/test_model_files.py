"""`import --forecasts`, beyond the plain case."""

import pytest

from microcast.core.errors import MicrocastError
from microcast.core.times import DAY, HOUR, Span, iso, utc_now
from microcast.ingest.files.forecasts import import_forecasts
from microcast.ingest.model_polls import forecast_is_due, poll_weather_model
from microcast.store.companions import stored_companions
from microcast.store.database import reading

pytestmark = pytest.mark.usefixtures("travel")

TIMES = "2026-10-13T05:00:00Z,2026-10-13T12:00:00Z"


@pytest.fixture
def take(home, settings, tmp_path):
    def load(*lines):
        notes, path = [], tmp_path / "rows.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return import_forecasts(home, settings, path, notes.append), notes

    return load


def test_a_row_with_a_future_run_is_refused_and_forecasts_go_on(home, configure, meteo, take):
    later = iso(utc_now() + 300 * DAY - HOUR / 30)
    added, notes = take(
        "run_time,available_at,valid_time,temperature_2m",
        f"2026-10-13T03:00:00Z,{TIMES},4",
        f"{later},{later},{later},5",
        f"2026-10-13T06:00:00Z,{TIMES},6",
        "2026-10-13T03:00:00Z,2026-10-13T05:00:00Z,2026-10-13T12:15:00Z,7",
    )
    assert added == {"icon_d2": 1}
    assert [note.rpartition("/")[2] for note in notes] == [
        "rows.csv: Left out 1 row without a valid_time on a whole hour of UTC, the first being row 4.",
        "rows.csv: Left out 1 row whose run_time lies in the future, the first being row 2.",
        "rows.csv: Left out 1 row whose run_time is after its available_at, the first being row 3.",
    ]
    poll_weather_model(home, settings := configure(forecast=meteo.config), utc_now())
    assert forecast_is_due(home, settings, utc_now())


def test_any_model_becomes_a_companion(home, settings, take):
    models = ("ICON-D2", "gfs_seamless", "My [b]WRF", "era5", "")
    _, [note] = take("model,available_at,valid_time,temperature_2m", *(f"{model},{TIMES},4" for model in models))
    with reading(home) as db:
        found = stored_companions(db, settings.forecast, Span(utc_now(), utc_now() + DAY))
    assert found == ["gfs_seamless", "my_b_wrf"]
    assert "1 row without a model" in note


def test_a_code_for_no_value_is_missing(take, query):
    take("available_at,valid_time,temperature_2m,wind_speed_10m,cloud_cover", f"{TIMES},4,-999,9999")
    assert query("SELECT temperature_2m, wind_speed_10m, cloud_cover FROM model_rows") == [(4, None, None)]


def test_units_in_the_headings_are_converted(take, query):
    headings = "available_at,Valid time,temperature_2m (°F),wind_speed_10m (km/h),precipitation (inch)"
    take(headings, f"{TIMES},41,36,0.5")
    assert query("SELECT temperature_2m, wind_speed_10m, precipitation FROM model_rows") == [
        pytest.approx((5, 10, 12.7))
    ]
    with pytest.raises(MicrocastError, match="wind_speed_10m is in 'Bft'"):
        take(headings.replace("km/h", "Bft"), f"{TIMES},41,3,0.5")
