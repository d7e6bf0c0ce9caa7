"""The questions about the station: its service, the keys, the device, the thermometer, and a live reading as proof."""

from contextlib import suppress
from functools import partial

from pydantic import SecretStr

from microcast.config import Settings
from microcast.config.settings import parse_settings
from microcast.config.station import StationSettings
from microcast.core.errors import ConfigError, MicrocastError
from microcast.core.home import Home
from microcast.core.station_sources import SOURCES
from microcast.core.thermometers import OUTDOOR
from microcast.core.times import utc_now
from microcast.ingest.stations import open_station
from microcast.ingest.stations.station import Device, Station
from microcast.ingest.stations.temperatures import in_both_units, temperature_fault
from microcast.operations.doctor.station import live_reading
from microcast.operations.setup.console import console_steps, wait_for_upload
from microcast.operations.setup.prompts import ConfigTable, ask, choose, confirm, say
from microcast.operations.setup.thermometer import choose_sensor

DEFAULTS = {"listen": "0.0.0.0:8087"}
MOST_DEVICES_READ = 8
"""Each takes a request, so a longer list is shown without present values."""


def ask_source() -> str:
    say("Where do your readings come from?")
    labels = [
        f"No station: the nearest public one, through {source.label}" if source.public else source.label
        for source in SOURCES.values()
    ]
    return list(SOURCES)[choose("Source", labels, default=None)]


def connect(source: str, tables: ConfigTable, home: Home) -> tuple[ConfigTable, Device | None] | None:
    """The `[station]` table and its device, or None if the owner would rather choose another source."""
    if SOURCES[source].where:
        say(f"\n{SOURCES[source].where}")
    station = _ask_keys(source, tables)
    while True:
        device: Device | None = None
        chosen: ConfigTable = {}
        try:
            if source == "push":
                return station | _meet_console(parse_settings(tables | {"station": station}), home), None
            if device := _choose_device(tables, station, home):
                chosen = dict(device.keys)
                chosen |= choose_sensor(_opened(tables, station | chosen, home).sensors())
                say(f"It reads {_live_reading(tables, station | chosen, home)}.")
            return station | chosen, device
        except MicrocastError as error:
            say(f"\n{error.cause}")
        options = ["Enter the details again", "Try once more", "Choose another source", "Go on, and check later"]
        match choose("What now", options):
            case 0:
                station = _ask_keys(source, tables)
            case 2:
                return None
            case 3:
                return station | chosen, device


def _ask_keys(source: str, tables: ConfigTable) -> ConfigTable:
    from_environment = parse_settings(tables | {"station": {}}).station
    station: ConfigTable = {"source": source}
    for key, name in SOURCES[source].needs.items():
        if getattr(from_environment, key):
            say(f"{name}: taken from MICROCAST_STATION__{key.upper()}, and not saved.")
        else:
            secret = StationSettings.model_fields[key].annotation is SecretStr
            station[key] = ask(name, partial(_read_key, key, tables), DEFAULTS.get(key), secret=secret)
    return station


def _read_key(key: str, tables: ConfigTable, text: str) -> str:
    if not (text := text.strip("\"' ")):
        raise ValueError("This is needed.")
    try:
        parse_settings(tables | {"station": {key: text}})
    except ConfigError as error:
        raise ValueError(f"That {error.cause.partition(f'] {key} ')[2]}") from None
    return text


def _meet_console(settings: Settings, home: Home) -> ConfigTable:
    say(f"\n{console_steps(settings.station.listen)}\n")
    if not confirm("Wait for an upload now, to see a reading and choose the thermometer?", True):
        say("Once the daemon runs, `microcast doctor` shows whether uploads arrive.")
        return {}
    sensors = wait_for_upload(settings.station, home)
    chosen = choose_sensor(sensors)
    name = chosen.get("sensor", OUTDOOR)
    celsius = next((sensor.celsius for sensor in sensors if sensor.name == name), None)
    if fault := temperature_fault("The console's upload", name, celsius, list):
        raise fault
    say(f"It reads {in_both_units(celsius or 0)}.")
    return chosen


def _choose_device(tables: ConfigTable, keys: ConfigTable, home: Home) -> Device | None:
    if not SOURCES[keys["source"]].station:
        return None
    station = _opened(tables, keys, home)
    say(f"Asking {station.source.label}…")
    devices = station.devices()
    if not devices:
        raise MicrocastError("The key works, but the account has no outdoor station.")
    if len(devices) == 1:
        say(f"Reading {devices[0].name}.")
        return devices[0]
    names = [device.name for device in devices]
    if station.source.public:
        return devices[choose("Which station", names)]
    if not station.names_show_values and len(devices) <= MOST_DEVICES_READ:
        for place, device in enumerate(devices):
            with suppress(MicrocastError):  # Whatever is wrong with the one that is chosen is said afterwards.
                names[place] += f", at {_live_reading(tables, keys | dict(device.keys), home)}"
    return devices[choose("Which one measures the open air", names, default=None)]


def _opened(tables: ConfigTable, keys: ConfigTable, home: Home) -> Station:
    station = open_station(parse_settings(tables | {"station": keys}), home)
    assert station is not None
    return station


def _live_reading(tables: ConfigTable, keys: ConfigTable, home: Home) -> str:
    station = _opened(tables, keys, home)
    return live_reading(station, utc_now(), station.settings.alerts.silent_hours)
