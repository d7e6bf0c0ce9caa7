"""The real daemon on homes of different ages: an hourly cycle, its memory when idle, `status`, and SIGTERM.

The cycle is timed from the first request to the stored forecast: polling the station, fetching a new run, and the
child process that issues the forecast.
"""

import argparse
import shutil
import tempfile
import threading
import time
from pathlib import Path

import psutil

from benchmarks.homes import cached_home
from benchmarks.measure import microcast, print_table
from microcast.core.home import Home
from microcast.core.job_health import JobHealth, read_health
from microcast.core.times import floor_hour, to_stored, utc_now
from microcast.store.database import writing
from tests.support.daemons import running_daemon, wait_for_jobs, wait_until, write_config
from tests.support.services import FakeLicor, FakeOpenMeteo


def rewind(home: Home, meteo: FakeOpenMeteo) -> None:
    """To how things stand just before a cycle in which a new run arrives."""
    hour = floor_hour(utc_now())
    with writing(home) as db:
        db.execute("DELETE FROM model_rows WHERE run_time >= ?", [to_stored(meteo.newest_run())])
        for table in ("forecasts", "forecast_hours"):
            db.execute(f"DELETE FROM {table} WHERE origin >= ?", [to_stored(hour)])
    (home.state / "health.json").unlink(missing_ok=True)


def measure(days: int, folder: Path) -> list[object]:
    home = Home.at(shutil.copytree(cached_home(days).data, folder / str(days)))
    with FakeOpenMeteo() as meteo, FakeLicor(days=1, minutes=1) as licor:
        write_config(home, forecast=meteo.config, station=licor.config)
        cycles, idle = [], []
        # The first start also backfills, and makes the day's backup.
        for _ in range(3):
            rewind(home, meteo)
            meteo.requests.clear()
            with running_daemon(home) as daemon:
                wait_until(lambda: meteo.requests, every=0.01)
                process = psutil.Process(daemon.pid)
                began, spent = time.perf_counter(), sum(process.cpu_times()[:4])
                wait_until(lambda: read_health(home).jobs["forecast"] != JobHealth())
                cycles.append((time.perf_counter() - began, sum(process.cpu_times()[:4]) - spent))
                jobs = wait_for_jobs(home)
                assert not any(job.error for job in jobs.values()), jobs
                time.sleep(1)
                idle.append(process.memory_info().rss / 2**20)
                torch = any("torch" in part.path for part in process.memory_maps())
                status = min(microcast(home.data, "status").seconds for _ in range(2))
        cycle = "{:.2f} s ({:.2f} s of CPU)".format(*min(cycles))
        return [days, cycle, f"{max(idle):.0f} MB", torch, f"{status:.2f} s", stop(home, meteo)]


def stop(home: Home, meteo: FakeOpenMeteo) -> str:
    """At its slowest: with a request that hangs."""
    asked = threading.Event()
    meteo.fault = lambda request: asked.set() or time.sleep(20)
    with running_daemon(home) as daemon:
        asked.wait()
        began = time.perf_counter()
        daemon.terminate()
        assert daemon.wait() == 0
    return f"{time.perf_counter() - began:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, nargs="+", default=[365, 3650])
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Days stored", "Hourly cycle", "Idle memory", "Has torch", "`status`", "SIGTERM"],
            (measure(days, Path(folder)) for days in parser.parse_args().days),
        )


if __name__ == "__main__":
    main()
