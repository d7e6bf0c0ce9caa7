"""A simulated year on a fast clock, with outages of each service, both clock changes and a week of silence.

Real: the scheduler, every job but the outlook, HTTP, the store, the log, backups, forecasts and training.
Replaced: the services, by loopback servers with synthetic weather; a child process for each command, by one that lasts.
Thinned: the clock leaps 73 hours at a time, so that nearly all data arrives by recovery, and goes hour by hour only
through the clock changes; the station logs every 30 minutes; a training has 20 steps.
"""

import argparse
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import psutil

from benchmarks.measure import print_table
from microcast.core.home import Home
from microcast.core.times import DAY, HOUR
from microcast.daemon.logs import start_logging
from tests.support.fast_clock import FastDaemon, Trouble
from tests.support.services import times

START = datetime(2026, 3, 20, 0, 2, tzinfo=UTC)
CLOCK_CHANGES = (datetime(2026, 3, 29, 1, 2, tzinfo=UTC), datetime(2026, 10, 25, 1, 2, tzinfo=UTC))
# Kind, first day, days.
TROUBLES = [
    ("licor", 20, 4),
    ("open-meteo", 50, 4),
    ("offline", 100, 7),
    ("licor", 150, 10),
    ("open-meteo", 155, 10),
    ("dead", 250, 7),
    ("open-meteo", 300, 4),
]
MOST_GROWTH_MB = 20
"""From the end of the first quarter to the end of the last."""


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--leap-hours", type=int, default=73)
    options = parser.parse_args()
    end = START + options.days * DAY
    troubles = [
        Trouble(kind, START + day * DAY, START + (day + days) * DAY)
        for kind, day, days in TROUBLES
        if day + days < options.days
    ]
    changes = [time for at in CLOCK_CHANGES for time in times(at - 2 * HOUR, at + 2 * HOUR, HOUR) if time < end]
    wakes = sorted({*times(START, end, options.leap_hours * HOUR), *changes, end - HOUR, end})
    with tempfile.TemporaryDirectory() as folder, FastDaemon(Home.at(Path(folder)), START, troubles, 30) as daemon:
        home, rows = daemon.home, []
        start_logging(home, daemon.settings.secrets(), to_terminal=False)
        for quarter in range(1, 5):
            while wakes and wakes[0] <= START + quarter * (end - START) / 4:
                daemon.wake(wakes.pop(0))
            sizes = (psutil.Process().memory_info().rss / 2**20, megabytes(home.logs), megabytes(home.models))
            files = (len(list(place.glob("*"))) for place in (home.models, home.backups))
            rows.append([quarter * options.days // 4, *(round(size, 2) for size in sizes), *files])
        print_table(["Day", "Memory, MB", "Logs, MB", "Models, MB", "Model files", "Backups"], rows)
        faults = daemon.faults() | {"memory growing": int(rows[-1][1] - rows[0][1] > MOST_GROWTH_MB)}
        print()
        print_table(["Check", "Count"], faults.items())
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
