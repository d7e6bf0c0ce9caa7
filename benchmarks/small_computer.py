"""The real daemon as on a Raspberry Pi: one core, a year stored, four companions, and all its heavy work due at once.

It issues the day's first forecast, trains, makes a whole backup and refreshes the outlooks, with the push receiver,
alerts, MQTT (which needs Mosquitto) and the endpoint on. It fails if a job does, or if the memory of the daemon and its
children ever adds up to more than 1 GB. To have Linux enforce that cap as well:

    systemd-run --user --scope -p MemoryMax=1G -p MemorySwapMax=0 python -m benchmarks.small_computer

That caps the benchmark's own servers too. --cgroup names a memory cgroup that you have made, for the daemon alone.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests
from pytest_httpserver import HTTPServer

from benchmarks.daemon import port_of, rewind
from benchmarks.homes import cached_home
from benchmarks.measure import print_table
from microcast.core.home import Home
from microcast.core.job_health import read_health
from microcast.core.times import utc_now
from microcast.forecasting.registry import serving_model
from microcast.simulation.valley import COMPANIONS
from microcast.store.database import reading
from microcast.store.forecasts import latest_forecast
from tests.support.daemons import free_address, running_daemon, wait_until, write_config
from tests.support.services import FakeOpenMeteo

CAP_MB = 1024
JOBS = ("forecast", "training", "backup", "outlook", "alerts", "publishing")


@dataclass
class Use:
    seconds: float = 0
    megabytes: float = 0


def watch(daemon: psutil.Process, home: Home) -> tuple[dict[str, Use], float]:
    """Each process's CPU time and peak memory until the jobs have ended, and the peak of their summed memory."""
    uses: dict[str, Use] = defaultdict(Use)
    together = 0.0

    def sample() -> bool:
        nonlocal together
        held = 0.0
        for process in (daemon, *daemon.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                # A child's command line ends with a pipe's number, and then the words of its command.
                words = " ".join(process.cmdline()[5:])
                megabytes = process.memory_info().rss / 2**20
                held += megabytes
                use = uses["The daemon itself" if process is daemon else f"`{words}`" if words else "Other children"]
                use.seconds = max(use.seconds, sum(process.cpu_times()[:2]))
                use.megabytes = max(use.megabytes, megabytes)
        together = max(together, held)
        health = read_health(home)
        errors = {name: job.error for name, job in health.jobs.items() if job.error}
        assert not errors and daemon.status() != psutil.STATUS_ZOMBIE, errors or "The daemon was killed."
        return all(name in health.jobs and health.jobs[name].last_success for name in JOBS)

    wait_until(sample, seconds=3600)
    return uses, together


def measure(home: Home, cgroup: Path | None) -> tuple[dict[str, Use], float]:
    console, api, broker = (free_address() for _ in range(3))
    with ExitStack() as stack:
        mosquitto = stack.enter_context(
            subprocess.Popen(["mosquitto", "-p", port_of(broker)], stderr=subprocess.DEVNULL)
        )
        stack.callback(mosquitto.kill)
        phone, meteo = stack.enter_context(HTTPServer("127.0.0.1")), stack.enter_context(FakeOpenMeteo())
        phone.expect_request("/").respond_with_data("")
        meteo.models |= set(COMPANIONS)
        write_config(
            home,
            forecast=meteo.config | {"companions": list(COMPANIONS)},
            station={"source": "push", "listen": console, "passkey": "console-key"},
            alerts={"urls": [f"json://127.0.0.1:{phone.port}/"], "frost_below_celsius": 15},
            mqtt={"host": "127.0.0.1", "port": port_of(broker)},
            api={"enabled": True, "port": port_of(api)},
            outlook={"enabled": True},
        )
        rewind(home, meteo)
        for folder in (home.models, home.cache):
            shutil.rmtree(folder)
        daemon = psutil.Process(stack.enter_context(running_daemon(home)).pid)
        daemon.cpu_affinity([min(os.sched_getaffinity(0))])
        if cgroup:
            (cgroup / "cgroup.procs").write_text(str(daemon.pid))
        measured = watch(daemon, home)
        requests.get(f"http://{api}/today", timeout=30).raise_for_status()
    with reading(home) as db:
        assert len(latest_forecast(db, utc_now()).companions) == len(COMPANIONS)
    assert serving_model(home)
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--cgroup", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Home.at(shutil.copytree(cached_home(options.days).data, Path(folder, "home")))
        uses, together = measure(home, options.cgroup)
    rows = [[name, f"{use.seconds:.0f} s", f"{use.megabytes:.0f} MB"] for name, use in uses.items()]
    total = ["All at their worst moment", f"{sum(use.seconds for use in uses.values()):.0f} s", f"{together:.0f} MB"]
    print_table(["Work", "Processor time", "Peak memory"], [*rows, total])
    if together > CAP_MB:
        sys.exit(f"That is more than {CAP_MB} MB.")


if __name__ == "__main__":
    main()
