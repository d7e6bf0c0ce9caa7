"""Starting and stopping the daemon from outside. No pid is ever signalled, so a stale one can do no harm."""

import subprocess
import sys
import time
from pathlib import Path

from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.job_health import is_running, read_health

STOP_SECONDS = 15
READY = "ready\n"
"""The last thing that a detached daemon writes to standard error."""


def stop_request(home: Home) -> Path:
    """The daemon ends when this file appears. That also works from outside its container."""
    return home.state / "daemon.stop"


def already_running(home: Home) -> MicrocastError:
    return MicrocastError(
        f"A daemon is running for {home.data} already{_pid(home)}.", "To end it, run `microcast daemon stop`."
    )


def start_in_background(home: Home) -> tuple[int, str]:
    """Return the daemon's pid and any warnings from its start."""
    if is_running(home):
        raise already_running(home)
    daemon = subprocess.Popen(
        [sys.executable, "-P", "-m", "microcast", "daemon", "start", "--detached"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    assert daemon.stderr
    with daemon.stderr:
        stderr = daemon.stderr.read()
    if not stderr.endswith(READY):
        daemon.wait()
        raise MicrocastError(stderr or "The daemon ended at once.")
    return daemon.pid, stderr.removesuffix(READY)


def stop_daemon(home: Home) -> bool:
    """Return whether a daemon was running."""
    deadline, was_running = time.monotonic() + STOP_SECONDS, False
    while is_running(home):
        if time.monotonic() > deadline:
            raise MicrocastError(f"The daemon{_pid(home)} has not stopped.", "It is frozen; `kill -9` is safe for it.")
        was_running = True
        stop_request(home).touch()
        time.sleep(0.05)
    stop_request(home).unlink(missing_ok=True)
    return was_running


def _pid(home: Home) -> str:
    pid = read_health(home).pid
    return f" (pid {pid})" if pid else ""
