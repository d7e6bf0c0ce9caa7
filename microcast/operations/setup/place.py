"""The questions about where the station stands."""

from contextlib import suppress
from pathlib import Path

import typer

from microcast.core.errors import ServiceError
from microcast.ingest import openmeteo
from microcast.ingest.stations.station import Device
from microcast.operations.setup.answers import read_elevation, read_position, read_zone
from microcast.operations.setup.prompts import ask, choose, say
from microcast.operations.setup.saving import Table


def ask_site(given: Table, device: Device | None, base_url: str) -> Table:
    """The `[site]` table. What is `given` is not asked for, and what the station's service knows is offered."""
    known: Table = {}
    if not {"latitude", "longitude"} <= given.keys():
        say("\nWhere does the station stand?")
        known = _offer(device) or _find(base_url)
    site = known | given
    if "elevation" not in given:
        height = known.get("elevation")
        if height is None:
            with suppress(ServiceError):
                height = openmeteo.elevation_at(site["latitude"], site["longitude"], base_url)
        default = None if height is None else f"{height:.0f} m"
        site["elevation"] = ask("Height above sea level", read_elevation, default)
    if "timezone" not in given:
        site["timezone"] = ask("Time zone", read_zone, known.get("timezone") or _zone_of_computer())
    return site


def position_of(device: Device) -> Table:
    """The result is empty if the service has no position, which some report as 0, 0."""
    if device.latitude is None or device.longitude is None or not (device.latitude or device.longitude):
        return {}
    return {"latitude": device.latitude, "longitude": device.longitude, "elevation": device.elevation}


def describe(site: Table) -> str:
    north, east = site["latitude"], site["longitude"]
    return f"{abs(north):.4f}° {'N' if north >= 0 else 'S'}, {abs(east):.4f}° {'E' if east >= 0 else 'W'}"


def _offer(device: Device | None) -> Table:
    if (
        device
        and (position := position_of(device))
        and typer.confirm(f"Its service has it at {describe(position)}. Right?", True)
    ):
        return position | {"timezone": device.timezone}
    return {}


def _find(base_url: str) -> Table:
    say("Coordinates from a map, such as 46.603, 15.881, are best. A town or a postcode will do.")
    while not (found := ask("Place", lambda text: _look_up(text, base_url))):
        pass
    say(f"  {describe(found)}")
    return found


def _look_up(text: str, base_url: str) -> Table:
    """The result is empty if the owner wants none of the matches."""
    if position := read_position(text):
        return {"latitude": position[0], "longitude": position[1]}
    try:
        places = openmeteo.search_places(text, base_url)
        if not places and "," in text:
            places = openmeteo.search_places(text.partition(",")[0], base_url)
    except ServiceError as error:
        raise ValueError(f"{error.cause} Try again, or type the coordinates.") from None
    if not places:
        raise ValueError("No such place was found. Type the town alone, without a street, or the coordinates.")
    index = choose("Which one", [*(place.label for place in places), "None of these"])
    if index == len(places):
        return {}
    return {key: getattr(places[index], key) for key in ("name", "latitude", "longitude", "elevation", "timezone")}


def _zone_of_computer() -> str | None:
    """UTC is never offered, since on a server it says nothing about the garden."""
    zone = str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    return zone if "/" in zone and not zone.startswith("Etc/") else None
