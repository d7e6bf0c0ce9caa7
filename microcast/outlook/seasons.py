"""The garden's seasons: frost dates, and each year's frost nights, growing degree days and chill hours.

Months are given here for the north. South of the equator, each is six months later.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Literal, NamedTuple

import numpy as np

from microcast.config import Settings
from microcast.core.series import Floats, Integers, Mask, Series, Stamps, from_stamp, windows
from microcast.outlook.calendar import Calendar, bridged, daily_temperatures, period_extremes
from microcast.outlook.record import load_hours
from microcast.store.database import Connection

CHILL_RANGE = (0.0, 7.2)
"""An hour from 32 to 45 °F is a chill hour, as fruit trees' labels count them."""
YEARS_FOR_SAFE_DATES = 9
"""The next year is later than the latest of n with a chance of 1 in n + 1, so nine years give one in ten."""

# A missing night may hide a frost if, in any year, a night this few days from its date came this near to frost.
_NEAR_DAYS, _NEAR_DEGREES = 15, 3.0
_NIGHTS_TO_KNOW_A_DATE = 10
_LEAST_SHARE_WITH_A_USUAL = 0.9
_SHARE_UNDER_WAY = 0.005
_LEAP_YEAR = 2000

Count = Literal["frost_nights", "degree_days", "chill_hours"]
RecordKind = Literal["coldest", "hottest", "warmest_night", "coldest_day", "wettest_day", "strongest_gust"]

# The first month of each count, from the January of its year, and how many months it runs.
_MONTHS: dict[Count, tuple[int, int]] = {"frost_nights": (7, 12), "degree_days": (0, 12), "chill_hours": (9, 5)}


class FrostDate(NamedTuple):
    date: date | None
    """The morning's date, or None if no frost was measured."""
    gaps: bool
    """Whether a missing night may hide a frost that would change it."""
    open: bool
    """Whether a night that is still to come may change it."""

    @property
    def is_certain(self) -> bool:
        return not (self.gaps or self.open)


@dataclass(frozen=True)
class Total:
    """A count over a season, up to the last day that is over."""

    start: date
    running: Floats
    """The sum up to each day."""
    usual_running: Floats | None
    """The same for the mean of earlier years, on only those days that this one has. Gaps thus make neither mild."""
    missing_days: int
    """Days without enough readings that could have added to it."""
    open: bool

    @property
    def value(self) -> float:
        return float(self.running[-1])

    @property
    def usual(self) -> float | None:
        return None if self.usual_running is None else float(self.usual_running[-1])


@dataclass(frozen=True)
class Year:
    """A growing season and the winter after it. Whatever has no readings at all is None, or absent."""

    summer: str
    winter: str
    last_frost: FrostDate | None
    first_frost: FrostDate | None
    totals: dict[Count, Total]

    @property
    def frost_free_days(self) -> int | None:
        """Only where both ends are certain: a gap would make the season look longer than it was."""
        last, first = self.last_frost, self.first_frost
        if last and first and last.date and first.date and last.is_certain and first.is_certain:
            return (first.date - last.date).days - 1
        return None

    @property
    def has_gaps(self) -> bool:
        dates = [each for each in (self.last_frost, self.first_frost) if each]
        return any(each.gaps for each in dates) or any(total.missing_days for total in self.totals.values())

    def label(self, count: Count) -> str:
        return self.summer if count == "degree_days" else self.winter


class FrostHabit(NamedTuple):
    """When the last, or the first, frost comes. Of `usual` and `safe`, only the day and the month mean anything."""

    years: int
    """How many years are known for certain."""
    usual: date | None
    """The median. None if most years have no frost."""
    safe: date | None
    """Nine years in ten have no frost beyond it. None with too few years, or if nine in ten have no frost at all."""
    extreme: date | None
    """The furthest into summer that a frost has been measured."""


class StationRecord(NamedTuple):
    value: float
    date: date


@dataclass(frozen=True)
class Seasons:
    frost_below: float
    growing_base: float
    years: tuple[Year, ...]
    """The newest first."""
    spring: FrostHabit
    autumn: FrostHabit
    records: dict[RecordKind, StationRecord]
    first_day: date

    def latest(self, count: Count) -> Year | None:
        """The newest season that has got under way. In January, last summer's degree days say more than none."""
        totals = [(year, year.totals[count]) for year in self.years if count in year.totals]
        least = _SHARE_UNDER_WAY * max((total.value for _, total in totals), default=0)
        return next(
            (year for year, total in totals if not total.open or max(total.value, total.usual or 0) >= least), None
        )


