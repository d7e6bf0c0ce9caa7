"""The format version and the numbered migrations that raise it."""

from pathlib import Path

import duckdb

from microcast.errors import StoreError

MIGRATIONS = {int(path.name[:3]): path for path in sorted(Path(__file__).with_name("migrations").glob("*.sql"))}
FORMAT_VERSION = max(MIGRATIONS)


def version(db: duckdb.DuckDBPyConnection) -> int:
    try:
        return int(db.execute("SELECT max(version) FROM migrations").fetchall()[0][0])
    except duckdb.CatalogException:
        return 0


def is_current(db: duckdb.DuckDBPyConnection) -> bool:
    found = version(db)
    if found > FORMAT_VERSION:
        raise StoreError(
            f"The database has format {found}, and this microcast knows formats up to {FORMAT_VERSION}.",
            "Upgrade microcast. The database was left untouched.",
        )
    return found == FORMAT_VERSION


def migrate(db: duckdb.DuckDBPyConnection) -> None:
    if is_current(db):
        return
    found = version(db)
    db.begin()
    db.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER NOT NULL)")
    for number, script in MIGRATIONS.items():
        if number > found:
            db.execute(script.read_text(encoding="utf-8"))
            db.execute("INSERT INTO migrations VALUES (?)", [number])
    db.commit()
