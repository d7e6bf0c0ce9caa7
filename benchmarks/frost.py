"""A winter at real stations, hour by hour through the daemon's alert logic: the table of docs/alerts.md.

    python -m benchmarks.frost SITES_FOLDER

The forecasts are those of `microcast backtest`, each made from what was known at its hour. The alert settings are the
defaults. It exits with 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path

from benchmarks.measure import microcast, print_table
from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.times import DAY, HOUR, midnight
from microcast.daemon.notify.alerts import post_warnings
from microcast.daemon.notify.outbox import Outbox
from microcast.presentation.tonight import next_morning, tonight
from microcast.scoring.nights import load_track_record
from microcast.simulation.demo import import_site
from microcast.store.database import Connection, reading
from microcast.store.forecasts import latest_forecast

WINTERS = [
    ("trento", date(2024, 11, 11), date(2025, 4, 1)),
    ("strasbourg", date(2015, 11, 1), date(2016, 4, 1)),
    ("strasbourg", date(2014, 11, 1), date(2015, 4, 1)),
]
"""Trento's readings begin a week before its first day. The default chance was chosen without seeing the last winter."""
STRICTER_PERCENT = 30
HARD_FROST, LEAST_ANNOUNCED, LARGEST_GAP = -1.0, 0.9, 1.5


@dataclass
class Replay:
    """Each is by the date of a night's morning."""

    announced: set[date] = field(default_factory=set)
    """A warning stood at 16:00."""
    warned: set[date] = field(default_factory=set)
    """A warning was given at any time."""
    cleared: set[date] = field(default_factory=set)
    """The last word was an all-clear."""
    gaps: dict[date, float] = field(default_factory=dict)
    """At 22:00, between the last low that was told and the newest forecast's."""
    messages: Counter[date] = field(default_factory=Counter)


def replay(db: Connection, settings: Settings, start: datetime, end: datetime) -> Replay:
    outbox, result = Outbox(), Replay()
    for now in (start + hour * HOUR for hour in range((end - start) // HOUR)):
        if (forecast := latest_forecast(db, now, "backtest")) is None:
            continue
        post_warnings(outbox, forecast, settings, now)
        morning, local = next_morning(settings, now), now.astimezone(settings.site.timezone).time()
        result.messages[morning] += sum(entry.topic == f"low {morning}" for entry in outbox.pending)
        outbox.pending.clear()
        if (told := next((each for each in outbox.told if (each.kind, each.date) == ("low", morning)), None)) is None:
            continue
        result.warned.add(morning)
        (result.cleared.discard if told.thresholds else result.cleared.add)(morning)
        if local == time(16) and told.thresholds:
            result.announced.add(morning)
        if local == time(22) and (night := tonight(forecast, settings, now).night):
            result.gaps[morning] = abs(night.estimate.value - told.value)
    return result


def measure(folder: Path, first: date, last: date) -> tuple[dict[str, object], bool]:
    """A column of the table, and whether the targets are met."""
    with tempfile.TemporaryDirectory() as name:
        home = Home.at(Path(name))
        settings = import_site(home, folder)
        microcast(home.data, "backtest", f"--from={first}", f"--to={last}", "--refit-days=30")
        with reading(home) as db:
            start, end = midnight(first), midnight(last)
            result = replay(db, settings, start, end)
            alerts = settings.alerts.model_copy(update={"chance_percent": STRICTER_PERCENT})
            stricter = replay(db, settings.model_copy(update={"alerts": alerts}), start, end)
            record = load_track_record(db, settings, "backtest", start + DAY, end)
    lows = {night.date: night.measured for night in record.nights if night.complete and night.measured is not None}
    frosts, hard = {day for day in lows if lows[day] < 0}, {day for day in lows if lows[day] <= HARD_FROST}
    safe = lows.keys() - frosts
    raw = {night.date: night.said.raw for night in record.nights if night.said and night.said.raw is not None}
    model_warned = {day for day in raw if raw[day] < 0}
    gaps = [result.gaps[day] for day in hard if day in result.gaps]

    def share(nights: set[date], of: set[date]) -> str:
        return f"{len(nights & of)} of {len(of)} ({100 * len(nights & of) / len(of):.0f} %)"

    column = {
        "Winter": f"{first} to {last - DAY}",
        "Weather model": settings.model_label + (", stitched" if record.stitched else ""),
        "Nights with readings and a forecast": len(lows),
        "Nights of -1 °C or colder announced by 16:00": share(result.announced, hard),
        "... by the weather model's low at 14:00": share(model_warned, hard),
        "... with a low told by 22:00": share(set(result.gaps), hard),
        "Its gap to the newest forecast: mean, largest": f"{sum(gaps) / len(gaps):.1f} °C, {max(gaps):.1f} °C",
        "Nights below 0 °C announced by 16:00": share(result.announced, frosts),
        "... by the weather model": share(model_warned, frosts),
        "False alarms standing at 16:00": len(result.announced & safe),
        "... of the weather model": len(model_warned & safe),
        "False alarms at any hour": len(result.warned & safe),
        "... of them taken back by an all-clear": len(result.cleared & safe),
        "Frosts after an all-clear": len(result.cleared & frosts),
        "Messages: in all, most in a night": f"{result.messages.total()}, {max(result.messages.values())}",
        f"At {STRICTER_PERCENT} %: -1 °C or colder announced": share(stricter.announced, hard),
        f"At {STRICTER_PERCENT} %: false alarms at 16:00": len(stricter.announced & safe),
    }
    return column, len(result.announced & hard) >= LEAST_ANNOUNCED * len(hard) and max(gaps) <= LARGEST_GAP


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="The folder that holds trento/ and strasbourg/.")
    folder = parser.parse_args().sites
    columns, met = zip(*(measure(folder / site, first, last) for site, first, last in WINTERS), strict=True)
    header = ["", *(site.title() for site, _, _ in WINTERS)]
    print_table(header, ([row, *(column[row] for column in columns)] for row in columns[0]))
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
