"""Work that needs torch runs as a command in a child process, so that its memory and its crashes stay there."""

import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import timedelta

from microcast.core.errors import MicrocastError

log = logging.getLogger(__name__)


class Children:
    def __init__(self) -> None:
        # Each child watches this pipe. The system closes it however the daemon ends, and that ends the child.
        self._watched, self._lifeline = os.pipe()
        self._ended = False
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[str]] = set()

    def run(self, *words: str, limit: timedelta) -> str:
        """Gives what `microcast WORDS` printed."""
        name = f"`microcast {' '.join(words)}`"
        with self._lock:
            if self._ended:
                raise MicrocastError(f"{name} was not started, since the daemon is stopping.")
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.child", *words],
                stdin=self._watched,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                start_new_session=True,
            )
            self._running.add(child)
        try:
            printed, complaint = child.communicate(timeout=limit.total_seconds())
        except subprocess.TimeoutExpired:
            _kill(child)
            child.communicate()
            raise MicrocastError(
                f"{name} was ended after {limit.total_seconds() / 60:.0f} min.", "Check the computer's load and memory."
            ) from None
        finally:
            with self._lock:
                self._running.discard(child)
        if child.returncode < 0:
            raise MicrocastError(f"{name} was killed by signal {-child.returncode}.", "Check the free memory.")
        if child.returncode and "Traceback" in complaint:
            raise ChildCrashError(name, complaint)
        if child.returncode:
            raise MicrocastError(" ".join(complaint.splitlines()[-2:]) or f"{name} failed.")
        for line in complaint.splitlines()[-20:]:
            log.info("%s: %s", name, line)
        return printed

    def end(self) -> None:
        with self._lock:
            self._ended = True
            for child in self._running:
                _kill(child)
            os.close(self._lifeline)
            os.close(self._watched)


class ChildCrashError(Exception):
    """Its note puts the child's traceback into the log."""

    def __init__(self, name: str, complaint: str) -> None:
        super().__init__(f"{name} ended with {complaint.strip().splitlines()[-1]}")
        self.add_note(complaint[-5000:])


def _kill(child: subprocess.Popen[str]) -> None:
    if child.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
