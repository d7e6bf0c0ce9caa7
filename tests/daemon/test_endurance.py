"""Short forms of benchmarks/year.py and benchmarks/kills.py."""

from datetime import UTC, datetime

from microcast.core.times import HOUR
from microcast.forecasting.registry import serving_model
from tests.support.daemons import running_daemon, wait_until
from tests.support.fast_clock import FastDaemon, Trouble


def test_days_of_outages_and_a_clock_change_leave_no_gap(home):
    start = datetime(2026, 10, 22, 0, 2, tzinfo=UTC)
    plan = [("licor", 5, 15), ("open-meteo", 15, 35), ("dead", 30, 36), ("offline", 40, 97)]
    troubles = [Trouble(kind, start + first * HOUR, start + last * HOUR) for kind, first, last in plan]
    with FastDaemon(home, start, troubles, minutes=30) as daemon:
        for hour in (0, 10, 20, 30, 45, 72, 73, 98):
            daemon.wake(start + hour * HOUR)
        assert {name: count for name, count in daemon.faults().items() if count} == {}
        assert len(daemon.stored("SELECT origin FROM forecasts")) == 8


def test_kills_and_a_damaged_model_lose_nothing(home, meteo, licor):
    from tests.support.kills import PHASES, Campaign

    campaign = Campaign(home, meteo, licor)
    for phase in PHASES:
        campaign.kill_while(phase)
    assert campaign.acknowledged

    for weights in home.models.glob("*.safetensors"):
        weights.write_bytes(weights.read_bytes()[:100])
    with running_daemon(home):
        wait_until(lambda: serving_model(home))
