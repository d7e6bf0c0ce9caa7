from datetime import UTC, datetime

import pytest

from microcast.config.settings import parse_settings
from microcast.core.series import Series, to_stamp
from microcast.core.times import DAY
from microcast.forecasting.features.inputs import History
from microcast.forecasting.training import retrain
from microcast.simulation.valley import SITE, simulate_valley

START = datetime(2025, 4, 1, tzinfo=UTC)
QUICK = {"steps": 60}


def valley_history(days, **options):
    readings, rows = simulate_valley(START, 24 * days, minutes=60, **options)
    hourly = Series(readings.time, {**readings.values, "observed": readings["temperature"]})
    return History.between(START, START + days * DAY, hourly, rows, SITE["latitude"], SITE["longitude"])


@pytest.fixture(scope="session")
def quick_settings():
    return parse_settings({"site": SITE, "training": QUICK})


@pytest.fixture(scope="session")
def valley():
    return valley_history(45)


@pytest.fixture(scope="session")
def trained(valley, quick_settings):
    """Networks trained on the valley's first 30 days."""
    networks = retrain(valley.until(to_stamp(START + 30 * DAY)), {}, quick_settings).networks
    assert "tuned" in networks
    return networks
