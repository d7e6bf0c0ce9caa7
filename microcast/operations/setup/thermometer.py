"""The questions about the thermometer: which one, and what becomes of another one's history."""

from microcast.config.settings import parse_settings
from microcast.core.errors import StoreError
from microcast.core.home import Home
from microcast.core.thermometers import INDOOR, OUTDOOR, Sensor
from microcast.ingest.stations.temperatures import is_possible, with_value
from microcast.operations.setup.prompts import ConfigTable, choose, say
from microcast.store.database import reading
from microcast.store.sensors import OtherThermometerError, check_history

PATIENCE_SECONDS = 5


def choose_sensor(sensors: list[Sensor]) -> ConfigTable:
    """The `[station]` keys that select it. The console's own, indoors, is alone no reason to ask."""
    if all(sensor.name in (OUTDOOR, INDOOR) for sensor in sensors):
        return {}
    say("The station has these thermometers. The forecast will be for the spot where the chosen one hangs.")
    has_main = sensors[0].name == OUTDOOR and is_possible(sensors[0].celsius)
    chosen = sensors[choose("Which thermometer", list(map(with_value, sensors)), default=1 if has_main else None)]
    return {} if chosen.name == OUTDOOR else {"sensor": chosen.name}


def keep_histories_apart(tables: ConfigTable, home: Home) -> ConfigTable:
    """The tables with the owner's decision, if the stored readings come from another thermometer."""
    if not home.database.exists() or tables["station"]["source"] == "none":
        return tables
    try:
        with reading(home, patience=PATIENCE_SECONDS) as db:
            check_history(db, parse_settings(tables))
    except OtherThermometerError as change:
        say(f"\n{change.summary}")
        options = [
            "It hangs in another spot: learn afresh. The old readings are kept, but not used",
            "It is the same thermometer, or one in the same spot: go on with its history",
        ]
        if choose("What now", options, default=None):
            return tables | {"station": tables["station"] | {"same_as": change.old_name}}
        return tables | {"training": tables.get("training", {}) | {"history_from": change.last_day}}
    except StoreError:
        pass  # The daemon makes the same check before it stores anything.
    return tables
