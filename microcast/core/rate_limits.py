"""Keeping within a service's rate limits. The count is on disk, since the daemon and commands share one key."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from microcast.core.errors import ThrottledError
from microcast.core.files import write_atomically

LONGEST_PAUSE_SECONDS = 60
"""A longer wait is the scheduler's to make."""
BACKFILL_SHARE = 0.5
"""Of an hourly or daily limit. The rest is kept for polling."""

_TIMES = TypeAdapter(list[float])


class Limit(NamedTuple):
    requests: int
    seconds: float


class Allowance:
    def __init__(self, service: str, path: Path, limits: Sequence[Limit]) -> None:
        self._service = service
        self._path = path
        self._limits = limits

    def take(self) -> None:
        """Count one request, after a pause if it would come too soon."""
        while self._limits:
            with FileLock(self._path.with_suffix(".lock")):
                sent = self._sent()
                wait = _wait(sent, self._limits)
                if wait <= 0:
                    write_atomically(self._path, _TIMES.dump_json([*sent, time.time()]))
                    return
            if wait > LONGEST_PAUSE_SECONDS:
                raise self._used_up(wait)
            time.sleep(wait)

    def keep_reserve(self) -> None:
        """Refuse a request for old history once it would eat into the share of polling."""
        for most, seconds in self._limits:
            share = int(most * BACKFILL_SHARE)
            if seconds > LONGEST_PAUSE_SECONDS and _wait(sent := self._sent(), [Limit(share, seconds)]) > 0:
                # Until there is room for a good stretch of history, and not for one request.
                raise self._used_up(_wait(sent, [Limit(share * 3 // 4, seconds)]))

    def _sent(self) -> list[float]:
        try:
            sent = _TIMES.validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return []
        # Times ahead of the clock are left from before it was set back, and would block until it caught up.
        now = time.time()
        longest = max(limit.seconds for limit in self._limits)
        return [then for then in sent if now - longest < then <= now]

    def _used_up(self, wait: float) -> ThrottledError:
        return ThrottledError(
            f"The requests that {self._service} allows are used up for now.",
            f"Try again in {wait // 60 + 1:.0f} min; what has been fetched is kept.",
            retry_after=wait,
        )


def _wait(sent: list[float], limits: Sequence[Limit]) -> float:
    free_at = [sent[-most] + seconds for most, seconds in limits if len(sent) >= most]
    return max(free_at, default=0) - time.time()
