"""Weather-model rows belong to the place that they were fetched for. Imported rows go with the station instead."""

import logging

from microcast.config.sections import SiteSettings
from microcast.core.home import Home
from microcast.store import gaps
from microcast.store.database import Connection, reading, writing

log = logging.getLogger(__name__)

# Within these a model's values hardly change: about 300 m across, and the height that is worth 0.1 °C.
_SAME_DEGREES = 0.003
_SAME_METRES = 15


def current_place(db: Connection) -> int:
    """A number that changes when the site does. What was learned at another place no longer holds."""
    [(place,)] = db.execute("SELECT coalesce(max(id), 1) FROM places WHERE is_current").fetchall()
    return int(place)


def follow_site(home: Home, site: SiteSettings) -> None:
    """Call this before reading model rows or scores. It writes only if the config now names another place."""
    with reading(home) as db:
        has_moved = db.execute("FROM places").fetchall() and _place_at(db, site) != current_place(db)
    if has_moved:
        with writing(home) as db:
            move_to(db, site)


def claim_place(home: Home, site: SiteSettings) -> None:
    """The same, before fetching. Rows that were stored before any place was recorded are taken to be this one's."""
    with reading(home) as db:
        if _place_at(db, site) == current_place(db):
            return
    with writing(home) as db:
        move_to(db, site)


def move_to(db: Connection, site: SiteSettings) -> None:
    """Set aside what was fetched for another place, and bring back what was once fetched for this one."""
    old, new = current_place(db), _place_at(db, site)
    if new is None:
        [(new,)] = db.execute(
            "INSERT INTO places SELECT count(*) + 1, ?, ?, ?, count(*) = 0 FROM places RETURNING id",
            [site.latitude, site.longitude, site.elevation],
        ).fetchall()
    if new == old:
        return
    db.execute("UPDATE places SET is_current = (id = ?)", [new])
    db.execute(
        "INSERT INTO former_model_rows BY NAME SELECT *, ? AS place FROM model_rows WHERE imported IS NULL", [old]
    )
    db.execute("DELETE FROM model_rows WHERE imported IS NULL")
    db.execute(
        """
        INSERT INTO model_rows BY NAME SELECT * EXCLUDE place FROM former_model_rows AS former
        ANTI JOIN model_rows AS kept ON kept.model = former.model AND kept.valid_time = former.valid_time
            AND kept.available_at IS NOT DISTINCT FROM former.available_at
        WHERE place = ? ORDER BY valid_time
        """,
        [new],
    )
    db.execute("DELETE FROM former_model_rows WHERE place = ?", [new])
    db.execute("UPDATE forecasts SET former_place = nullif(coalesce(former_place, ?), ?)", [old, new])
    db.execute("DELETE FROM long_forecasts")
    db.execute("DELETE FROM issued_outlooks")
    gaps.ask_again(db)
    log.warning("[site] names another place. The weather models are fetched again, and the scores start afresh.")


def _place_at(db: Connection, site: SiteSettings) -> int | None:
    found = db.execute(
        """
        SELECT id FROM places WHERE abs(latitude - $1) <= $4 AND abs(longitude - $2) <= $4 AND abs(elevation - $3) <= $5
        ORDER BY is_current DESC, id
        """,
        [site.latitude, site.longitude, site.elevation, _SAME_DEGREES, _SAME_METRES],
    ).fetchall()
    return found[0][0] if found else None
