"""Working through one kind of missing data, a request or a few at a time."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from microcast.config import Settings
from microcast.core.errors import MalformedReplyError
from microcast.core.home import Home
from microcast.core.times import DAY, Span
from microcast.store import gaps
from microcast.store.database import writing

MOST_MALFORMED = 3
"""After this many malformed replies in a row, the whole service is taken to be broken."""


class Step(NamedTuple):
    source: str
    span: Span
    fetch: Callable[[datetime], int]
    """Gives the number of things stored, and leaves the span out of the next plan even if that is none."""


class Stage(NamedTuple):
    name: str
    noun: str
    plan: Callable[[Home, Settings, datetime], list[Step]]
    """What is left, newest first."""


class Advance(NamedTuple):
    stored: int
    steps_left: int


def work_through(stage: Stage, home: Home, settings: Settings, clock: Callable[[], datetime]) -> Iterator[Advance]:
    """Gives an advance before the first step and after each. The caller may stop at any of them."""
    malformed = 0
    # Older readings that arrive widen the span, so the plan is made again until it is empty.
    while steps := stage.plan(home, settings, clock()):
        yield Advance(0, len(steps))
        for done, step in enumerate(steps, 1):
            try:
                stored, malformed = step.fetch(clock()), 0
            except MalformedReplyError:
                stored, malformed = 0, malformed + 1
                with writing(home) as db:
                    gaps.note_asked(db, step.source, step.span, clock(), DAY)
                if malformed == min(MOST_MALFORMED, len(steps)):
                    raise
            yield Advance(stored, len(steps) - done)
