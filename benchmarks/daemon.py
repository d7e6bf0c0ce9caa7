"""The real daemon on homes of different ages: an hourly cycle, its memory when idle, `status`, and SIGTERM.

The cycle is timed from the first request to the stored forecast: polling the station, fetching a new run, and the
child process that issues the forecast. Idle memory is measured with everything on: a console that pushes, alerts, MQTT
(which needs Mosquitto), the endpoint and the outlooks, once each has been used.
"""

import argparse
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import requests
from pytest_httpserver import HTTPServer

from benchmarks.homes import cached_home
from benchmarks.measure import microcast, print_table
from microcast.core.home import Home
from microcast.core.job_health import JobHealth, read_health
from microcast.core.times import floor_hour, to_stored, utc_now
from microcast.store.database import writing
from microcast.store.forecasts import TABLES
from tests.support.daemons import free_address, running_daemon, wait_for_jobs, wait_until, write_config
from tests.support.services import FakeLicor, FakeOpenMeteo


def rewind(home: Home, meteo: FakeOpenMeteo) -> None:
    """To how things stand just before a cycle in which a new run arrives."""
    hour = floor_hour(utc_now())
    with writing(home) as db:
        db.execute("DELETE FROM model_rows WHERE run_time >= ?", [to_stored(meteo.newest_run())])
        for table in TABLES:
            db.execute(f"DELETE FROM {table} WHERE origin >= ?", [to_stored(hour)])
    (home.state / "health.json").unlink(missing_ok=True)


def measure(days: int, folder: Path) -> list[object]:
    home = Home.at(shutil.copytree(cached_home(days).data, folder / str(days)))
    with FakeOpenMeteo() as meteo, FakeLicor(days=1, minutes=1) as licor:
        write_config(home, forecast=meteo.config, station=licor.config)
        cycles = []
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
                status = min(microcast(home.data, "status").seconds for _ in range(2))
        cycle = "{:.2f} s ({:.2f} s of CPU)".format(*min(cycles))
        return [days, cycle, idle_memory(home, meteo), f"{status:.2f} s", stop(home, meteo)]


def idle_memory(home: Home, meteo: FakeOpenMeteo) -> str:
    console, api, broker = (free_address() for _ in range(3))
    with ExitStack() as stack:
        mosquitto = subprocess.Popen(["mosquitto", "-p", port_of(broker)], stderr=subprocess.DEVNULL)
        stack.enter_context(mosquitto)
        stack.callback(mosquitto.kill)
        phone = stack.enter_context(HTTPServer("127.0.0.1"))
        phone.expect_request("/").respond_with_data("")
        write_config(
            home,
            forecast=meteo.config,
            station={"source": "push", "listen": console, "passkey": "console-key"},
            alerts={"urls": [f"json://127.0.0.1:{phone.port}/"], "frost_below_celsius": 15, "daily_message": True},
            mqtt={"host": "127.0.0.1", "port": port_of(broker)},
            api={"enabled": True, "port": port_of(api)},
            outlook={"enabled": True},
        )
        rewind(home, meteo)
        process = psutil.Process(stack.enter_context(running_daemon(home)).pid)
        wait_until(lambda: "outlook" in read_health(home).jobs)
        wait_for_jobs(home)
        for _ in range(20):
            requests.post(f"http://{console}/", {"PASSKEY": "console-key", "tempf": 50}, timeout=30).raise_for_status()
        for page in ("", "forecast", "today"):
            requests.get(f"http://{api}/{page}", timeout=30).raise_for_status()
        # Within this time the uploads are stored, and the forecast is published again.
        time.sleep(70)
        jobs = read_health(home).jobs
        assert not any(job.error for job in jobs.values()), jobs
        assert not any(name in part.path for part in process.memory_maps() for name in ("torch", "onnxruntime"))
        # The rest is the libraries' code, which the system can share, or drop and read again.
        own = sum(part.anonymous for part in process.memory_maps())
        return f"{process.memory_info().rss / 2**20:.0f} MB ({own / 2**20:.0f} MB of data)"


def port_of(address: str) -> str:
    return address.rpartition(":")[2]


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
            ["Days stored", "Hourly cycle", "Idle memory", "`status`", "SIGTERM"],
            (measure(days, Path(folder)) for days in parser.parse_args().days),
        )


if __name__ == "__main__":
    main()
