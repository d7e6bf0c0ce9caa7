"""The page at /today and `microcast forecast`, on homes of different ages."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

import psutil

from benchmarks.homes import cached_home
from benchmarks.measure import microcast, print_table
from microcast.core.home import Home
from microcast.daemon.serve.endpoint import CACHE_SECONDS
from tests.support.daemons import free_address, running_daemon, wait_for_jobs, write_config
from tests.support.services import FakeLicor, FakeOpenMeteo

REQUESTS = 6


def measure(days: int, folder: Path) -> list[object]:
    home = Home.at(shutil.copytree(cached_home(days).data, folder / str(days)))
    port = int(free_address().rpartition(":")[2])
    with FakeOpenMeteo() as meteo, FakeLicor(days=1, minutes=1) as licor:
        write_config(home, forecast=meteo.config, station=licor.config, api={"enabled": True, "port": port})
        with running_daemon(home) as daemon:
            wait_for_jobs(home)
            process, timings = psutil.Process(daemon.pid), []
            for _ in range(REQUESTS):
                time.sleep(CACHE_SECONDS)  # So that each page is made anew.
                began, spent = time.perf_counter(), sum(process.cpu_times()[:2])
                with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/today") as reply:
                    assert b"Hour by hour" in reply.read()
                timings.append((time.perf_counter() - began, sum(process.cpu_times()[:2]) - spent))
        commands = ([], ["--json"], ["--output", folder / "today.html"])
        shown = [min(microcast(home.data, "forecast", *words) for _ in range(3)) for words in commands]
    first, usual = timings[0], map(median, zip(*timings[1:], strict=True))
    pages = [f"{1000 * wall:.0f} ms ({1000 * cpu:.0f} of CPU)" for wall, cpu in (first, usual)]
    return [days, *pages, *shown]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, nargs="+", default=[7, 365, 3650])
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Days stored", "First /today", "/today", "`forecast`", "`--json`", "`--output FILE.html`"],
            (measure(days, Path(folder)) for days in parser.parse_args().days),
        )


if __name__ == "__main__":
    main()
