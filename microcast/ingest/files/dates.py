"""Dates and times of day in their many spellings, and the order of day, month and year in a whole file."""

import re
from collections.abc import Sequence
from datetime import date

import numpy as np

from microcast.core.series import Integers, Stamps
from microcast.ingest.files.options import OFFSET, AmbiguousError, offset_seconds

# Written for both Python's regular expressions and polars's.
_WORD = r"[^\W\d_]{3,10}\.?"
DATE = (
    r"(?:[0-9]{1,4}(?:[-/]|[.年년] ?)[0-9]{1,2}(?:[-/]|[.月월] ?)[0-9]{1,4}[.日일]?"
    rf"|[0-9]{{1,4}}\.?[-/ ]{_WORD}[-/ ][0-9]{{2,4}}|{_WORD} [0-9]{{1,2}},? [0-9]{{4}}"
    r"|(?:19|20)[0-9]{2}[01][0-9][0-3][0-9])"
)
# Unix time, or a spreadsheet's days since 1900.
COUNTED_TIME = r"1\d{9}(\d{3}|\.\d+)?|[34]\d{4}\.\d{4,}"
_AFTERNOON = r"p\.? ?m?\.?|오후|下午|午後"
_HALF_DAY = rf"a\.? ?m?\.?|오전|上午|午前|{_AFTERNOON}"
_CLOCK = re.compile(
    rf"[T_,@ -]*(?:at )?(?P<before>{_HALF_DAY})? ?(?P<hour>\d\d?)(?:[:.h]?(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d))?)?"
    rf"(?:[.,]\d+)? ?(?P<after>{_HALF_DAY})? ?(?P<utc>Z|UTC|GMT)? ?(?:{OFFSET})?(?: [A-Z]{{1,4}}[TZ]| Uhr)?",
    re.IGNORECASE,
)
_MONTHS = (
    "jan|ene|gen|jän|sty", "feb|fév|fev|lut", "mar|mär|mrz|mrt|maa", "apr|avr|abr|kwi", "may|mai|mag|mei|maj",
    "jun|juin|giu|cze", "jul|juil|lug|lip", "aug|aoû|aou|ago|sie", "sep|set|wrz", "oct|okt|ott|out|paź", "nov|lis",
    "dec|dez|déc|dic|gru",
)  # fmt: skip


def parse_clock(text: str) -> tuple[int, int | None] | None:
    """Seconds after midnight, and the offset from UTC if one is written."""
    if not (found := _CLOCK.fullmatch(" ".join(text.split()))):
        return None
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if (half := found["before"] or found["after"]) and hour <= 12:
        hour = hour % 12 + (12 if re.fullmatch(_AFTERNOON, half, re.IGNORECASE) else 0)
    seconds = hour * 3600 + minute * 60 + second
    if seconds > 86400 or minute > 59 or second > 60:
        return None
    sign, hours, minutes = found.groups()[-3:]
    return seconds, offset_seconds(sign, hours, minutes) if sign else 0 if found["utc"] else None


def split_stamp(cell: str) -> tuple[str, str] | None:
    """The date and what follows it, if the cell is a date with or without a time of day."""
    found = re.match(rf"(?:{_WORD},? )??({DATE})(.*)", cell)
    if not found or (found[2] and parse_clock(found[2]) is None):
        return None
    return (found[1], found[2]) if any(parse_date(found[1], order) for order in ("dmy", "mdy", "ymd")) else None


def parse_date(text: str, order: str) -> date | None:
    """`order` settles only what the text leaves open."""
    parts = [text[:4], text[4:6], text[6:]] if text.isdecimal() else re.findall(r"\d+|[^\W\d_]{3,}", text)
    if len(parts[0]) == 4 and parts[0].isdecimal():
        order = "ymd"
    elif not parts[0].isdecimal():
        order = "mdy"
    elif not parts[1].isdecimal():
        order = "dmy"
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    if not month.isdecimal():
        month = next((str(n) for n, names in enumerate(_MONTHS, 1) if re.match(names, month.lower())), month)
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    try:
        return date(int(year) + (0 if len(year) == 4 else 2000 if int(year) < 69 else 1900), int(month), int(day))
    except ValueError:
        return None


def resolve_dates(texts: Sequence[str], rows: Integers, orders: Sequence[str], today: date) -> Stamps:
    """The day that each text means, NaT for none. `rows` is the file's dates in turn, as indices into `texts`.

    Of the `orders`, the right one makes the dates real and past, and lets most days follow on one another.
    """
    readings: dict[str, Stamps] = {}
    # A year in front settles the order, so one reading is enough.
    for order in orders[:1] if all(re.match(r"\d{4}", text) for text in texts) else orders:
        days = np.array([parse_date(text, order) for text in texts], "datetime64[D]")
        if not any(np.array_equal(days, other, equal_nan=True) for other in readings.values()):
            readings[order] = days
    counts = np.bincount(rows, minlength=len(texts))
    turns = rows[np.diff(rows, prepend=-1) != 0]
    real = {order: counts[~np.isnat(days)].sum() for order, days in readings.items()}
    # A damaged line or two must not decide.
    readings = {order: days for order, days in readings.items() if real[order] >= 0.98 * max(real.values())}
    scores = {
        order: (
            int((np.abs(np.diff(days[turns])) == np.timedelta64(1, "D")).sum()),
            bool(counts[days <= np.datetime64(today) + 1].sum() >= 0.5 * len(rows)),
        )
        for order, days in readings.items()
    }
    best = [order for order in readings if scores[order] == max(scores.values())]
    example = int(counts.argmax())
    if len(best) > 1 and "dmy" in best and re.fullmatch(r"\d+\. ?\d+\. ?\d{4}\.?", texts[example]):
        return readings["dmy"]  # Nobody who writes 01.02.2024 puts the month first.
    if len(best) > 1:
        choices = {order: str(readings[order][example]) for order in best}
        raise AmbiguousError(
            f"Its dates, such as {texts[example]}, can be read in several ways.", "--date-order", choices
        )
    return readings[best[0]]
