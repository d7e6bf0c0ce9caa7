"""When jobs run. Each has a thread of its own, so one that fails or hangs holds up no other."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from microcast.core.errors import ServiceError
from microcast.core.times import DAY, HOUR, Span

from .journal import JobJournal

MINUTE = timedelta(minutes=1)
PAST_THE_HOUR = 2 * MINUTE
"""Intervals count from here, which gives the reading at the top of the hour time to reach its cloud."""
MAX_WAIT = MINUTE
"""How long a job waits for those that should come before it."""

_EPOCH = datetime.fromtimestamp(0, UTC) + PAST_THE_HOUR


@dataclass(frozen=True)
class Job:
    name: str
    interval: timedelta
    run: Callable[[datetime], object]
    """If it returns a `timedelta`, it has more to do, and is run again after that long."""
    after: tuple[str, ...] = ()
    needs: str = ""
    """The name of a job that uses the same service. While that job is backing off, this one does not run."""
    heavy: bool = False
    """Such jobs run one at a time, and back off for longer."""
    optional: bool = False
    """The forecast goes on without such a job and nothing is lost, so its failures alarm no monitor."""


@dataclass
class _State:
    last_start: datetime | None = None
    pause: Span | None = None
    due_since: datetime | None = None
    running: bool = False
    is_wanted: bool = False


def slot_start(time: datetime, interval: timedelta) -> datetime:
    """Short intervals start afresh every hour, so that each hourly job finds them just done."""
    into_slot = (time - _EPOCH) % max(interval, HOUR) % interval
    return time - into_slot


class Scheduler:
    """A job is due when the clock is in another slot than at its last start.

    Missed runs therefore do not pile up after a suspend or a jump ahead, and nothing stalls after a jump back.
    """

    def __init__(
        self, jobs: Sequence[Job], journal: JobJournal, clock: Callable[[], datetime], once: bool = False
    ) -> None:
        self._jobs = jobs
        self._journal = journal
        self._clock = clock
        self._once = once
        self._started: set[str] = set()
        self._changed = threading.Condition()
        self._stopped = False
        # After a restart every job runs at once, except those with long intervals that have run in this one.
        self._states = {
            job.name: _State(journal.job(job.name).last_success if job.interval > HOUR else None) for job in jobs
        }

    def tick(self) -> bool:
        """Start the jobs that are due, and return whether any job is running."""
        with self._changed:
            now = self._clock()
            due = [job for job in self._jobs if self._is_due(job, now)]
            for job in due:
                if self._may_start(job, due, now):
                    self._start(job, now)
            return any(state.running for state in self._states.values())

    def run_soon(self, name: str) -> None:
        """Run a job at the next tick, or as soon as it has ended if it is running."""
        with self._changed:
            self._states[name].is_wanted = True

    def wait(self, seconds: float) -> None:
        """Wait until a job ends, or for `seconds` at most."""
        with self._changed:
            self._changed.wait(seconds)

    def wait_for(self, names: Sequence[str], seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not any(self._states[name].running for name in names), seconds)

    def stop(self) -> None:
        """A job that fails from now on was cut short, which is not worth a record."""
        self._stopped = True

    def _is_due(self, job: Job, now: datetime) -> bool:
        state = self._states[job.name]
        if state.running or (self._once and job.name in self._started):
            return False
        if state.is_wanted:
            return True
        if job.needs and self._states[job.needs].pause:
            return False
        if state.pause:
            if now < state.pause.start:
                state.pause = Span(now, now + (state.pause.end - state.pause.start))
            return now >= state.pause.end
        return state.last_start is None or slot_start(state.last_start, job.interval) != slot_start(now, job.interval)

    def _may_start(self, job: Job, due: Sequence[Job], now: datetime) -> bool:
        state = self._states[job.name]
        state.due_since = state.due_since or now
        busy = [other for other in self._jobs if self._states[other.name].running]
        if job.heavy and any(other.heavy for other in busy):
            return False
        is_early = any(other.name in (*job.after, job.needs) for other in (*busy, *due))
        return not is_early or (not self._once and abs(now - state.due_since) >= MAX_WAIT)

    def _start(self, job: Job, now: datetime) -> None:
        state = self._states[job.name]
        threading.Thread(target=self._run, args=(job, now), name=job.name, daemon=True).start()
        state.last_start, state.due_since, state.running, state.is_wanted = now, None, True, False
        self._started.add(job.name)

    def _run(self, job: Job, began: datetime) -> None:
        pause = None
        try:
            outcome = job.run(began)
            now = self._clock()
            pause = Span(now, now + outcome) if isinstance(outcome, timedelta) else None
            self._journal.succeeded(job.name, now)
        except Exception as error:
            if not self._stopped:
                pause = back_off(job, self._journal.job(job.name).failures, error, self._clock())
                self._journal.failed(job.name, error, pause.start, pause.end)
        finally:
            with self._changed:
                self._states[job.name].pause, self._states[job.name].running = pause, False
                self._changed.notify_all()


def back_off(job: Job, earlier_failures: int, error: Exception, now: datetime) -> Span:
    """Double the pause after each failure, but retry before each hourly forecast unless the service forbids it."""
    first, longest = (15 * MINUTE, DAY) if job.heavy else (MINUTE, job.interval)
    if isinstance(error, ServiceError):
        longest = max(longest, HOUR)
    until = min(now + first * 2 ** min(earlier_failures, 12), slot_start(now, longest) + longest)
    if isinstance(error, ServiceError) and error.retry_after:
        until = max(until, now + timedelta(seconds=min(error.retry_after, DAY.total_seconds())))
    return Span(now, until)
