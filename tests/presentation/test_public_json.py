"""Owners' scripts and automations read these keys, so none may change by accident."""

import json

from microcast.core.job_health import Health, JobHealth, Progress, write_health
from microcast.daemon.serve.summary import summarise
from microcast.outlook.stored import Outlook
from microcast.presentation.forecast_json import forecast_json
from microcast.presentation.outlook_json import outlook_json
from microcast.presentation.report.as_json import render_json
from microcast.presentation.report.weekly import build_report
from tests.support.forecasts import AFTERNOON, make_forecast
from tests.support.garden import NOW


def keys(document):
    return " ".join(document)


def test_forecast(settings):
    document = forecast_json(make_forecast(), settings, AFTERNOON)
    assert keys(document) == (
        "site simulated summary warnings origin issued_at weather_model companions weather_model_missing "
        "run_arrived_at method model_version station_silent sensor_fault stitched frost_probability "
        "frost_below_celsius tonight nights days weights hours uncorrected stale credit"
    )
    assert keys(document["hours"][0]) == (
        "valid_time temperature low high raw humidity humidity_low humidity_high humidity_raw dew_point dew_point_low "
        "dew_point_high dew_point_raw wind_speed wind_speed_low wind_speed_high wind_speed_raw rain cloud_cover"
    )
    assert keys(document["tonight"]) == "date name temperature low high raw time measured until chances"
    assert keys(document["tonight"]["chances"][0]) == "below_celsius percent risk starts_at"
    assert keys(document["days"][0]["chances"][0]) == "above_celsius percent risk starts_at"


def test_status(garden, microcast):
    write_health(garden, Health(True, 7, NOW, {"station": JobHealth(NOW)}, {"Past runs": Progress(1, 4)}))
    document = json.loads(microcast("status", "--json").stdout)
    assert keys(document) == "state problems running pid started_at jobs backfill last_reading last_forecast"
    assert keys(document["jobs"]["station"]) == "last_success failed_at error failures next_try"
    assert document["backfill"] == {"Past runs": {"done": 1, "total": 4}}


def test_the_summary_for_mqtt_and_the_endpoint(garden, settings):
    document = summarise(garden, settings, NOW)
    assert keys(document) == "site simulated weather_model station forecast skill credit"
    assert keys(document["station"]) == "time temperature humidity wind_speed"
    assert keys(document["forecast"]) == (
        "issued_at summary warnings method low low_at high high_at high_today frost_percent frost_below_celsius "
        "tonight hourly hourly_full daily twice_daily"
    )
    assert keys(document["forecast"]["hourly"][0]) == "datetime temperature condition"
    assert keys(document["skill"]) == "gain_percent mae weather_model_mae hours verdict"


def test_report(garden, settings):
    document = json.loads(render_json(build_report(garden, settings, NOW)))
    assert keys(document) == (
        "site simulated weather_model kind start end verdict caveats completeness totals by_day before "
        "variables track_record weather_models seasons credit"
    )
    assert keys(document["completeness"]) == "hours observed scored"
    for totals in (document["totals"], document["before"]):
        assert keys(totals) == (
            "hours stitched microcast model gain band_coverage by_lead won lost tied best worst "
            "microcast_frost model_frost"
        )
        assert keys(totals["microcast"]) == keys(totals["best"]["model"]) == "mae mse rmse bias r"
        assert keys(totals["gain"]) == "gain low high"
        assert keys(totals["worst"]) == "start end hours microcast model winner"
        assert keys(totals["model_frost"]) == "hits misses false_alarms"
    assert {keys(row) for row in (*document["by_day"].values(), *document["totals"]["by_lead"])} == {"microcast model"}


def test_outlook(settings):
    measured = {"date": "2026-11-09", "quantity": "max", "temperature": 9.0}
    point = measured | {"low": 7.0, "high": 11.0, "climatology": 8.0}
    public = {
        "range": "day",
        "made_at": "2026-11-08T12:00:00Z",
        "points": [point],
        "recent": [measured],
        "method": "ridge",
        "weights": {"ridge": 1.0},
        "beats_climatology": True,
        "verdict": "It is better.",
        "notes": ["The record is short."],
        "metric": "MAE",
        "scores": {"served": 1.0},
        "seasons": {"Winter": {"served": 1.5}},
        "validated_from": "2025-01-01",
        "validated_to": "2026-01-01",
    }
    document = outlook_json(Outlook(**public), [], settings, NOW)
    assert set(document) - set(public) == {
        *("site", "simulated", "stale", "credit"),
        *("lows", "frost_below", "weather_models", "issued_scores"),
    }
    public["points"] = [point | {"raw": None, "source": "outlook"}]
    assert {key: document[key] for key in public} == public
