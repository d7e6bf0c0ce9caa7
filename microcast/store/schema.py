"""The format version and the numbered migrations that raise it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from microcast.core.errors import StoreError

MIGRATIONS = {int(path.name[:3]): path for path in sorted(Path(__file__).with_name("migrations").glob("*.sql"))}
FORMAT_VERSION = max(MIGRATIONS)


def version(db: duckdb.DuckDBPyConnection) -> int:
    """0 for a file without microcast's tables. A format from the future is refused."""
    try:
        [(found,)] = db.execute("SELECT coalesce(max(version), 0) FROM migrations").fetchall()
    except duckdb.CatalogException:
        return 0
    if found > FORMAT_VERSION:
        # Closing would otherwise fold a left-over log into the file.
        db.execute("PRAGMA disable_checkpoint_on_shutdown")
        raise StoreError(
            f"The database has format {found}, and this microcast knows formats up to {FORMAT_VERSION}.",
            "Upgrade microcast. The database was left untouched.",
        )
    return int(found)


def migrate(db: duckdb.DuckDBPyConnection) -> None:
    """One transaction, so that an interruption leaves the old format whole."""
    found = version(db)
    db.begin()
    db.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER NOT NULL)")
    for number, script in MIGRATIONS.items():
        if number > found:
            db.execute(script.read_text(encoding="utf-8"))
            db.execute(f"INSERT INTO migrations VALUES ({number})")
    db.commit()
    db.execute("CHECKPOINT")


class StoredTable(NamedTuple):
    schema: str
    name: str
    rows: int
    """Deleted rows may count too."""


def tables(db: duckdb.DuckDBPyConnection) -> list[StoredTable]:
    listing = "SELECT schema_name, table_name, estimated_size FROM duckdb_tables() WHERE NOT temporary"
    return [StoredTable(*row) for row in db.execute(listing).fetchall()]


def read_rows(db: duckdb.DuckDBPyConnection, table: StoredTable, condition: str = "true") -> int:
    """Make DuckDB check the checksum of every block that holds these rows. Gives their number."""
    # An owner may have added tables of any name.
    name = ".".join('"' + part.replace('"', '""') + '"' for part in (table.schema, table.name))
    return int(
        db.execute(f"SELECT count(*), bit_xor(hash(*COLUMNS(*))) FROM {name} WHERE {condition}").fetchall()[0][0]
    )


def read_every_value(db: duckdb.DuckDBPyConnection) -> dict[str, int]:
    """Gives each table's number of rows."""
    return {table.name: read_rows(db, table) for table in tables(db)}


@contextmanager
def frugally(db: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """For long scans. The daemon would otherwise keep the memory of one."""
    db.execute("SET threads = 1; SET memory_limit = '48MB'")
    yield
    db.execute("RESET memory_limit")
