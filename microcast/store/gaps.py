"""What the store lacks, and what the services have been asked for already."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from microcast.core.home import Home
from microcast.core.times import DAY, HOUR, Span, from_stored, merged, midnight, to_stored, without
from microcast.store.database import Connection, reading, writing

LONGEST_WAIT = 30 * DAY
_HORIZON = LONGEST_WAIT + DAY
"""A wait that ends later than this was noted while the clock was wrong."""
_ALWAYS_SEARCHED = 7 * DAY

_STEPS = "SELECT range AS time FROM range($start::TIMESTAMP, $end::TIMESTAMP, $step::INTERVAL)"
_INSERT = "INSERT INTO asked (source, start_time, end_time, ask_again_at) VALUES (?, ?, ?, ?)"
_NOT_ASKED = """
    ANTI JOIN (FROM asked WHERE source = $source AND ask_again_at BETWEEN $now AND $horizon)
    ON time >= start_time AND time < end_time
"""


def runs_of(model: str) -> str:
    return f"runs {model}"


def days_of(model: str) -> str:
    return f"days {model}"


def missing_runs(home: Home, model: str, span: Span, step: timedelta, now: datetime) -> list[datetime]:
    """Of the runs at every `step` from the span's start, which is at 00:00 UTC, those to ask for, newest first."""
    stored = "SELECT run_time AS time FROM model_rows WHERE model = $model AND run_time >= $start AND run_time < $end"
    return _missing(home, stored, model, runs_of(model), span, step, now)


def missing_days(home: Home, model: str, span: Span, now: datetime) -> list[Span]:
    """The days to ask for because some hour of theirs has no row of any kind. The span starts at 00:00 UTC."""
    stored = """
        SELECT date_trunc('day', valid_time) AS time FROM model_rows
        WHERE model = $model AND valid_time >= $start AND valid_time < $end
        GROUP BY ALL HAVING bit_or(1 << hour(valid_time)) = (1 << 24) - 1
    """
    return [Span(day, day + DAY) for day in _missing(home, stored, model, days_of(model), span, DAY, now)]


def _missing(
    home: Home, stored: str, model: str, source: str, span: Span, step: timedelta, now: datetime
) -> list[datetime]:
    """A long stretch that lacks nothing is noted as searched, so that the hourly search does not grow with history."""
    missing, searched = [], f"searched {source}"
    with reading(home) as db:
        parts = without(span, asked_spans(db, searched, now))
        for part in reversed(parts):
            times = {"start": part.start, "end": part.end, "now": now, "horizon": now + _HORIZON}
            rows = db.execute(
                f"SELECT time FROM ({_STEPS} EXCEPT {stored}) {_NOT_ASKED} ORDER BY time DESC",
                {"model": model, "source": source, "step": step} | {name: to_stored(at) for name, at in times.items()},
            ).fetchall()
            missing += [from_stored(time) for (time,) in rows]
    if not missing and sum((part.end - part.start for part in parts), timedelta(0)) > 2 * _ALWAYS_SEARCHED:
        with writing(home) as db:
            _note_searched(db, source, searched, Span(span.start, midnight(span.end - _ALWAYS_SEARCHED)), now)
    return missing


def _note_searched(db: Connection, source: str, searched: str, span: Span, now: datetime) -> None:
    """The note ends with the first wait within it, so that what was refused is still asked for again in time."""
    start, end, present = map(to_stored, (*span, now))
    [(until,)] = db.execute(
        """
        SELECT least(min(ask_again_at), ?) FROM asked
        WHERE source = ? AND end_time > ? AND start_time < ? AND ask_again_at >= ?
        """,
        [present + LONGEST_WAIT, source, start, end, present],
    ).fetchall()
    ask_again(db, searched)
    db.execute(_INSERT, [searched, start, end, until])


def unbroken_spans(db: Connection, around: Span) -> list[Span]:
    """Stretches of a day or more in which every hour has a temperature."""
    rows = db.execute(
        """
        SELECT min(time), max(time) - INTERVAL 1 HOUR FROM (
            SELECT time, time - to_hours(row_number() OVER (ORDER BY time)) AS stretch
            FROM hourly WHERE temperature IS NOT NULL AND time BETWEEN ? AND ?
        ) GROUP BY stretch HAVING count(*) >= 24
        """,
        [to_stored(around.start - DAY), to_stored(around.end + DAY)],
    ).fetchall()
    return [Span(*map(from_stored, row)) for row in rows]


def has_readings_from(db: Connection, time: datetime) -> bool:
    return bool(db.execute("SELECT 1 FROM readings WHERE time >= ? LIMIT 1", [to_stored(time)]).fetchall())


def asked_spans(db: Connection, source: str, now: datetime) -> list[Span]:
    """The spans that must not be requested again yet."""
    rows = db.execute(
        "SELECT start_time, end_time FROM asked WHERE source = ? AND coalesce(ask_again_at BETWEEN ? AND ?, true)",
        [source, to_stored(now), to_stored(now + _HORIZON)],
    ).fetchall()
    return [Span(*map(from_stored, row)) for row in rows]


def note_asked(db: Connection, source: str, span: Span, now: datetime, longest: timedelta = LONGEST_WAIT) -> None:
    """Whatever stays missing is asked for again once it is twice as old, since late data is mostly recent data."""
    wait = min(max(now - span.end, HOUR / 2), longest)
    db.execute("DELETE FROM asked WHERE ask_again_at < ?", [to_stored(now)])
    db.execute(_INSERT, [source, *map(to_stored, (*span, now + wait))])


def note_settled(db: Connection, source: str, spans: Iterable[Span]) -> None:
    """Never ask for these again. They are joined with their neighbours, so that the table stays small."""
    for span in merged(spans):
        start, end = map(to_stored, span)
        touching = db.execute(
            """
            DELETE FROM asked WHERE source = ? AND ask_again_at IS NULL AND end_time >= ? AND start_time <= ?
            RETURNING start_time, end_time
            """,
            [source, start, end],
        ).fetchall()
        edges = [start, end, *(edge for row in touching for edge in row)]
        db.execute(_INSERT, [source, min(edges), max(edges), None])


def ask_again(db: Connection, source: str | None = None) -> None:
    """End the waits of one source, or of all."""
    db.execute("DELETE FROM asked WHERE ask_again_at IS NOT NULL AND source = coalesce(?, source)", [source])
