"""Keeping within a service's rate limits. The count is on disk, since the daemon and commands share it."""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from microcast.core.errors import ServiceError, ThrottledError
from microcast.core.files import locked, write_atomically

LONGEST_PAUSE_SECONDS = 60
"""A longer wait raises an error, so that the scheduler can do other work meanwhile."""
BACKFILL_SHARE = 0.5
"""How much of an hourly or daily limit a backfill may use. The rest is kept for polling."""

Sent = list[tuple[float, float]]
"""The Unix time and the weight of each request, oldest first."""

_Stored = list[tuple[float, float] | float] | dict[str, float]
_FILE: TypeAdapter[_Stored] = TypeAdapter(_Stored)

_unsaved: dict[Path, bytes] = {}
"""Counts that a full or read-only disk has refused. Polls go on meanwhile, and still keep to the limits."""


class Limit(NamedTuple):
    requests: float
    seconds: float
    resets: bool = False
    """Whether the count starts again on the minute, the hour or the UTC day. Otherwise its window slides."""

    def counts(self, then: float, now: float) -> bool:
        # A time ahead of the clock is left from before the clock was set back, and must not block until it catches up.
        return then // self.seconds == now // self.seconds if self.resets else now - self.seconds < then <= now

    def seconds_to_reset(self, now: float) -> float:
        return self.seconds - now % self.seconds

    def wait(self, sent: Sent, weight: float, now: float) -> float:
        """The seconds until there is room for a request of this weight."""
        counted = [request for request in sent if self.counts(request[0], now)]
        totals = list(accumulate((used for _, used in counted), initial=0.0))
        if (excess := totals[-1] + weight - self.requests) <= 0:
            return 0
        if self.resets:
            return self.seconds_to_reset(now)
        expiring = (then for (then, _), freed in zip(counted, totals[1:], strict=True) if freed >= excess)
        return next(expiring, now) + self.seconds - now


class Pause:
    """A wait that a service has asked for. Without a file it is left to the caller."""

    _FILE = TypeAdapter(tuple[float, float, bool])

    def __init__(self, service: str, path: Path | None) -> None:
        self._service, self._path = service, path

    def begin(self, seconds: float, *, throttled: bool) -> None:
        """It lasts a day at most, so that one wrong reply cannot stop the polls for good."""
        now = time.time()
        # On a full disk the scheduler still waits; only a restart would forget.
        with suppress(OSError):
            if self._path:
                write_atomically(self._path, self._FILE.dump_json((now, now + min(seconds, 86400), throttled)))

    def require_over(self) -> None:
        with suppress(FileNotFoundError, ValidationError):
            start, end, throttled = self._FILE.validate_json(self._path.read_bytes() if self._path else b"")
            if start <= (now := time.time()) < end:
                raise (ThrottledError if throttled else ServiceError)(
                    f"{self._service} has asked for a pause.",
                    f"Try again in {(end - now) // 60 + 1:.0f} min.",
                    retry_after=end - now,
                )


class RateLimiter:
    def __init__(self, service: str, path: Path, limits: Sequence[Limit]) -> None:
        self._service, self._path, self._limits = service, path, limits

    def try_take(self, weight: float, now: float) -> tuple[float, Limit] | None:
        """Count a request if every limit has room for it. Otherwise give the longest wait, and the limit behind it."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with locked(self._path.parent, LONGEST_PAUSE_SECONDS):
            sent = self._sent(now)
            wait, limit = max(((each.wait(sent, weight, now), each) for each in self._limits), key=lambda pair: pair[0])
            if wait > 0:
                return wait, limit
            # Requests that every limit counts alike share an entry, so that thousands of them keep the file small.
            if sent and all(each.resets and each.counts(sent[-1][0], now) for each in self._limits):
                weight += sent.pop()[1]
            _unsaved[self._path] = _FILE.dump_json([*sent, (now, weight)])
            with suppress(OSError):
                write_atomically(self._path, _unsaved[self._path])
                del _unsaved[self._path]
            return None

    def take(self) -> None:
        """Count one request, after a pause if it would come too soon."""
        while self._limits and (refusal := self.try_take(1, time.time())):
            if refusal[0] > LONGEST_PAUSE_SECONDS:
                raise self._used_up(refusal[0])
            time.sleep(refusal[0])

    def keep_reserve(self) -> None:
        """Refuse a request for old history once it would use the share that is kept for polling."""
        now = time.time()
        for most, seconds, _ in self._limits:
            share = int(most * BACKFILL_SHARE)
            if seconds > LONGEST_PAUSE_SECONDS and Limit(share, seconds).wait(sent := self._sent(now), 1, now) > 0:
                # Wait until a quarter of the share is free, so that the backfill does not stop again at once.
                raise self._used_up(Limit(share * 3 // 4, seconds).wait(sent, 1, now))

    def _sent(self, now: float) -> Sent:
        try:
            stored = _FILE.validate_json(_unsaved.get(self._path) or self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return []
        # Version 0.1.0 stored bare times, or else a total for each limit's current window, longest first.
        if isinstance(stored, dict):
            windows = zip(self._limits, stored.items(), [*list(stored.values())[1:], 0], strict=False)
            stored = [(int(name.split()[1]) * limit.seconds, total - inner) for limit, (name, total), inner in windows]
        sent = [request if isinstance(request, tuple) else (request, 1) for request in stored]
        return [request for request in sent if any(limit.counts(request[0], now) for limit in self._limits)]

    def _used_up(self, wait: float) -> ThrottledError:
        return ThrottledError(
            f"The requests that {self._service} allows are used up for now.",
            f"Try again in {wait // 60 + 1:.0f} min; what has been fetched is kept.",
            retry_after=wait,
        )
