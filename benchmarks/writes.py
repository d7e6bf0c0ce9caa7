"""The bytes that the daemon writes in a day, with a console that pushes, five weather models and hourly forecasts.

Real: the upload's receiver, the scheduler with every job but the outlooks, the store, the log, backups and forecasts.
Replaced: the clock, which leaps from event to event; Open-Meteo, by a loopback server; the history, by noise.

"By microcast" is Linux's count of the pages that its processes dirty. "On the device" is the sectors that reach an ext4
file system of the home's own, and so includes that one's journal. It needs root. The journal is committed after every
event and the rest written back every 30 seconds, as the kernel would in real time.
"""

import argparse
import ctypes
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import psutil
import requests

from benchmarks.measure import print_table
from microcast.core.files import sync
from microcast.core.home import Home
from microcast.core.series import Series, to_stamp
from microcast.core.times import DAY, HOUR, Span, to_stored
from microcast.core.variables import EXTRA_ESTIMATES, MODEL_VARIABLES
from microcast.daemon.logs import start_logging
from microcast.daemon.scheduler import MINUTE
from microcast.daemon.serve import push
from microcast.operations.backups import back_up_if_due
from microcast.store.database import reading, sparing_the_disk, writing
from microcast.store.forecasts import estimate_columns
from microcast.store.readings import add_readings
from tests.support.daemons import free_address
from tests.support.fast_clock import FastDaemon
from tests.support.services import garden, regional, times

START = datetime(2026, 11, 16, 0, 2, tzinfo=UTC)
"""The middle of a month, when a day's backup has its mean size."""
MODELS = ["icon_d2", "icon_eu", "ecmwf_ifs", "icon_global", "meteoswiss_icon_ch2"]
NOISE = np.random.default_rng(0)


def plant(home: Home, span: Span, every: timedelta) -> None:
    """Noise compresses worse than weather, so this history is on the large side."""
    for start in times(span.start, span.end - MINUTE, 30 * DAY):
        hours = times(start, min(start + 30 * DAY, span.end), HOUR)
        stamps = np.arange(to_stamp(hours[0]), to_stamp(hours[-1]), every.seconds)
        weather = np.interp(stamps.astype(int), [hour.timestamp() for hour in hours], list(map(garden, hours)))
        levels = {"temperature": weather, "humidity": 70, "pressure": 980, "wind_speed": 2, "wind_gust": 4}
        levels |= {"wind_direction": 180, "solar_radiation": 100}
        values = {name: (level + NOISE.normal(0, 0.2, len(stamps))).round(1) for name, level in levels.items()}
        with writing(home) as db:
            add_readings(db, Series(stamps, values), span.end)
    hours = times(span.start, span.end + 2 * DAY, HOUR)
    weather = {"valid_time": np.array(list(map(to_stamp, hours))), "value": np.array(list(map(regional, hours)))}
    estimates = [column for name in ("temperature", *EXTRA_ESTIMATES) for column in estimate_columns(name)]
    edges = list(map(to_stored, span))
    with writing(home) as db:
        db.register("weather", weather)
        db.execute(
            f"""
            INSERT INTO model_rows BY NAME
            SELECT model, run_time, run_time + INTERVAL 85 MINUTE AS available_at, valid_time,
                round(value + random(), 1) AS temperature_2m, {_noise(MODEL_VARIABLES[1:], 1)}
            FROM range($1, $2, INTERVAL 3 HOUR) AS runs(run_time), unnest($3) AS models(model), weather
            WHERE valid_time BETWEEN run_time AND run_time + INTERVAL 48 HOUR ORDER BY run_time, model, valid_time
            """,
            [*edges, MODELS],
        )
        db.execute(
            """
            INSERT INTO forecasts BY NAME
            SELECT 'live' AS kind, origin, origin AS issued_at, 'icon_d2' AS weather_model, 'blend' AS method,
                '' AS model_version, false AS station_silent, false AS stitched, '{"a": ' || random() || '}' AS weights
            FROM range($1, $2, INTERVAL 1 HOUR) AS origins(origin)
            """,
            edges,
        )
        db.execute(
            f"""
            INSERT INTO forecast_hours BY NAME
            SELECT 'live' AS kind, origin, lead, origin + to_hours(lead) AS valid_time, {_noise(estimates, 2)}
            FROM range($1, $2, INTERVAL 1 HOUR) AS origins(origin), range(1, 49) AS leads(lead) ORDER BY origin, lead
            """,
            edges,
        )


def _noise(columns: list[str] | tuple[str, ...], digits: int) -> str:
    return ", ".join(f"round(20 * random(), {digits}) AS {column}" for column in columns)


def upload(daemon: FastDaemon, time: datetime) -> None:
    daemon.traveller.move_to(time)
    fields = {"tempf": garden(time) * 1.8 + 32, "humidity": 70, "windspeedmph": 4, "windgustmph": 9, "winddir": 180}
    fields |= {"solarradiation": 100, "baromabsin": 28.94, "dailyrainin": 0}
    sent = {
        name: f"{value * NOISE.normal(1, 0.0005 if 'barom' in name else 0.005):.3f}" for name, value in fields.items()
    }
    sent |= {"PASSKEY": "console-key", "dateutc": f"{time:%Y-%m-%d %H:%M:%S}"}
    requests.post(f"http://{daemon.settings.station.listen}/data/report/", sent, timeout=60).raise_for_status()


