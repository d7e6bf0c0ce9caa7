from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from microcast.cli import backfill
from microcast.core.errors import NotEnoughDataError, ServiceError
from microcast.core.times import DAY, HOUR, from_stored, to_stored, utc_now
from microcast.core.weather_models import WEATHER_MODELS
from microcast.ingest.backfill.models import COMPANION_DAYS, COMPANION_RUNS
from microcast.ingest.backfill.stage import work_through
from microcast.ingest.companions import fetched_companions, pick_companions, poll_companions
from microcast.ingest.model_polls import forecast_is_due
from microcast.operations.doctor.weather_model import check_companions
from tests.support.services import PUBLISHED_AFTER, Reply, garden, model_of, modelled, refusal, times

pytestmark = pytest.mark.usefixtures("travel")

GLOBAL = {"ecmwf_ifs", "icon_global", "ncep_gfs_global", "ukmo_global_deterministic_10km"}
EUROPE = GLOBAL | {"icon_eu", "dmi_harmonie_arome_europe", "ukmo_uk_deterministic_2km", "meteofrance_arome_france"}
ALPS = EUROPE | {"icon_d2", "meteoswiss_icon_ch1", "meteoswiss_icon_ch2", "geosphere_arome_austria"}
PICKED = ["ecmwf_ifs", "geosphere_arome_austria", "meteoswiss_icon_ch2", "dmi_harmonie_arome_europe"]
STORED = "SELECT DISTINCT model FROM model_rows"


@pytest.fixture
def settings(configure, meteo):
    meteo.models = set(ALPS)
    return configure(forecast=meteo.config)


@pytest.fixture
def listing(configure, meteo):
    meteo.models = set(WEATHER_MODELS)
    return lambda *models: configure(forecast=meteo.config | {"companions": list(models)})


def fill(home, settings, *stages):
    return [advance for stage in stages for advance in work_through(stage, home, settings, utc_now)]


@pytest.mark.parametrize(
    ("place", "reference", "covering", "picked"),
    [
        ((46.6, 15.9), "icon_d2", ALPS, "IFS, AROME-AT, ICON-CH2, HARMONIE"),
        ((51.5, -0.1), "icon_d2", EUROPE | {"icon_d2"}, "IFS, UKV, HARMONIE, AROME"),
        ((40.8, -73.9), "ncep_hrrr_conus", GLOBAL | {"ncep_nbm_conus", "cmc_gem_hrdps"}, "IFS, NBM, HRDPS, ICON"),
        ((-41.3, 174.8), "ecmwf_ifs", GLOBAL, "ICON, GFS, UKMO"),
    ],
)
def test_up_to_four_are_picked_from_different_services(home, configure, meteo, place, reference, covering, picked):
    meteo.models = covering
    site = {"latitude": place[0], "longitude": place[1]}
    settings = configure(site, forecast=meteo.config | {"model": reference})
    assert ", ".join(map(settings.label_of, pick_companions(home, settings, utc_now())[0])) == picked


def test_each_run_is_fetched_once_at_the_least_cost_and_never_stitched(home, settings, meteo, query):
    config = home.config.read_text()
    poll_companions(home, settings, utc_now())
    assert {len(request.query["hourly"].split(",")) for request in meteo.asked("run")} == {10}
    assert set(query("SELECT model, available_at - run_time FROM model_rows")) == {(m, PUBLISHED_AFTER) for m in PICKED}
    meteo.requests.clear()
    poll_companions(home, settings, utc_now())
    assert [request.kind for request in meteo.requests] == 4 * ["meta"]
    assert home.config.read_text() == config
    assert check_companions(home, settings, utc_now())[:2] == (
        "ok",
        "The forecast also reads IFS, AROME-AT, ICON-CH2 and HARMONIE.",
    )


def test_the_choice_follows_the_place_and_a_retired_model(home, settings, configure, meteo, travel):
    pick_companions(home, settings, utc_now())
    meteo.models.remove("dmi_harmonie_arome_europe")
    assert pick_companions(home, settings, utc_now())[0] == PICKED
    travel.shift(31 * DAY)
    assert pick_companions(home, settings, utc_now())[0] == [*PICKED[:3], "meteofrance_arome_france"]
    assert fetched_companions(home, configure({"latitude": -33.9}, forecast=meteo.config), utc_now()) == []


def test_the_owner_can_list_them_or_turn_them_off(home, listing, meteo, query):
    poll_companions(home, listing(), utc_now())
    assert not meteo.requests
    settings = listing("icon_eu", "icon_d2", "icon_ue")
    poll_companions(home, settings, utc_now())
    assert query(STORED) == [("icon_eu",)]
    assert "names icon_ue, which" in check_companions(home, settings, utc_now()).detail


