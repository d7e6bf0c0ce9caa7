from datetime import date

from microcast.core.times import DAY, HOUR
from microcast.store.database import reading, writing
from microcast.store.warnings import SentWarning, add_warnings, load_warnings


def test_the_first_warning_of_each_night_and_threshold_is_kept(home, evening):
    night = date(2026, 4, 11)
    first, harder = SentWarning("low", night, 2.2, evening), SentWarning("low", night, -2, evening + HOUR)
    others = [first._replace(kind="high"), first._replace(date=night + DAY)]
    with writing(home) as db:
        add_warnings(db, [harder, first, first._replace(sent_at=evening + 2 * HOUR), *others])
    with reading(home) as db:
        assert load_warnings(db, "low", night - DAY, night) == [first, harder]
