"""The questions about the station: its service, the keys, the device, and a live reading as proof."""

from functools import partial

from pydantic import SecretStr

from microcast.config import Settings
from microcast.config.settings import parse_settings
from microcast.config.station import StationSettings, split_address
from microcast.core.errors import ConfigError, MicrocastError
from microcast.core.home import Home
from microcast.core.station_sources import SOURCES
from microcast.core.times import utc_now
from microcast.ingest.stations import open_station
from microcast.ingest.stations.station import Device
from microcast.operations.doctor.station import live_reading
from microcast.operations.setup.prompts import Table, ask, choose, say

DEFAULTS = {"listen": "0.0.0.0:8087"}


def ask_source() -> str:
    say("Where do your readings come from?")
    labels = [
        f"No station: the nearest public one, through {source.label}" if source.public else source.label
        for source in SOURCES.values()
    ]
    return list(SOURCES)[choose("Source", labels, default=None)]


def connect(source: str, tables: Table, home: Home) -> tuple[Table, Device | None] | None:
    """The `[station]` table and its device, or None if the owner would rather choose another source."""
    if SOURCES[source].where:
        say(f"\n{SOURCES[source].where}")
    station = _ask_keys(source, tables)
    while True:
        device = None
        try:
            if device := _choose_device(parse_settings(tables | {"station": station}), home):
                _show_reading(parse_settings(tables | {"station": station | dict(device.keys)}), home)
                station |= device.keys
            return station, device
        except MicrocastError as error:
            say(f"\n{error.cause}")
        options = ["Enter the details again", "Try once more", "Choose another source", "Go on, and check later"]
        match choose("What now", options):
            case 0:
                station = _ask_keys(source, tables)
            case 2:
                return None
            case 3:
                return station | dict(device.keys if device else {}), device


def console_steps(listen: str) -> str:
    host, port = split_address(listen)
    return (
        "In the console's app, turn on the customized upload:\n"
        f"  Server  {'the address of this computer on your network' if host in ('0.0.0.0', '::') else host}\n"
        f"  Port    {port}\n"
        "  Path    /data/report/\n"
        "Once the daemon runs, `microcast doctor` shows whether uploads arrive."
    )


def _ask_keys(source: str, tables: Table) -> Table:
    from_environment = parse_settings(tables | {"station": {}}).station
    station: Table = {"source": source}
    for key, name in SOURCES[source].needs.items():
        if getattr(from_environment, key):
            say(f"{name}: taken from MICROCAST_STATION__{key.upper()}, and not saved.")
        else:
            secret = StationSettings.model_fields[key].annotation is SecretStr
            station[key] = ask(name, partial(_read_key, key, tables), DEFAULTS.get(key), secret=secret)
    return station


def _read_key(key: str, tables: Table, text: str) -> str:
    if not (text := text.strip("\"' ")):
        raise ValueError("This is needed.")
    try:
        parse_settings(tables | {"station": {key: text}})
    except ConfigError as error:
        raise ValueError(f"That {error.cause.partition(f'] {key} ')[2]}") from None
    return text


def _choose_device(settings: Settings, home: Home) -> Device | None:
    if (station := open_station(settings, home)) is None:
        return None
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
    return devices[choose("Which one measures the open air", names, default=None)]


def _show_reading(settings: Settings, home: Home) -> None:
    if station := open_station(settings, home):
        say(f"It reads {live_reading(station, utc_now(), settings.alerts.silent_hours)}.")