def load_seasons(db: Connection, settings: Settings, now: datetime, frost_below: float | None = None) -> Seasons | None:
    """As they stood at `now`, or None without readings. Frost is by default the mildest of the owner's thresholds."""
    hours = load_hours(db, settings, now)
    if not len(hours):
        return None
    threshold = settings.alerts.frost_thresholds[0] if frost_below is None else frost_below
    zone, months_later = settings.site.timezone, 6 * (settings.site.latitude < 0)
    calendar = Calendar.of(hours, zone)
    days = _days(hours, calendar, zone)
    garden = _Garden(days, threshold, settings.outlook.growing_base_celsius, now.astimezone(zone).date(), months_later)
    first, last = calendar.dates[0].item(), calendar.dates[-1].item()
    years = [garden.year(number) for number in range(last.year, first.year - 3, -1)]
    years = [year for year in years if year.totals or year.last_frost or year.first_frost]
    midsummer = date(_LEAP_YEAR, (7 + months_later) % 12 + 1, 1)
    return Seasons(
        threshold,
        settings.outlook.growing_base_celsius,
        tuple(years),
        _habit([year.last_frost for year in years if year.last_frost], midsummer, 1),
        _habit([year.first_frost for year in years if year.first_frost], midsummer, -1),
        _records(hours, days, zone),
        first,
    )


def _days(hours: Series, calendar: Calendar, zone: tzinfo) -> Series:
    """A row for each local day. `low_seen` is the night's lowest reading, and `low` the same if the night is whole."""
    daily = daily_temperatures(hours, calendar)
    low_seen, is_whole = period_extremes(hours, calendar.dates, "low", zone)
    temperature = calendar.by_day(bridged(hours["temperature"]))
    # The store's single precision makes 7.2 a little more or less than that.
    chill = ((temperature.round(2) >= CHILL_RANGE[0]) & (temperature.round(2) <= CHILL_RANGE[1])).sum(axis=1)
    has_every_hour = np.isfinite(temperature).sum(axis=1) == np.diff(calendar.starts, append=-1)
    # An hour's rain fell before its stamp, so a day's begins with its second row.
    rain = np.nansum(calendar.by_day(np.append(hours["rain"][1:], np.nan)), axis=1)
    columns = {
        "low_seen": low_seen.round(2),
        "low": np.where(is_whole, low_seen, np.nan),
        "chill_seen": chill.astype(float),
        "chill": np.where(has_every_hour, chill, np.nan),
        "rain": np.where(rain > 0, rain, np.nan),
    }
    return Series(calendar.dates, {**daily.values, **columns})


def _places(dates: Stamps) -> Integers:
    """Each date's place in a leap year, from 0 to 365, so that like dates of all years meet."""
    months = dates.astype("datetime64[M]")
    january = np.datetime64(f"{_LEAP_YEAR}-01")
    in_leap_year = (january + months.astype(int) % 12).astype("datetime64[D]") + (dates - months)
    return np.asarray((in_leap_year - january).astype(int))


