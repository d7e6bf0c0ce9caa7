"""The track record of frost warnings in sentences and tables, the same in the app, the report and a backtest."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from rich.console import Group
from rich.table import Table
from rich.text import Text

from microcast.config import Settings
from microcast.core.forecast import Kind, whole_percent
from microcast.core.text import DASH, count
from microcast.core.times import DAY
from microcast.presentation.charts.palette import TERMINAL, Palette
from microcast.presentation.forecast_text import short_label
from microcast.presentation.formatting import Clock, Units
from microcast.scoring.nights import SAID_AT, FrostCalls, Night, TrackRecord

_TONES = {"caught": "good", "missed": "bad", "false alarm": "warning", "no frost": "muted", "unknown": "muted"}


class NightRow(NamedTuple):
    cells: tuple[str, ...]
    """One for each of `night_headings`."""
    tone: str
    """The name of the outcome's colour."""


def no_nights(kind: Kind) -> str:
    if kind == "backtest":
        return "No night has been replayed yet. `microcast backtest` replays your past."
    return (
        "No night has been scored yet. The first follows an afternoon's forecast.\n\n"
        "`microcast backtest` replays your past."
    )


def record_title(settings: Settings) -> str:
    units = Units.of(settings)
    unit, threshold = units.unit("temperature").label, units.threshold(settings.alerts.frost_thresholds[0])
    afternoon = Clock.of(settings).hour(SAID_AT.hour)
    return f"Lows in {unit} as forecast at {afternoon}, with the chance of going below {threshold}"


def record_totals(record: TrackRecord, settings: Settings) -> list[str]:
    """A sentence for each of the owner's thresholds."""
    return [_totals(record, threshold, settings) for threshold in record.thresholds]


def record_miss(record: TrackRecord, settings: Settings) -> str:
    """Empty if no night can be compared."""
    if math.isnan((errors := record.errors).model):
        return ""
    ours, theirs = map(Units.of(settings).difference, errors)
    return f"Typical miss of the night's low: {ours}, against {theirs} for {settings.model_label}."


def record_notes(record: TrackRecord) -> list[str]:
    notes = []
    if not record.sent:
        why = "Frost alerts are off, so these" if record.kind == "live" else "These"
        notes.append(f"{why} are the warnings that would have gone out.")
    if any(night.measured is not None and not night.complete for night in record.nights):
        notes.append("* Readings are missing, so the night may have been colder.")
    return notes


def night_headings(record: TrackRecord, settings: Settings) -> tuple[str, ...]:
    warning = "Warned" if record.sent else "Would warn"
    return "Night to", "microcast", "Chance", short_label(settings), "Measured", warning, "Result"


def night_row(record: TrackRecord, night: Night, settings: Settings, *, year: bool = False) -> NightRow:
    """The chance, the warning and the result are about the mildest of the owner's thresholds."""
    units, threshold, said = Units.of(settings), record.thresholds[0], night.said
    outcome = record.outcome(night, threshold)

    def degrees(celsius: float | None) -> str:
        if celsius is None:
            return DASH
        shown = units.number("temperature", celsius)
        # "0.0" beside "missed" would read as a mistake.
        hides_frost = celsius < threshold and shown == units.number("temperature", threshold)
        return units.number("temperature", celsius, digits=2) if hides_frost else shown

    cells = (
        Clock.of(settings).day(night.start + DAY / 2, year=year),
        degrees(said.value if said else None),
        f"{whole_percent(said.chance_below(threshold))} %" if said else DASH,
        degrees(said.raw if said else None),
        degrees(night.measured) + ("" if night.complete or night.measured is None else "*"),
        _warning(record, night, Clock.of(settings)),
        outcome,
    )
    return NightRow(cells, _TONES[outcome])


def eventful(record: TrackRecord) -> list[Night]:
    """The nights with a frost, or with a warning from either forecaster."""
    threshold = record.thresholds[0]

    def is_cold(low: float | None) -> bool:
        return low is not None and low < threshold

    return [n for n in record.nights if n.warnings or is_cold(n.measured) or (n.said and is_cold(n.said.raw))]


