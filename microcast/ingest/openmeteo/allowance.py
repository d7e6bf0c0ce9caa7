"""Keeping bulk downloads within Open-Meteo's free limits. All processes of a home share one count."""

import json
from datetime import datetime
from typing import NamedTuple

from filelock import FileLock

from microcast.core.errors import ThrottledError
from microcast.core.home import Home


class Limit(NamedTuple):
    seconds: int
    weight: int


# Named as in the service's refusals. Its counters reset on the minute, the hour and at 00:00 UTC.
LIMITS = {"Daily": Limit(86400, 10_000), "Hourly": Limit(3600, 5000), "Minutely": Limit(60, 600)}

SHARE = 0.8
"""The rest is for the hourly poll and for others behind the same router. It also keeps a month under 300,000."""


class AllowanceSpentError(ThrottledError):
    """A pause of microcast's own making, which is no failure."""


def request_weight(variables: int, days: float) -> float:
    return max(1, variables / 10 * max(1, days / 14))


def seconds_to_reset(period: str, now: datetime) -> float:
    return LIMITS[period].seconds - now.timestamp() % LIMITS[period].seconds


def spend(home: Home, weight: float, now: datetime) -> None:
    """Count a request that is about to be made, or refuse it until the counter that it would overrun resets."""
    path = home.state / "open-meteo.json"
    with FileLock(path.with_suffix(".lock")):
        try:
            spent = dict(json.loads(path.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            spent = {}
        counts = {}
        for period, limit in LIMITS.items():
            window = f"{period} {now.timestamp() // limit.seconds:.0f}"
            counts[window] = spent.get(window, 0) + weight
            if counts[window] > SHARE * limit.weight:
                raise AllowanceSpentError(
                    f"Open-Meteo's {period.lower()} allowance is used up.",
                    "What was fetched is kept; try again later for the rest.",
                    retry_after=seconds_to_reset(period, now),
                )
        path.write_text(json.dumps(counts), encoding="utf-8")
