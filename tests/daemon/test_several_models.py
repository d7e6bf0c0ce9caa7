"""The real daemon against an Open-Meteo with several weather models, of which one fails, and later the reference."""

import json
from datetime import UTC, datetime

from microcast.core.times import HOUR
from microcast.store.database import reading
from microcast.store.forecasts import latest_forecast
from tests.daemon.test_end_to_end import SharedClock
from tests.support.daemons import SITE, running_daemon, wait_for_jobs, write_config
from tests.support.services import FakeLicor, FakeOpenMeteo, Reply, model_of

EVENING = datetime(2026, 10, 12, 18, tzinfo=UTC)
LATER = EVENING + 50 * HOUR
"""By then nothing of the reference's last run is left."""

WORKING = ("dmi_harmonie_arome_europe", "ecmwf_ifs", "meteoswiss_icon_ch2")
BROKEN = "geosphere_arome_austria"


def test_a_broken_companion_costs_nothing_and_the_others_stand_in_for_the_reference(
    home, microcast, query, tmp_path, monkeypatch
):
    clock = SharedClock(tmp_path)
    clock.move_to(EVENING + HOUR / 12)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    down = {BROKEN}
    with FakeOpenMeteo(clock) as meteo, FakeLicor(clock, days=0.25, minutes=30) as licor:
        meteo.models |= {*WORKING, BROKEN}
        meteo.fault = lambda request: Reply("", 500) if model_of(request) in down else None
        write_config(home, site=SITE | {"simulated": False}, forecast=meteo.config, station=licor.config)
        config = home.config.read_text()
        with running_daemon(home):
            first_jobs = wait_for_jobs(home, "forecast", "model history")
            down.add("icon_d2")
            clock.move_to(LATER + HOUR / 12)
            later_jobs = wait_for_jobs(home, "forecast", since=LATER)
        shown = microcast("forecast", "--json")

    assert [name for name, job in first_jobs.items() if job.error] == ["companions"]
    assert first_jobs["companions"].error.startswith("AROME-AT: Open-Meteo answered with status 500.")
    assert first_jobs["companions"].optional
    assert later_jobs["weather model"].error
    assert not later_jobs["forecast"].error
    assert (home.config.read_text(), meteo.throttled) == (config, 0)
    runs = dict(query("SELECT model, count(DISTINCT run_time) FROM model_rows GROUP BY model"))
    assert set(runs) == {"icon_d2", *WORKING}
    assert min(runs.values()) > 2

    with reading(home) as db:
        first, later = (latest_forecast(db, time + HOUR / 2) for time in (EVENING, LATER))
    assert (first.companions, len(first.hours), first.reference_missing) == (WORKING, 48, False)
    assert (later.companions, len(later.hours), later.reference_missing) == (WORKING, 48, True)
    assert "by DWD, DMI, ECMWF and MeteoSwiss through" in json.loads(shown.stdout)["credit"]
    assert "ICON-D2" in " ".join(json.loads(shown.stdout)["warnings"])
