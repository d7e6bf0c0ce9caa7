"""Write this format's test fixture: the backup of a small simulated home, with a model trained in it.

    python -m tests.store.make_format_fixture

Run it when the format version rises. The fixtures of released formats are never made again.
"""

import json
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from microcast.config.settings import parse_settings
from microcast.core.home import Home
from microcast.core.times import HOUR, iso
from microcast.forecasting.registry import serving_model
from microcast.forecasting.retraining import train
from microcast.forecasting.serving import issue_forecast
from microcast.operations.backups import back_up
from microcast.simulation.valley import SITE, simulate_valley
from microcast.store.database import reading, writing
from microcast.store.model_rows import add_model_rows
from microcast.store.readings import add_readings, load_readings
from microcast.store.schema import FORMAT_VERSION, read_every_value

FORMATS = Path(__file__).with_name("formats")
END = datetime(2026, 5, 1, tzinfo=UTC)
HOURS = 24 * 24


def make(home: Home, seed: int) -> bool:
    settings = parse_settings({"site": SITE})
    readings, runs = simulate_valley(END - HOURS * HOUR, HOURS, seed=seed, minutes=30)
    with writing(home) as db:
        add_readings(db, readings, END)
        add_model_rows(db, runs)
    train(home, settings, END)
    if not (model := serving_model(home)):
        return False
    forecast = issue_forecast(home, settings, END - HOUR)
    with reading(home) as db:
        rows, temperatures = read_every_value(db), load_readings(db)["temperature"]
    facts = {
        "site": SITE,
        "end": iso(END),
        "rows": {table: count for table, count in rows.items() if table != "migrations"},
        "first_temperatures": temperatures[:3].round(1).tolist(),
        "model_version": model.version,
        "forecast": [hour.temperature for hour in forecast.hours],
    }
    FORMATS.mkdir(exist_ok=True)
    backup = back_up(home, FORMATS, f"format-{FORMAT_VERSION}.zip")
    backup.chmod(0o644)
    backup.with_suffix(".json").write_text(json.dumps(facts, indent=1) + "\n")
    print(f"Wrote {backup} ({backup.stat().st_size / 1000:.0f} kB).")
    return True


if __name__ == "__main__":
    # A model serves only if it keeps up with the pretrained one, which on so few days is not certain.
    for seed in range(10):
        with TemporaryDirectory() as folder:
            if make(Home.at(Path(folder)), seed):
                break
    else:
        raise SystemExit("No trained model was adopted.")
