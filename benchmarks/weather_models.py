"""Five weather models over years: what loading, scoring and the hourly checks cost, in CPU time.

python -m benchmarks.weather_models [--years 10]

The rows are made up, with the real models' cycles and variables.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.measure import print_table
from microcast.config.settings import parse_settings
from microcast.core.home import Home
from microcast.core.times import DAY, HOUR, Span, to_stored
from microcast.core.variables import MODEL_VARIABLES
from microcast.core.weather_models import WEATHER_MODELS
from microcast.ingest.model_polls import forecast_is_due
from microcast.ingest.openmeteo.hourly import COMPANION_VARIABLES
from microcast.ingest.openmeteo.runs import run_hours
from microcast.scoring.weather_models import score_weather_models
from microcast.store import gaps
from microcast.store.companions import stored_companions
from microcast.store.database import Connection, reading, writing
from microcast.store.model_rows import load_model_rows

END = datetime(2036, 1, 1, tzinfo=UTC)
MODELS = ("icon_d2", "ecmwf_ifs", "geosphere_arome_austria", "meteoswiss_icon_ch2", "dmi_harmonie_arome_europe")
SITE = {"latitude": 46.6, "longitude": 15.88, "elevation": 291, "timezone": "UTC"}


def fill(db: Connection, start: datetime) -> None:
    """In the order in which the daemon stores them: by run, with the models mixed."""
    db.execute("CREATE TEMP TABLE cycles (model VARCHAR, every INTEGER, delay INTEGER, hours INTEGER)")
    for model in MODELS:
        known = WEATHER_MODELS[model]
        hours = 49 if model == "icon_d2" else run_hours(model)
        db.execute(
            "INSERT INTO cycles VALUES (?, ?, ?, ?)", [model, known.archived_run_hours, known.delay_hours, hours]
        )
    noise = "round(20 * random(), 1)"
    values = (
        f"{noise if name in COMPANION_VARIABLES else f'if(model = $first, {noise}, NULL)'} AS {name}"
        for name in MODEL_VARIABLES
    )
    span = {"start": to_stored(start), "end": to_stored(END)}
    db.execute(
        f"""
        INSERT INTO model_rows BY NAME SELECT *, {", ".join(values)} FROM (
            SELECT model, run_time, run_time + to_hours(delay) AS available_at, run_time + to_hours(lead) AS valid_time
            FROM cycles, range($start::TIMESTAMP, $end::TIMESTAMP, INTERVAL 3 HOUR) AS runs(run_time),
                range(100) AS leads(lead)
            WHERE hour(run_time) % every = 0 AND lead < hours ORDER BY run_time, model, lead
        )
        """,
        span | {"first": MODELS[0]},
    )
    db.execute(
        f"""
        INSERT INTO hourly BY NAME
        SELECT range AS time, {noise} AS observed FROM range($start::TIMESTAMP, $end::TIMESTAMP, INTERVAL 1 HOUR)
        """,
        span,
    )


def cpu_ms(work: Callable[[], object]) -> str:
    spans = []
    for _ in range(3):
        began = time.process_time()
        work()
        spans.append(time.process_time() - began)
    return f"{1000 * statistics.median(spans):.0f} ms"


def figures(home: Home, years: int) -> dict[str, object]:
    settings, start = parse_settings({"site": SITE}), END - 365 * years * DAY
    with writing(home) as db:
        fill(db, start)

    def load(days: int) -> None:
        span = Span(END - days * DAY, END + 2 * DAY)
        with reading(home) as db:
            for model in (MODELS[0], *stored_companions(db, settings.forecast, span)):
                load_model_rows(db, model, *span, variables=COMPANION_VARIABLES[:8])

    def score() -> None:
        with reading(home) as db:
            score_weather_models(db, settings, Span(END - 365 * DAY, END))

    def search() -> None:
        for model in MODELS:
            gaps.missing_runs(home, model, Span(start, END), WEATHER_MODELS[model].archived_run_hours * HOUR, END)
            gaps.missing_days(home, model, Span(start, END), END)

    return {
        "Years of five models": years,
        "File": f"{home.database.stat().st_size / 1e6:.0f} MB",
        "Load three weeks": cpu_ms(lambda: load(21)),
        "Load a year": cpu_ms(lambda: load(365)),
        "Score a year": cpu_ms(score),
        "Hourly search for gaps": cpu_ms(search),
        "Is a forecast due?": cpu_ms(lambda: forecast_is_due(home, settings, END)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=10)
    rows = []
    for years in (1, parser.parse_args().years):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(figures(Home.at(Path(folder)), years))
    print_table(list(rows[0]), [list(row.values()) for row in rows])


if __name__ == "__main__":
    main()
