"""The outlooks and the seasons on a new, a long and a very long record. `python -m benchmarks.outlook [--days ...]`"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.measure import microcast, print_table
from microcast.config import load_settings
from microcast.config.document import render
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.series import from_stamp, to_stamp
from microcast.core.times import DAY, HOUR, utc_now
from microcast.outlook.seasons import load_seasons
from microcast.store.database import reading, writing
from microcast.store.long_forecasts import add_long_forecast
from tests.support.climate import in_a_hollow, long_forecasts, runs, store, weather
from tests.support.fading import SETTINGS

_MODELS = ("icon_d2", "icon_eu", "ecmwf_ifs", "icon_global", "meteofrance_arome_france")


def timings(days: int) -> list[object]:
    """On simulated hourly readings: the outlooks read the hourly table alone, so finer ones would cost no more."""
    with tempfile.TemporaryDirectory() as folder:
        home, now = Home.at(Path(folder)), utc_now()
        write_atomically(home.config, render({"site": SETTINGS["site"] | {"simulated": True}}).encode())
        region = weather(str((now - 6 * HOUR).date() - days * DAY), days + 16)
        so_far = region.time <= to_stamp(now)
        for model in _MODELS:
            store(home, in_a_hollow(region).take(so_far), runs(region.take(slice(-416 * 24, -13 * 24)), model=model))
        with writing(home) as db:
            for each in long_forecasts(region, 400):
                add_long_forecast(db, each.model, from_stamp(each.available_at[0]), each.valid)
        commands = [microcast(home.data, "outlook", word) for word in ("weeks", "day", "refresh")]
        settings = load_settings(home)
        with reading(home) as db:
            began = time.perf_counter()
            load_seasons(db, settings, now)
            return [days, *commands, f"{time.perf_counter() - began:.2f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, nargs="+", default=[3, 3650, 21900])
    header = ["Days", "`outlook weeks`", "`outlook day`", "`outlook refresh`, fitting all", "Working out the seasons"]
    print_table(header, map(timings, parser.parse_args().days))


if __name__ == "__main__":
    main()