def needs_year(nights: Sequence[Night], now: datetime | None = None) -> bool:
    """Whether a day and a month alone would leave a night in doubt."""
    return bool(nights) and (now or nights[-1].start) - nights[0].start > 300 * DAY


def nights_table(
    record: TrackRecord, nights: Sequence[Night], settings: Settings, palette: Palette = TERMINAL
) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 0, 0, 1))
    for heading in night_cells(NightRow(night_headings(record, settings), ""), palette):
        table.add_column(heading, no_wrap=True)
    for night in nights:
        table.add_row(*night_cells(night_row(record, night, settings, year=needs_year(nights)), palette))
    return table


def night_cells(row: NightRow, palette: Palette) -> list[Text]:
    """In their colours, with the figures to the right."""
    first, *figures, outcome = row.cells
    styles = (palette.microcast, palette.microcast, palette.model, "", "")
    aligned = (Text(cell, style, justify="right") for cell, style in zip(figures, styles, strict=True))
    return [Text(first), *aligned, Text(outcome, getattr(palette, row.tone, ""))]


def listed_nights(record: TrackRecord, most: int | None) -> tuple[Sequence[Night], str]:
    """Every night if they fit, and otherwise the latest eventful ones, with a sentence that says so."""
    if most is None or len(record.nights) <= most:
        return record.nights, ""
    nights = eventful(record)
    which = f"The last {most} of {len(nights):,} nights" if len(nights) > most else "Only the nights"
    return nights[-most:], f"{which} with a frost or a warning are listed." if nights else ""


def render_nights(record: TrackRecord, settings: Settings, most_nights: int | None) -> Group:
    """A table of at most `most_nights` nights, with its notes."""
    nights, left_out = listed_nights(record, most_nights)
    table = (Text(record_title(settings), "bold"), nights_table(record, nights, settings)) if nights else ()
    notes = filter(None, (record_miss(record, settings), left_out, *record_notes(record)))
    return Group(*table, *(Text(note, TERMINAL.muted) for note in notes))


def render_track_record(record: TrackRecord, settings: Settings, most_nights: int | None = 14) -> Group:
    """The totals, and then the nights."""
    if not record.nights:
        return Group(Text(no_nights(record.kind)))
    totals = (Text(sentence, "bold") for sentence in record_totals(record, settings))
    return Group(*totals, "", render_nights(record, settings, most_nights))


def _totals(record: TrackRecord, threshold: float, settings: Settings) -> str:
    ours, theirs = record.calls(threshold), record.model_calls(threshold)
    below = Units.of(settings).threshold(threshold)
    known = sum(record.outcome(night, threshold) != "unknown" for night in record.nights)
    if not known:
        return f"No night has enough readings to say whether it went below {below}."
    if not any(ours + theirs):
        return f"No frost (below {below}) in {count(known, 'night')}, and no false alarm."
    frosts = f"{ours.caught + ours.missed:,} of {count(known, 'night')} went below {below}"
    return f"{frosts}. microcast {_calls(ours)}; {settings.model_label} {_calls(theirs)}."


def _calls(calls: FrostCalls) -> str:
    alarms = count(calls.false_alarms, "false alarm") if calls.false_alarms else "no false alarm"
    if not calls.caught + calls.missed:
        return f"gave {alarms}"
    return f"caught {calls.caught:,} and missed {calls.missed:,}, with {alarms}"


def _warning(record: TrackRecord, night: Night, clock: Clock) -> str:
    if (sent_at := record.warned_at(night, record.thresholds[0])) is None:
        return "no"
    if sent_at > night.start:
        return f"late {clock.tick(sent_at)}"
    same_day = sent_at.astimezone(clock.zone).date() == night.date - DAY
    return clock.tick(sent_at) if same_day else "earlier"
