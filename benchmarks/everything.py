"""Every command and screen as a whole process, with its peak memory, on homes of a week, a year and ten years.

    python -m benchmarks.everything [--days 7 365 3650]

The homes are simulated, and the services are loopback servers.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks import screens
from benchmarks.homes import cached_home, issue_anew
from benchmarks.measure import microcast, print_table
from microcast.core.home import Home
from microcast.core.times import DAY, utc_now
from microcast.simulation.valley import SITE
from tests.support.daemons import write_config
from tests.support.services import FakeLicor, FakeOpenMeteo

QUICK_SECONDS = 2.5
PLACE = [f"--{key}={SITE[key]}" for key in ("latitude", "longitude", "elevation", "timezone")]


def time_commands(days: int, folder: Path) -> dict[str, object]:
    home = Home.at(shutil.copytree(cached_home(days).data, folder / "home"))
    week, found = folder / "week.csv", {}

    def run(words: str, *more: object, note: str = "", again: bool = True) -> None:
        """Where running it again does the same work, and is quick, the median of three is given."""
        times = [microcast(home.data, *words.split(), *more)]
        if again and times[0].seconds < QUICK_SECONDS:
            times += [microcast(home.data, *words.split(), *more) for _ in range(2)]
        found[f"`{words}`{note}"] = sorted(times)[len(times) // 2]

    def needing(least_days: int, words: str, *more: object, note: str = "") -> None:
        if days >= least_days:
            run(words, *more, note=note, again=False)
        else:
            found[f"`{words}`{note}"] = "too little data"

    for words in ("--help", "status", "forecast", "report", "report --format=html"):
        run(words)
    run("forecast --output", folder / "today.html", note=" today.html")
    shutil.rmtree(home.data / "cache")
    found["`forecast --issue`, the day's first"] = issue_anew(home)
    found["`forecast --issue`, any later hour"] = sorted(issue_anew(home) for _ in range(3))[1]
    run("exclude", f"{utc_now() - 3 * DAY:%Y-%m-%d}", note=", a day", again=False)
    microcast(home.data, "exclude", "--undo", f"{utc_now() - 3 * DAY:%Y-%m-%d}")
    run("export readings", f"--from={utc_now() - 7 * DAY:%Y-%m-%d}", "-o", week, note=", a week")
    run("import", week, note=", that week")
    for subject in ("readings", "forecasts", "scores"):
        run(f"export {subject}", "-o", folder / "all.parquet", note=", all, as Parquet")
    run("backup", folder / "backup.zip", again=False)
    run("restore", folder / "backup.zip", "--yes", again=False)
    needing(30, "train")
    run("backtest", note=", up to 90 days")
    needing(60, "tune --trials=2 --no-adopt")
    with FakeOpenMeteo() as meteo, FakeLicor(days=1, minutes=1) as licor:
        write_config(home, forecast=meteo.config, station=licor.config, outlook={"enabled": False, "reanalysis": False})
        needing(365, "outlook refresh")
        needing(365, "outlook day", note=", after that")
        run("backfill", note=", with nothing to find", again=False)
        run("daemon start --once", note=", with the day's backup", again=False)
        run("doctor")
    run("init --yes --force --model=icon_d2", *PLACE)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, nargs="+", default=[7, 365, 3650])
    options = parser.parse_args()
    commands = []
    for days in options.days:
        with tempfile.TemporaryDirectory() as folder:
            commands.append(time_commands(days, Path(folder)))
    shown = [screens.figures(cached_home(days), idle=60, runs=3) for days in options.days]
    for title, columns in (("Command", commands), ("In the app", shown)):
        rows = [[name, *(column.get(name, "") for column in columns)] for name in columns[-1]]
        print_table([title, *(f"{days:,} days" for days in options.days)], rows)
        print()
    with tempfile.TemporaryDirectory() as folder:
        print(f"`demo`: {microcast(Path(folder), 'demo')}\n", flush=True)


if __name__ == "__main__":
    main()