class _Garden:
    """Cuts the days into years."""

    def __init__(self, days: Series, frost_below: float, base: float, today: date, months_later: int) -> None:
        self.days, self.today, self.months_later = days, np.datetime64(today), months_later
        self.places = _places(days.time)
        frost = days["low_seen"] < frost_below
        degrees = ((days["min"] + days["max"]) / 2 - base).clip(0)
        self.whole: dict[Count, Floats] = {
            "frost_nights": np.where(frost | np.isfinite(days["low"]), frost, np.nan),
            "degree_days": degrees,
            "chill_hours": days["chill"],
        }
        self.seen = self.whole | {"chill_hours": days["chill_seen"]}

        def around_each_date(nights: Mask) -> Floats:
            counts = np.tile(np.bincount(self.places, nights, 366), 3).astype(float)
            return np.asarray(windows(counts, np.arange(366, 2 * 366), -_NEAR_DAYS, _NEAR_DAYS).sum(axis=1))

        unknown = around_each_date(np.isfinite(days["low"])) < _NIGHTS_TO_KNOW_A_DATE
        self.may_freeze = unknown | (around_each_date(days["low_seen"] < frost_below + _NEAR_DEGREES) > 0)

    def year(self, number: int) -> Year:
        one, two = str(number + bool(self.months_later)), f"{number}/{(number + 1) % 100:02}"
        totals = {count: self._total(count, number) for count in _MONTHS}
        return Year(
            *((two, one) if self.months_later else (one, two)),
            last_frost=self._frost_date(self._dates("frost_nights", number - 1)[::-1]),
            first_frost=self._frost_date(self._dates("frost_nights", number)),
            totals={count: total for count, total in totals.items() if total},
        )

    def _dates(self, count: Count, number: int) -> Stamps:
        first, length = _MONTHS[count]
        start = np.datetime64(f"{number}-01") + first + self.months_later
        return np.arange(start, start + length, dtype="datetime64[D]")

    def _on(self, dates: Stamps, values: Floats) -> Floats:
        return windows(values, (dates - self.days.time[0]).astype(int), 0, 0)[:, 0]

    def _frost_date(self, dates: Stamps) -> FrostDate | None:
        """The first frost that is met on going through a winter's dates, in the order given."""
        nights = self._on(dates, self.whole["frost_nights"])
        # A date needs readings from its own half of the winter. December has no last frost of spring yet.
        if np.isnan(nights[: 7 * 30]).all():
            return None
        found = int(np.append(nights == 1, True).argmax())
        doubtful = dates[:found][(np.isnan(nights) & self.may_freeze[_places(dates)])[:found]]
        frost = dates[found].item() if found < len(dates) else None
        return FrostDate(frost, bool((doubtful < self.today).any()), bool((doubtful >= self.today).any()))

    def _total(self, count: Count, number: int) -> Total | None:
        season = self._dates(count, number)
        whole = self._on(season, self.whole[count])
        if np.isnan(whole).all():
            return None
        # A frost this evening already bears tomorrow's date.
        dates = season[: np.flatnonzero((season < self.today) | np.isfinite(whole))[-1] + 1]
        known, places = np.isfinite(whole[: len(dates)]), _places(dates)
        missing = ~known & (self.may_freeze[places] if count == "frost_nights" else True)
        running = np.nancumsum(self._on(dates, self.seen[count]))
        usual = self._usual(count, dates[0], places[known])
        usual_running = None if usual is None else np.cumsum(np.where(known, usual[places], 0))
        return Total(dates[0].item(), running, usual_running, int(missing.sum()), len(dates) < len(season))

    def _usual(self, count: Count, before: np.datetime64, wanted: Integers) -> Floats | None:
        """Each date's mean over the earlier years that have it, or None if they lack too many of those wanted."""
        earlier = (self.days.time < before) & np.isfinite(self.whole[count])
        years, sums = (np.bincount(self.places[earlier], each, 366) for each in (None, self.whole[count][earlier]))
        if (years[wanted] > 0).mean() < _LEAST_SHARE_WITH_A_USUAL:
            return None
        have = np.flatnonzero(years)
        return np.asarray(np.interp(np.arange(366), have, sums[have] / years[have], period=366))


def _habit(frosts: Sequence[FrostDate], midsummer: date, sign: int) -> FrostHabit:
    """`sign` is 1 in spring, when a later frost is worse, and -1 in autumn."""

    def severity(frost: FrostDate) -> float:
        return sign * ((frost.date.replace(year=_LEAP_YEAR) - midsummer).days % 366) if frost.date else -math.inf

    def day_of(severity: float) -> date | None:
        if severity == -math.inf:
            return None
        place = (midsummer.timetuple().tm_yday - 1 + sign * int(severity)) % 366
        return date(_LEAP_YEAR, 1, 1) + timedelta(days=place)

    def nine_in_ten(severities: list[float]) -> float:
        return sorted(severities)[-((len(severities) + 1) // 10)]

    certain = sorted(severity(frost) for frost in frosts if frost.is_certain)
    safe = -math.inf
    if len(certain) >= YEARS_FOR_SAFE_DATES:
        # A year with gaps is left out, unless what it did measure is already worse. Leaving that out would flatter.
        worse = [severity(each) for each in frosts if not each.is_certain and severity(each) > nine_in_ten(certain)]
        safe = nine_in_ten(certain + worse)
    usual = day_of(certain[len(certain) // 2]) if certain else None
    return FrostHabit(len(certain), usual, day_of(safe), max(frosts, key=severity).date if frosts else None)


def _records(hours: Series, days: Series, zone: tzinfo) -> dict[RecordKind, StationRecord]:
    """Where one was reached twice, it bears the first date."""
    sources: dict[RecordKind, tuple[Series, str, int]] = {
        "coldest": (hours, "temperature_min", -1),
        "hottest": (hours, "temperature_max", 1),
        "warmest_night": (days, "low", 1),
        "coldest_day": (days, "max", -1),
        "wettest_day": (days, "rain", 1),
        "strongest_gust": (hours, "wind_gust", 1),
    }
    records = {}
    for kind, (series, column, sign) in sources.items():
        if np.isfinite(values := series[column]).any():
            row = int(np.nanargmax(sign * values))
            day = series.time[row].item()
            if series is hours:
                # An hour's extreme came before its stamp, unless it is the hour's last reading.
                earlier = timedelta(seconds=int(values[row] != hours["temperature"][row]))
                day = (from_stamp(series.time[row]) - earlier).astimezone(zone).date()
            records[kind] = StationRecord(round(float(values[row]), 2), day)
    return records
