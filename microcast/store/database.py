"""Brief connections. A DuckDB writer locks out every other process, so nobody keeps one open."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from duckdb import DuckDBPyConnection as Connection
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random

from microcast.errors import StoreBusyError, StoreError
from microcast.home import Home
from microcast.store import schema

__all__ = ["Connection", "reading", "writing"]

PATIENCE_SECONDS = 30.0

_OPTIONS: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": "v1.4.0",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}

# DuckDB refuses a reader beside a writer within one process, so threads take turns. Never nest two connections.
_turn = threading.Lock()


@contextmanager
def reading(home: Home, *, patience: float = PATIENCE_SECONDS) -> Iterator[Connection]:
    """A read-only connection. Other readers are not held up by it."""
    if home.database.exists():
        with _connect(home, read_only=True, patience=patience) as db:
            if schema.is_current(db):
                yield db
                return
    with writing(home, patience=patience) as db:
        yield db


@contextmanager
def writing(home: Home, *, patience: float = PATIENCE_SECONDS) -> Iterator[Connection]:
    """One transaction: all of it is stored, or none."""
    home.data.mkdir(parents=True, exist_ok=True)
    with _connect(home, read_only=False, patience=patience) as db:
        schema.migrate(db)
        db.begin()
        yield db
        db.commit()


def _is_locked(error: BaseException) -> bool:
    return isinstance(error, duckdb.IOException) and "Could not set lock" in str(error)


@contextmanager
def _connect(home: Home, *, read_only: bool, patience: float) -> Iterator[Connection]:
    retrying = Retrying(
        retry=retry_if_exception(_is_locked),
        wait=wait_random(0.005, 0.04),
        stop=stop_after_delay(patience),
        reraise=True,
    )
    try:
        with _turn, retrying(duckdb.connect, home.database, read_only=read_only, config=_OPTIONS) as db:
            yield db
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        if _is_locked(error):
            raise StoreBusyError(
                f"Another program is holding {home.database}.", "Close any SQL shell on it, then try again."
            ) from error
        raise StoreError(
            f"The database cannot be used: {error}", "Check the free disk space, or run `microcast restore`."
        ) from error
