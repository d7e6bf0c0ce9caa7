"""Pushed readings on their way to the store. They cannot be fetched again, and the database may be held for hours."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from microcast.core.errors import StoreError
from microcast.core.home import Home
from microcast.core.readings.quality import CLOCK_TOLERANCE
from microcast.core.series import Series, Values
from microcast.core.times import from_epoch
from microcast.store.database import writing
from microcast.store.readings import add_readings, set_aside

BATCH = 20_000


def append(home: Home, time: datetime, values: Values, now: datetime) -> None:
    """Returns once the reading would survive a power cut."""
    with _opened(home) as spool:
        row = [int(time.timestamp()), time - now > CLOCK_TOLERANCE.item(), json.dumps(values)]
        spool.execute("INSERT INTO readings (time, ahead, reading) VALUES (?, ?, ?)", row)


def drain(home: Home) -> int:
    """Move the waiting readings into the store, and give the number that were new there.

    A reading leaves the spool only after the store has committed it. If the process dies in between, the next drain
    offers it again, and the store passes over a time that it has.
    """
    added = 0
    while _path(home).exists():
        with _opened(home) as spool:
            rows = spool.execute(
                "SELECT id, time, ahead, reading FROM readings ORDER BY id LIMIT ?", [BATCH]
            ).fetchall()
        if rows:
            timely, strays = (
                Series.from_records(
                    (from_epoch(time), json.loads(sent)) for _, time, ahead, sent in rows if ahead == kind
                )
                for kind in (False, True)
            )
            with writing(home) as db:
                added += add_readings(db, timely)
                # They were judged on arrival, since by now their time may have come.
                set_aside(db, strays)
            with _opened(home) as spool:
                spool.execute("DELETE FROM readings WHERE id <= ?", [rows[-1][0]])
        if len(rows) < BATCH:
            break
    return added


def _path(home: Home) -> Path:
    return home.state / "push-spool.sqlite"


@contextmanager
def _opened(home: Home) -> Iterator[sqlite3.Connection]:
    """One transaction."""
    home.state.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(_path(home), timeout=10)) as spool, spool:
            spool.execute("PRAGMA synchronous = EXTRA")  # Syncs the folder too.
            spool.execute(
                "CREATE TABLE IF NOT EXISTS readings (id INTEGER PRIMARY KEY AUTOINCREMENT, time, ahead, reading)"
            )
            yield spool
    except sqlite3.Error as error:
        raise StoreError(
            f"{_path(home)}, which holds pushed readings until they are stored, cannot be used: {error}.",
            "Check the free disk space. If the file is damaged, move it away.",
        ) from error