@contextmanager
def own_file_system(folder: Path) -> Iterator[None]:
    """Mounted as Raspberry Pi OS mounts its card."""
    image = folder.with_suffix(".img")
    eager = "lazy_itable_init=0,lazy_journal_init=0"
    subprocess.run(
        ["mkfs.ext4", "-q", "-b", "4096", "-N", "4096", "-E", eager, image, "8G"], check=True, capture_output=True
    )
    subprocess.run(["mount", "-o", "loop,noatime", image, folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


class Meter:
    def __init__(self, folder: Path, *, on_device: bool) -> None:
        device = folder.stat().st_dev
        self._sectors = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/stat") if on_device else None
        self._folder, self._written_back = folder, 0.0
        self._processes = [psutil.Process(), *psutil.Process().children()]

    def read(self, now: datetime) -> np.ndarray:
        """Megabytes so far, by microcast and on the device."""
        sync(self._folder)
        if (period := now.timestamp() // 30) != self._written_back:
            self._written_back = period
            ctypes.CDLL(None).syncfs(descriptor := os.open(self._folder, os.O_RDONLY))
            os.close(descriptor)
        dirtied = sum(process.io_counters().write_bytes for process in self._processes)
        return np.array([dirtied, 512 * int(self._sectors.read_text().split()[6]) if self._sectors else np.nan]) / 1e6


def measure(home: Home, days: int, every: timedelta, hours: int, *, on_device: bool) -> None:
    month, today = START.replace(day=1, minute=0), START.replace(minute=0)
    sections = {
        "station": {"source": "push", "listen": free_address(), "passkey": "console-key"},
        "forecast": {"companions": MODELS[1:]},
        "alerts": {"urls": ["json://127.0.0.1:1"], "events": []},
    }
    # The receiver counts uploads by the real clock, on which a day of them arrives in minutes.
    push.UPLOADS_A_MINUTE = 100_000
    with sparing_the_disk(home), FastDaemon(home, START, [], **sections) as daemon, push.serve(home, daemon.settings):
        daemon.meteo.models |= set(MODELS)
        start_logging(home, [], to_terminal=False)
        plant(home, Span(today - days * DAY, month), every)
        whole = back_up_if_due(home, daemon.settings, month).stat().st_size / 1e6
        plant(home, Span(month, today), every)
        # The first hour fetches what is missing, trains and backs up. The next backup falls in the day's last hours.
        for time in times(START, START + HOUR, 2 * MINUTE):
            upload(daemon, time)
            daemon.wake(time)
        begin, end = START + HOUR + timedelta(seconds=1), START + HOUR + hours * HOUR
        events = [(time, "Uploads") for time in times(begin, end, every)]
        for time in times(START + HOUR + MINUTE, end, MINUTE):
            events.append((time, "Hourly jobs, with the backup" if time.minute == 2 else "Jobs of the other minutes"))
        meter, totals = Meter(home.data, on_device=on_device), defaultdict(lambda: np.zeros(2))
        before = meter.read(begin)
        for time, kind in sorted(events):
            if kind == "Uploads":
                upload(daemon, time)
            else:
                daemon.wake(time)
            totals[kind] += (after := meter.read(time)) - before
            before = after
        failing = {job.name: error for job in daemon.jobs if (error := daemon.journal.job(job.name).error)}
        assert not failing, failing
        with reading(home) as db:
            [done] = db.execute(
                """
                SELECT (SELECT count(*) FROM readings WHERE time >= $1), count(DISTINCT origin), max(lead),
                    (SELECT count(DISTINCT model) FROM model_rows WHERE run_time >= $1)
                FROM forecast_hours WHERE origin >= $1
                """,
                [to_stored(begin)],
            ).fetchall()
    totals["A 30th of the month's whole backup"] = np.full(2, whole / 30)
    totals["In all"] = sum(totals.values())
    print("In {} hours: {:,} readings, {} forecasts of {} hours, and runs of {} weather models.".format(hours, *done))
    print(f"The database holds {days} days, in {home.database.stat().st_size / 1e6:.0f} MB.\n")
    print_table(["MB", "By microcast", "On the device"], [(kind, *each.round(1)) for kind, each in totals.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--days", type=int, default=365, help="of history; 30 or more")
    parser.add_argument("--seconds", type=int, default=16, help="between uploads")
    parser.add_argument("--hours", type=int, default=24)
    options, is_root = parser.parse_args(), os.geteuid() == 0
    with tempfile.TemporaryDirectory() as folder:
        (home := Home.at(Path(folder, "home"))).data.mkdir()
        with own_file_system(home.data) if is_root else nullcontext():
            measure(home, options.days, timedelta(seconds=options.seconds), options.hours, on_device=is_root)


if __name__ == "__main__":
    main()
