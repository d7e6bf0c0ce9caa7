"""Telling whether stored data has changed, without loading it."""

from collections.abc import Sequence
from datetime import datetime

from microcast.core.times import Span, to_stored
from microcast.store.database import Connection


def fingerprint_hours(db: Connection, span: Span) -> str:
    sql = "SELECT count(*), bit_xor(hash(*COLUMNS(*))) FROM hourly WHERE time BETWEEN ? AND ?"
    return str(db.execute(sql, [*map(to_stored, span)]).fetchall())


def fingerprint_model_rows(db: Connection, models: Sequence[str], span: Span, as_of: datetime) -> str:
    """Of the rows that were available at `as_of`. A stored row never changes, so its temperature stands for it."""
    sql = """
        SELECT count(*), bit_xor(hash(model, valid_time, available_at, temperature_2m)) FROM model_rows
        WHERE valid_time BETWEEN ? AND ? AND coalesce(available_at <= ?, true) AND list_contains(?, model)
    """
    return str(db.execute(sql, [*map(to_stored, (*span, as_of)), list(models)]).fetchall())
