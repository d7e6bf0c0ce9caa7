"""Model rows belong to a place, and the search for missing ones stays short."""

import duckdb
import pytest

from microcast.core.series import ModelRows, Series
from microcast.core.times import DAY, HOUR, Span, floor_hour, midnight, utc_now
from microcast.forecasting import registry
from microcast.ingest.backfill.models import RUNS
from microcast.ingest.backfill.stage import work_through
from microcast.ingest.files.forecasts import import_forecasts
from microcast.ingest.model_polls import poll_weather_model
from microcast.ingest.openmeteo.hourly import ModelSource
from microcast.store import gaps, schema
from microcast.store.database import reading, writing
from microcast.store.model_rows import add_model_rows
from microcast.store.places import follow_site
from microcast.store.scores import last_scored_hour
from tests.support.services import garden, times

pytestmark = pytest.mark.usefixtures("travel")

HIGH, LOW = {"elevation": 1200}, {"elevation": 200}
MEAN = "SELECT round(avg(temperature_2m), 2), count(*) FROM model_rows WHERE imported IS NULL"


@pytest.fixture
def fetch(home, configure, meteo, measure):
    """Poll and backfill at a site. As at Open-Meteo, it is 0.65 °C colder for every 100 m."""

    def downscaled(request):
        reply = meteo.answer(request)
        if hourly := reply.body.get("hourly"):
            colder = 0.0065 * float(request.query["elevation"])
            hourly["temperature_2m"] = [None if value is None else value - colder for value in hourly["temperature_2m"]]
        return reply

    def run(site):
        settings = configure(site, forecast=meteo.config)
        poll_weather_model(home, settings, utc_now())
        list(work_through(RUNS, home, settings, utc_now))

    meteo.fault = downscaled
    measure(garden, *times(floor_hour(utc_now()) - 2 * HOUR, utc_now(), HOUR))
    return run


def test_a_corrected_elevation_fetches_everything_again_and_loses_nothing(
    home, settings, fetch, meteo, query, tmp_path
):
    (tmp_path / "rows.csv").write_text("available_at,valid_time,temperature_2m\n,2025-01-01T00:00:00Z,4\n")
    import_forecasts(home, settings, tmp_path / "rows.csv")
    fetch(HIGH)
    [(high, rows)] = query(MEAN)
    fetch(LOW)
    assert query(MEAN) == [(pytest.approx(high + 6.5, abs=0.011), rows)]
    meteo.requests.clear()
    fetch(HIGH)
    assert query(MEAN) == [(high, rows)]
    assert [request.kind for request in meteo.requests] == ["meta"]
    assert query("SELECT temperature_2m FROM model_rows WHERE imported") == [(4,)]


@pytest.mark.parametrize(
    ("change", "kept"), [({"elevation": 1210, "latitude": 46.601}, True), ({"longitude": 15.9}, False), (LOW, False)]
)
def test_another_places_rows_and_scores_are_not_used_even_before_a_poll(
    home, configure, fetch, issue, query, change, kept
):
    fetch(HIGH)
    issue(garden, floor_hour(utc_now()) - 3 * HOUR)
    follow_site(home, configure(HIGH | change).site)
    with reading(home) as db:
        is_scored = bool(last_scored_hour(db, "live", "icon_d2", utc_now() - DAY, utc_now()))
    assert (bool(query("FROM model_rows")), is_scored) == (kept, kept)
    assert query("SELECT count(*) FROM forecast_hours") == [(12,)]


def test_networks_are_trained_again_for_another_place(configure):
    high, low = configure(HIGH), configure(LOW)
    assert registry.basis(high, "tuned") != registry.basis(low, "tuned")
    assert registry.recipe(high) != registry.recipe(low)


def test_rows_that_were_on_their_way_are_not_mixed_with_the_new_places(home, configure, meteo, fetch, query):
    source = ModelSource(configure(HIGH, forecast=meteo.config))
    rows = source.rows(source.hourly("api", {"forecast_hours": 3}))
    fetch(LOW)
    before = query(MEAN)
    with writing(home) as db:
        source.store(db, rows)
    follow_site(home, configure(LOW).site)
    assert query(MEAN) == before


def test_format_4_rows_belong_to_the_place_at_the_upgrade_unless_they_came_from_a_file(home, configure, meteo, query):
    home.data.mkdir(parents=True)
    with duckdb.connect(home.database) as db:
        for number in range(1, 5):
            db.execute(schema.MIGRATIONS[number].read_text())
        db.execute("""
            CREATE TABLE migrations AS SELECT range::INTEGER AS version FROM range(1, 5);
            INSERT INTO model_rows (model, valid_time, temperature_2m, surface_pressure, pressure_msl) VALUES
                ('icon_d2', '2025-01-01', 1, 900, 1013), ('icon_d2', '2025-01-02', 2, 900, NULL),
                ('my_wrf', '2025-01-03', 3, 900, 1013)
        """)
    for site, left in ((HIGH, [1, 2, 3]), (LOW, [2, 3]), (HIGH, [1, 2, 3])):
        poll_weather_model(home, configure(site, forecast=meteo.config), utc_now())
        assert query(
            "SELECT list(temperature_2m ORDER BY valid_time) FROM model_rows WHERE valid_time < '2026-01-01'"
        ) == [(left,)]


def test_a_complete_history_is_not_searched_again_until_a_refused_run_is_due(home, travel):
    start, end = midnight(utc_now()) - 100 * DAY, utc_now()
    refused, deleted = start + 50 * DAY, start + 20 * DAY
    runs = Series.from_records((at, {"temperature_2m": 5}) for at in times(start, utc_now(), 3 * HOUR) if at != refused)
    with writing(home) as db:
        add_model_rows(db, ModelRows("icon_d2", runs.time, runs.time, runs))
        gaps.note_asked(db, gaps.runs_of("icon_d2"), Span(refused, refused + 3 * HOUR), utc_now(), 2 * DAY)

    def missing(first=start):
        return gaps.missing_runs(home, "icon_d2", Span(first, end), 3 * HOUR, utc_now())

    assert missing() == []
    with writing(home) as db:
        db.execute("DELETE FROM model_rows WHERE run_time = ?", [deleted.replace(tzinfo=None)])
    assert missing() == []
    assert len(missing(start - DAY)) == 8
    travel.shift(3 * DAY)
    assert missing() == [refused, deleted]