@pytest.mark.parametrize(
    "reply",
    [
        Reply("", 500),
        Reply("<html>"),
        refusal("No data is available for this location"),
        Reply({"last_run_initialisation_time": 4 * 10**9, "last_run_availability_time": 4 * 10**9}),
    ],
)
def test_one_that_breaks_is_named_and_keeps_no_other_out(home, settings, meteo, query, reply):
    pick_companions(home, settings, utc_now())
    meteo.fault = lambda request: reply if model_of(request) == "ecmwf_ifs" else None
    with pytest.raises(ServiceError, match=r"^IFS: "):
        poll_companions(home, settings, utc_now())
    assert {model for (model,) in query(STORED)} == set(PICKED[1:])
    finding = check_companions(home, settings, utc_now())
    assert (finding.status, finding.detail.endswith("coming hours from IFS.")) == ("warning", True)


def test_one_that_fails_from_the_start_is_replaced_after_a_day(home, settings, meteo, travel):
    meteo.fault = lambda request: Reply("", 500) if model_of(request) == "ecmwf_ifs" else None
    assert pick_companions(home, settings, utc_now())[0] == PICKED[1:]
    travel.shift(25 * HOUR)
    assert pick_companions(home, settings, utc_now())[0] == [*PICKED[1:], "meteofrance_arome_france"]


def test_live_rows_stand_in_for_a_late_run_and_count_from_their_fetch(home, listing, meteo, query):
    meteo.has_run = lambda run: False
    poll_companions(home, listing("ecmwf_ifs"), utc_now())
    assert query("SELECT DISTINCT available_at FROM model_rows") == [(to_stored(utc_now()),)]


def test_of_an_hourly_model_only_the_archived_runs_are_stored(home, listing, travel, query):
    settings = listing("ncep_nbm_conus")
    for _ in range(4):
        travel.shift(HOUR)
        poll_companions(home, settings, utc_now())
    assert query("SELECT DISTINCT hour(run_time), hour(available_at) FROM model_rows ORDER BY 1") == [(9, 11), (12, 13)]


def test_a_forecast_is_due_from_a_companion_alone(home, listing):
    poll_companions(home, settings := listing("ecmwf_ifs"), utc_now())
    assert forecast_is_due(home, settings, utc_now())
    with pytest.raises(NotEnoughDataError):
        forecast_is_due(home, listing(), utc_now())


def test_the_past_comes_from_runs_and_before_those_from_previous_days(home, listing, meteo, measure, query):
    first_run = datetime(2026, 4, 2, tzinfo=UTC)
    measure(garden, *times(first_run - 3 * DAY, first_run + 20 * HOUR, HOUR))
    settings, delay = listing("icon_eu"), WEATHER_MODELS["icon_eu"].delay_hours * HOUR
    fill(home, settings, COMPANION_RUNS, COMPANION_DAYS)
    assert [request.kind for request in meteo.requests] == 7 * ["run"] + 2 * ["previous"]
    rows = query("SELECT run_time, available_at, valid_time, temperature_2m FROM model_rows")
    assert {at - run for run, at, *_ in rows if run} == {delay}
    days = [(from_stored(at), from_stored(time), value) for run, at, time, value in rows if not run]
    assert len(days) == 2 * 3 * 24
    for available_at, time, value in days:
        # The newest run that was out by then, with the same delay, is the one that the value is from.
        started = available_at - delay
        assert value == pytest.approx(modelled(started - started.hour % 3 * HOUR, time), abs=1e-4)
    assert fill(home, settings, COMPANION_RUNS, COMPANION_DAYS) == []


def test_a_broken_archive_costs_one_request_and_is_tried_again(home, listing, meteo, measure, travel, query):
    measure(garden, *times(utc_now() - 2 * DAY, utc_now(), HOUR))
    settings = listing("ecmwf_ifs", "icon_global")
    meteo.fault = lambda request: Reply("", 500) if model_of(request) == "ecmwf_ifs" else None
    skipped = [advance.skipped for advance in fill(home, settings, COMPANION_RUNS) if advance.skipped]
    assert skipped == ["IFS's past is left for later. Open-Meteo answered with status 500."]
    assert [model_of(request) for request in meteo.requests].count("ecmwf_ifs") == 1
    assert query(STORED) == [("icon_global",)]
    meteo.spoil(None, None)
    for hours, runs in ((1, 8), (5, 10)):
        travel.shift(hours * HOUR)
        fill(home, settings, COMPANION_RUNS)
        assert query("SELECT count(DISTINCT run_time) FROM model_rows WHERE model = 'ecmwf_ifs'") == [(runs,)]


def test_the_command_picks_them_and_credits_them(configure, meteo, measure):
    configure(forecast=meteo.config)
    measure(garden, utc_now() - HOUR, utc_now())
    lines = CliRunner().invoke(backfill.app).stdout.splitlines()
    assert "Other models' runs: 1 new run." in lines
    assert "Weather data by DWD and ECMWF through Open-Meteo.com (CC BY 4.0)." in lines
