"""The daemon's life: one for each home, from the lock to a clean end."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from microcast.config import Settings, load_settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.job_health import daemon_lock
from microcast.core.times import HOUR, utc_now
from microcast.ingest.stations import require_keys

from . import integrations as household
from .control import READY, already_running, stop_request
from .journal import Journal
from .logs import start_logging
from .memory import release_memory, share_one_heap
from .scheduler import Job, Scheduler
from .subprocesses import Children
from .timetable import Timetable

log = logging.getLogger(__name__)

TICK_SECONDS = 0.5
GRACE_SECONDS = 3.0
"""For jobs to finish their writes. Cutting one short loses nothing either: each write is a transaction."""


class Service:
    """Something that serves in the background. As a job it is tried again, should its port be taken at boot."""

    def __init__(self, stack: ExitStack, start: Callable[[], AbstractContextManager[object]]) -> None:
        self._stack, self._start, self._is_up = stack, start, False

    def __call__(self, now: datetime) -> None:
        if not self._is_up:
            self._stack.enter_context(self._start())
            self._is_up = True


class Daemon:
    def __init__(self, home: Home, *, once: bool, detached: bool) -> None:
        self.home, self.once, self.detached = home, once, detached
        self.config_stamp = self._config_stamp()
        self.settings = self._checked_settings()
        self.signalled = False

    def live(self) -> bool:
        """Until it is told to stop. Gives whether a main job is failing."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            # What `nohup` or the shell has turned off stays off.
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGTERM:
                signal.signal(number, lambda *_: setattr(self, "signalled", True))
        while True:
            settings = self.settings
            start_logging(self.home, settings.secrets(), to_terminal=not self.detached)
            log.info("Started for %s, with %s.", settings.site.name, settings.model_label)
            journal = Journal(self.home, settings, utc_now())
            self._work(settings, journal)
            if self.settings is settings:
                log.info("Stopped.")
                return any(journal.job(name).error for name in ("station", "weather model", "forecast"))

    def _work(self, settings: Settings, journal: Journal) -> None:
        """Until the daemon is to stop, or the settings have changed."""
        children, stack, ending = Children(), ExitStack(), threading.Event()
        services = [] if self.once else self._services(settings, stack)
        jobs = services + Timetable(self.home, settings, journal, children.run, utc_now, ending.is_set).jobs()
        journal.open(job.name for job in jobs)
        scheduler = Scheduler(jobs, journal, utc_now, self.once)
        try:
            busy = scheduler.tick()
            if self.detached:
                scheduler.wait_for([job.name for job in services], 10)
                _let_go([journal.job(job.name).error for job in services])
            while not (self.signalled or stop_request(self.home).exists() or self._reloaded()):
                was_busy, busy = busy, scheduler.tick()
                if self.once and not busy:
                    break
                if was_busy and not busy:
                    release_memory()
                scheduler.wait(TICK_SECONDS)
        finally:
            deadline = time.monotonic() + GRACE_SECONDS
            ending.set()
            scheduler.stop()
            children.end()
            closing = threading.Thread(target=stack.close, daemon=True)
            closing.start()
            scheduler.wait_for([job.name for job in jobs], GRACE_SECONDS)
            closing.join(max(0, deadline - time.monotonic()))

    def _services(self, settings: Settings, stack: ExitStack) -> list[Job]:
        services = [Job("home services", HOUR, Service(stack, partial(household.serve, self.home, settings)))]
        if settings.station.source == "push":
            from .serve import push

            services.append(Job("push receiver", HOUR, Service(stack, partial(push.serve, self.home, settings))))
        return services

    def _reloaded(self) -> bool:
        """Child processes read the config afresh, so the daemon must not go on with an older one."""
        before = self.settings
        if (stamp := self._config_stamp()) != self.config_stamp:
            self.config_stamp = stamp
            try:
                if (settings := self._checked_settings()) != before:
                    log.info("The config has changed.")
                    self.settings = settings
            except (MicrocastError, OSError) as error:
                log.error("Keeping the earlier settings. %s", error)
        return self.settings is not before

    def _checked_settings(self) -> Settings:
        settings = load_settings(self.home)
        require_keys(settings)
        return settings

    def _config_stamp(self) -> tuple[int, int] | None:
        with suppress(OSError):
            return self.home.config.stat().st_mtime_ns, self.home.config.stat().st_size
        return None


def _let_go(warnings: list[str]) -> None:
    """Answer `daemon start`, which reads standard error to its end."""
    with suppress(OSError):
        print(*filter(None, warnings), READY, sep="\n", end="", file=sys.stderr, flush=True)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stderr.fileno())


def run(home: Home, *, once: bool = False, detached: bool = False) -> None:
    share_one_heap()
    daemon = Daemon(home, once=once, detached=detached)
    lock = daemon_lock(home)
    try:
        # The wait outlasts a `status` that is only looking.
        lock.acquire(timeout=0.5)
    except TimeoutError:
        raise already_running(home) from None
    stop_request(home).unlink(missing_ok=True)
    failed = daemon.live() and once
    logging.shutdown()
    # An orderly exit would tear DuckDB down under any job that is still stuck, or wait for it.
    os._exit(failed)
