"""Working through one kind of missing data, a request or a few at a time."""

import logging
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from microcast.config import Settings
from microcast.core.errors import MalformedReplyError, ServiceError, ThrottledError
from microcast.core.home import Home
from microcast.core.times import DAY, HOUR, Span
from microcast.store import gaps
from microcast.store.database import writing

log = logging.getLogger(__name__)

MOST_MALFORMED = 3
"""After this many malformed replies in a row, the whole service is taken to be broken."""


class Step(NamedTuple):
    source: str
    span: Span
    fetch: Callable[[datetime], int]
    """Gives the number of things stored, and leaves the span out of the next plan even if that is none."""
    optional: str = ""
    """The name of a source that the forecast can do without. If it fails, its steps wait and the others go on."""


class Stage(NamedTuple):
    name: str
    noun: str
    plan: Callable[[Home, Settings, datetime], list[Step]]
    """What is left, newest first."""


class Advance(NamedTuple):
    stored: int
    steps_left: int
    skipped: str = ""
    """Which optional source failed at this step, and why."""


def work_through(stage: Stage, home: Home, settings: Settings, clock: Callable[[], datetime]) -> Iterator[Advance]:
    """Gives an advance before the first step and after each. The caller may stop at any of them."""
    malformed = 0
    # Older readings that arrive widen the span, so the plan is made again until it is empty.
    while steps := stage.plan(home, settings, clock()):
        yield Advance(0, len(steps))
        failed: set[str] = set()
        for done, step in enumerate(steps, 1):
            if step.source in failed:
                continue
            stored, skipped = 0, ""
            try:
                stored, malformed = step.fetch(clock()), 0
            except ServiceError as error:
                if step.optional and not isinstance(error, ThrottledError):
                    failed.add(step.source)
                    _put_off(home, step, steps, clock())
                    skipped = f"{step.optional}'s past is left for later. {error.cause}"
                    log.info("%s", skipped)
                elif isinstance(error, MalformedReplyError):
                    malformed += 1
                    with writing(home) as db:
                        gaps.note_asked(db, step.source, step.span, clock(), DAY)
                    if malformed == min(MOST_MALFORMED, len(steps)):
                        raise
                else:
                    raise
            yield Advance(stored, len(steps) - done, skipped)


def _put_off(home: Home, failed: Step, steps: list[Step], now: datetime) -> None:
    """The step that failed waits longer than the rest of its source, so that one bad day never blocks older ones."""
    spans = [step.span for step in steps if step.source == failed.source]
    with writing(home) as db:
        gaps.note_asked(db, failed.source, Span(min(spans).start, max(spans).end), now, HOUR / 2)
        gaps.note_asked(db, failed.source, failed.span, now, DAY)
