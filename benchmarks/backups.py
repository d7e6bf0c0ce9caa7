"""Backups of long histories: how large they are, how long they take, and the longest that a writer waits meanwhile.

The history has a reading each minute, five weather models and hourly 48-hour forecasts, and is made of noise.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from benchmarks.measure import microcast, print_table
from benchmarks.writes import START, plant
from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.times import DAY, Span
from microcast.daemon.scheduler import MINUTE
from microcast.operations.backups import back_up_if_due
from microcast.store.database import sparing_the_disk, writing
from tests.support.daemons import write_config


def back_up_beside_writer(home: Home, settings: Settings, now: datetime) -> tuple[Path, str]:
    with sparing_the_disk(home), ThreadPoolExecutor(1) as pool:
        began, waits = time.perf_counter(), [0.0]
        backup = pool.submit(back_up_if_due, home, settings, now)
        while not backup.done():
            asked = time.perf_counter()
            with writing(home):
                waits.append(time.perf_counter() - asked)
            time.sleep(0.3)
        seconds, made = time.perf_counter() - began, backup.result()
    return made, f"{made.stat().st_size / 1e6:.1f} MB, {seconds:.1f} s, wait {max(waits):.2f} s"


def measure(days: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        home, month, today = Home.at(Path(folder)), START.replace(day=1, minute=0), START.replace(minute=0)
        settings = write_config(home)
        plant(home, Span(today - days * DAY, month), MINUTE)
        _, whole = back_up_beside_writer(home, settings, month)
        plant(home, Span(month, today), MINUTE)
        made, changes = back_up_beside_writer(home, settings, today)
        size = f"{home.database.stat().st_size / 1e6:.0f} MB"
        return [days, size, whole, changes, microcast(home.data, "restore", made)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, nargs="+", default=[365, 3650])
    header = ["Days stored", "Database", "Whole backup", "Changes after 15 days", "Restoring those"]
    print_table(header, map(measure, parser.parse_args().days))


if __name__ == "__main__":
    main()
