"""The numbers of a report, which the three formats only lay out."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from microcast.config import Settings
from microcast.core.forecast import Kind
from microcast.core.home import Home
from microcast.core.series import from_stamp, to_stamp
from microcast.core.times import DAY, HOUR, floor_hour, midnight
from microcast.core.variables import EXTRA_ESTIMATES
from microcast.outlook.seasons import Seasons, load_seasons
from microcast.scoring.nights import TrackRecord, load_track_record
from microcast.scoring.totals import Errors, Totals, choose_scores, errors, later_errors, load_totals, total
from microcast.scoring.windows import Windows, load_windows
from microcast.store.database import reading
from microcast.store.scores import load_observed

WEEK = 7 * DAY


@dataclass(frozen=True)
class Report:
    """About the hours from `start` until just before `end`. `totals` is None when none of them can be scored."""

    settings: Settings
    kind: Kind
    start: datetime
    end: datetime
    totals: Totals | None
    before: Totals | None
    """The totals of the equally long span that ends at `start`."""
    by_day: dict[date, Errors]
    hours: int
    observed_hours: int
    windows: Windows
    others: dict[str, Totals]
    """The scores of humidity, dew point and wind speed, where there are any."""
    record: TrackRecord
    record_before: TrackRecord
    seasons: Seasons | None


def build_report(
    home: Home, settings: Settings, end: datetime, *, start: datetime | None = None, kind: Kind | None = None
) -> Report:
    """Without `start`, the seven days before `end`. Without `kind`, live scores, or else a backtest's."""
    zone = settings.site.timezone
    # Lengths are by the wall clock, so that a week with a clock change still runs from midnight to midnight.
    length = end.astimezone(zone) - start.astimezone(zone) if start else WEEK

    def back(time: datetime) -> datetime:
        return (time.astimezone(zone) - length).astimezone(UTC)

    with reading(home) as db:
        kind, moved_end = choose_scores(db, settings, start or back(end), end, kind)
        start, end = (start.astimezone(UTC), end.astimezone(UTC)) if start else (back(moved_end), moved_end)
        windows = load_windows(db, settings, kind, start, end).within(start, end)
        totals = total(windows, zone, later_errors(db, settings, kind, start, end))
        before = load_totals(db, settings, kind, back(start), start)
        others = {name: load_totals(db, settings, kind, start, end, name) for name in EXTRA_ESTIMATES}
        record = load_track_record(db, settings, kind, start, end)
        record_before = load_track_record(db, settings, kind, back(start), start)
        observed = load_observed(db, start, end).time
        seasons = load_seasons(db, settings, end)
    return Report(
        settings,
        kind,
        start,
        end,
        totals,
        before=before,
        by_day=_by_day(windows, start, end, zone) if totals else {},
        hours=(_next_whole_hour(end) - _next_whole_hour(start)) // HOUR,
        observed_hours=int((observed < to_stamp(end)).sum()),
        windows=windows,
        others={name: each for name, each in others.items() if each},
        record=record,
        record_before=record_before,
        seasons=seasons,
    )


def _next_whole_hour(time: datetime) -> datetime:
    return floor_hour(time + HOUR - time.resolution)


def _by_day(windows: Windows, start: datetime, end: datetime, zone: ZoneInfo) -> dict[date, Errors]:
    """Begin at the first scored day, so that an early --from adds no page of empty rows."""
    began = max(_next_whole_hour(start), from_stamp(windows.valid_time[0, 0]))
    first, last = (time.astimezone(zone).toordinal() for time in (began, end - end.resolution))
    days = map(date.fromordinal, range(first, last + 1))
    return {day: errors(windows.within(midnight(day, zone), midnight(day + DAY, zone))) for day in days}
