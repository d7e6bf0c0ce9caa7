"""Killing the real daemon at random moments of its work, and checking what is left."""

import random
import shutil
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import psutil
import requests

from microcast.core.job_health import is_running, read_health
from microcast.core.series import Series
from microcast.core.times import DAY, HOUR, Span, floor_hour, from_stored, utc_now
from microcast.daemon.logs import log_path
from microcast.forecasting import registry, retraining, serving
from microcast.ingest.backfill.models import STITCHED
from microcast.ingest.backfill.stage import work_through
from microcast.ingest.model_polls import poll_weather_model
from microcast.ingest.stations.station import SECOND
from microcast.operations.backups import back_up
from microcast.store import schema, spool
from microcast.store.access import connect, log_of, open_file
from microcast.store.archives import UNFINISHED, archives_in, scratch_home, unpack
from microcast.store.database import reading, writing
from microcast.store.gaps import note_asked, runs_of
from microcast.store.readings import add_readings
from tests.support.daemons import free_address, running_daemon, wait_until, write_config
from tests.support.services import garden, times

PHASES = ("polling", "pushing", "migrating", "training", "checkpointing", "backing up")


class Campaign:
    """One home through all the kills. Each phase gives the daemon that kind of work, and kills it once it has begun.

    `cut_short` counts the kills that came after the work had begun and before it was done.
    """

    def __init__(self, home, meteo, licor, seed=0):
        self.home, self.meteo, self.licor, self.random = home, meteo, licor, random.Random(seed)
        self.acknowledged, self.cut_short = {}, Counter()
        self.pushed_at = floor_hour(utc_now()) - 5 * DAY
        self.training_seconds = 2
        self.rows = {}
        self._configure({})
        self._plant()

    def kill_while(self, phase):
        self.cut_short[phase] += getattr(self, "_" + phase.replace(" ", "_"))()
        self._check()

    def _configure(self, station):
        self.settings = write_config(self.home, forecast=self.meteo.config, station=station, training={"steps": 20})

    def _plant(self):
        """A month of history, a tuned LSTM and this hour's forecast."""
        now = utc_now()
        hours = times(floor_hour(now) - 30 * DAY, now, HOUR)
        with writing(self.home) as db:
            add_readings(db, Series.from_records((hour, {"temperature": garden(hour)}) for hour in hours))
        poll_weather_model(self.home, self.settings, now)
        list(work_through(STITCHED, self.home, self.settings, utc_now))
        retraining.train(self.home, self.settings, now)
        serving.issue_forecast(self.home, self.settings, now)

    def _kill(self, daemon, within):
        time.sleep(self.random.uniform(0, within))
        # Finding the children takes longer than some of the work does.
        daemon.send_signal(signal.SIGSTOP)
        children = psutil.Process(daemon.pid).children()
        daemon.kill()
        daemon.wait()
        wait_until(lambda: not any(map(is_alive, children)))

    def _polling(self):
        self._configure(self.licor.config)
        with writing(self.home) as db:
            db.execute("DELETE FROM asked")
            db.execute("DELETE FROM model_rows WHERE run_time IS NOT NULL")
        # The logger turns out to have more readings each time.
        self.licor.step = timedelta(seconds=self.random.randrange(200, 900))
        self.licor.requests.clear()
        began = utc_now()
        with running_daemon(self.home) as daemon:
            wait_until(lambda: self.licor.requests, every=0.005)
            self._kill(daemon, 1)
        return (read_health(self.home).jobs["model history"].last_success or began) <= began

    def _pushing(self):
        # As if left from before a restart, so that the daemon is also killed while it empties the spool.
        self.pushed_at += SECOND
        spool.append(self.home, self.pushed_at, {"temperature": garden(self.pushed_at)}, utc_now())
        self.acknowledged[self.pushed_at] = garden(self.pushed_at)
        address, before = free_address(), len(self.acknowledged)
        self._configure({"source": "push", "listen": address, "passkey": "console-key"})
        with running_daemon(self.home) as daemon:
            console = threading.Thread(target=self._upload, args=(address, daemon))
            console.start()
            try:
                wait_until(lambda: len(self.acknowledged) > before, every=0.005)
                self._kill(daemon, 0.6)
            finally:
                daemon.kill()
                console.join()
        return spool.drain(self.home) > 0

    def _upload(self, address, daemon):
        """A backlog, a minute at a time. Its first upload takes the time of its arrival, so it has no temperature."""
        begun = False
        while daemon.poll() is None:
            time_sent = self.pushed_at + 60 * SECOND
            fields = {"dateutc": f"{time_sent:%Y-%m-%d %H:%M:%S}", "PASSKEY": "console-key"}
            fields |= {"tempf": f"{garden(time_sent) * 1.8 + 32:.2f}"} if begun else {"humidity": "70"}
            with suppress(requests.RequestException):
                if requests.post(f"http://{address}/data/report/", fields, timeout=60).ok:
                    if begun:
                        self.acknowledged[time_sent] = garden(time_sent)
                    self.pushed_at, begun = time_sent, True
            time.sleep(0.01)

    def _migrating(self):
        """One kill in four falls in the backup that comes first, and the others in the migration itself."""
        self._configure({})
        go_back_to_format(self.home, 4)
        with scratch_home(self.home.data) as trial:
            shutil.copyfile(self.home.database, trial.database)
            with open_file(trial.database) as db:
                seconds = timed(lambda: schema.migrate(db))
        shutil.rmtree(self.home.backups, ignore_errors=True)
        sign = f"{UNFINISHED}*" if self.random.random() < 0.25 else "*format-4.zip"
        with running_daemon(self.home) as daemon:
            wait_until(lambda: any(self.home.backups.glob(sign)) or archives_in(self.home.backups), every=0.001)
            self._kill(daemon, 1.2 * seconds)
        with connect(self.home, read_only=True, patience=30) as db:
            return schema.version(db) < schema.FORMAT_VERSION or self._log_holds(b"forecast_extremes")

    def _log_holds(self, text):
        with suppress(FileNotFoundError):
            return text in log_of(self.home.database).read_bytes()
        return False

    def _checkpointing(self):
        """The log is left overfull, with readings that are nowhere else, so the daemon's first write folds it in."""
        self._configure({})
        moments = times(self.pushed_at + SECOND, self.pushed_at + 600 * SECOND, SECOND)
        with writing(self.home) as db:
            db.execute("PRAGMA disable_checkpoint_on_shutdown")
            add_readings(db, Series.from_records((each, {"temperature": garden(each)}) for each in moments))
            db.execute("CREATE OR REPLACE TABLE padding AS SELECT hash(range) FROM range(50000)")
        self.pushed_at = moments[-1] + SECOND
        spool.append(self.home, self.pushed_at, {"temperature": garden(self.pushed_at)}, utc_now())
        self.acknowledged |= {each: garden(each) for each in (*moments, self.pushed_at)}
        untouched = self.home.database.stat().st_mtime_ns
        with running_daemon(self.home) as daemon:
            wait_until(lambda: self.home.database.stat().st_mtime_ns != untouched, every=0.0005)
            self._kill(daemon, 0.015)
        return self._log_holds(b"padding")

    def _backing_up(self):
        self._configure({})
        seconds = timed(lambda: back_up(self.home, self.home.backups, "trial.zip"))
        shutil.rmtree(self.home.backups)
        with running_daemon(self.home) as daemon:
            wait_until(lambda: any(self.home.backups.glob("*")), every=0.001)
            self._kill(daemon, seconds / 2)
        return not archives_in(self.home.backups)

    def _training(self):
        self._configure({})
        registry.write_registry(self.home, registry.Registry(models=registry.read_registry(self.home).models))
        log_path(self.home).unlink(missing_ok=True)
        # Training would otherwise wait for the backfill.
        with writing(self.home) as db:
            note_asked(db, runs_of("icon_d2"), Span(utc_now() - 40 * DAY, utc_now()), utc_now())
        with running_daemon(self.home) as daemon:
            wait_until(lambda: log_path(self.home).exists() and "Training." in log_path(self.home).read_text())
            self._kill(daemon, self.training_seconds)
        return registry.read_registry(self.home).tried_at is None

    def _check(self):
        assert not is_running(self.home)
        with reading(self.home) as db:
            schema.read_every_value(db)
        spool.drain(self.home)
        for backup in archives_in(self.home.backups):
            with scratch_home(self.home.data) as scratch:
                assert unpack(backup.path, scratch)["readings"]
        with reading(self.home) as db:
            before, self.rows = self.rows, schema.read_every_value(db)
            assert all(self.rows[table] >= before.get(table, 0) for table in ("readings", "hourly", "forecasts"))
            rows = db.execute("SELECT time, temperature FROM readings").fetchall()
            repeated = "FROM model_rows GROUP BY model, run_time, available_at, valid_time HAVING count(*) > 1"
            assert not db.execute(f"SELECT 1 {repeated}").fetchall()
        stored = {from_stored(time): temperature for time, temperature in rows}
        assert len(stored) == len(rows)
        assert all(abs(stored[time] - value) < 0.02 for time, value in self.acknowledged.items())
        assert ("tuned", "temperature") in serving.load_networks(self.home, self.settings)[1]


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def go_back_to_format(home, version):
    """Rewrite the database as an earlier release would hold the same data."""
    with reading(home):
        pass
    older = home.database.with_name("older.duckdb")
    with open_file(older) as db:
        db.execute(f"ATTACH '{home.database}' AS newer (READ_ONLY)")
        for number in range(1, version + 1):
            db.execute(schema.MIGRATIONS[number].read_text(encoding="utf-8"))
        for table, columns in db.execute(
            "SELECT name, column_names FROM (SHOW ALL TABLES) WHERE database = 'older'"
        ).fetchall():
            required = db.execute(f"SELECT name FROM pragma_table_info('{table}') WHERE \"notnull\"").fetchall()
            whole = " AND ".join(f'"{name}" IS NOT NULL' for (name,) in required) or "true"
            names = ", ".join(f'"{name}"' for name in columns)
            db.execute(f"INSERT INTO {table} SELECT {names} FROM newer.{table} WHERE {whole}")
        db.execute("CREATE TABLE migrations (version INTEGER NOT NULL)")
        db.execute(f"INSERT INTO migrations FROM range(1, {version + 1})")
    log_of(home.database).unlink(missing_ok=True)
    older.replace(home.database)
