"""The questions about where the station stands."""

import re
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from zoneinfo import available_timezones

from microcast.core.errors import ServiceError
from microcast.ingest import openmeteo
from microcast.ingest.stations.station import Device
from microcast.operations.setup.prompts import ConfigTable, ask, choose, confirm, say

_NUMBER = r"\d+(?:[.,]\d+)?"
_ANGLE = rf"""(-?)({_NUMBER})\s*(?:°\s*(?:({_NUMBER})\s*['′]\s*(?:({_NUMBER})\s*["″]\s*)?)?)?"""
_POSITION = re.compile(rf"\(?{_ANGLE}([NS]?)(?:\s*[,;/]\s*|\s+){_ANGLE}([EW]?)\)?", re.IGNORECASE)


def read_position(text: str) -> tuple[float, float] | None:
    """Latitude and longitude as maps show them. None for anything else, such as a name or a postcode."""
    found = _POSITION.fullmatch(text.replace("−", "-"))
    if not found or re.fullmatch(r"\d+ \d+|\d+,\d+", text):  # A Swedish postcode, or one number with a comma.
        return None
    latitude, longitude = _degrees(*found.groups()[:5]), _degrees(*found.groups()[5:])
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise ValueError("The latitude comes first, and is at most 90; the longitude is at most 180.")
    return latitude, longitude


def _degrees(sign: str, degrees: str, minutes: str | None, seconds: str | None, side: str) -> float:
    parts = (float((part or "0").replace(",", ".")) for part in (degrees, minutes, seconds))
    angle = round(sum(part / 60**place for place, part in enumerate(parts)), 5)
    return -angle if sign or side.upper() in ("S", "W") else angle


def read_elevation(text: str) -> float:
    found = re.fullmatch(rf"(-?{_NUMBER})\s*(m|metres|meters|ft|feet|)", text.lower())
    if not found:
        raise ValueError("Type a number of metres, such as 291, or of feet, such as 950 ft.")
    digits, unit = found.groups()
    thousands = re.fullmatch(r"[1-9]\d?[.,]\d{3}", digits)  # Nobody knows a height to the millimetre.
    height = float(re.sub("[.,]", "" if thousands else ".", digits)) * (0.3048 if unit.startswith("f") else 1)
    if not -500 <= height <= 9000:
        raise ValueError("No land lies that high or that low.")
    return round(height, 1)


def read_zone(text: str) -> str:
    """`Europe/Berlin`, in any case, or just `Berlin`."""
    # Names such as EST and Etc/GMT+1 have no summer time, and the second is an hour behind UTC.
    zones = sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/"))
    names = {zone.rpartition("/")[2].lower(): zone for zone in reversed(zones)}
    names |= {zone.lower(): zone for zone in [*zones, "UTC"]}
    typed = text.lower().replace(" ", "_")
    if typed in names:
        return names[typed]
    close = get_close_matches(typed, names, n=1, cutoff=0.88)
    hint = f"Did you mean {names[close[0]]}?" if close else "Give one such as Europe/Berlin or America/Chicago."
    raise ValueError(f"That is not the name of a time zone. {hint}")


def ask_site(given: ConfigTable, device: Device | None, base_url: str) -> ConfigTable:
    """The `[site]` table. What is `given` is not asked for, and what the station's service knows is offered."""
    known: ConfigTable = {}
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


def ask_name(offered: str) -> str:
    def read(text: str) -> str:
        if not 1 <= len(text) <= 100 or not text.isprintable():
            raise ValueError("Type a name of up to 100 letters.")
        return text

    return ask("A name for it, shown on screens and in messages", read, offered)


def position_of(device: Device) -> ConfigTable:
    """The result is empty if the service has no position, which some report as 0, 0."""
    if device.latitude is None or device.longitude is None or not (device.latitude or device.longitude):
        return {}
    return {"latitude": device.latitude, "longitude": device.longitude, "elevation": device.elevation}


def describe(site: ConfigTable) -> str:
    north, east = site["latitude"], site["longitude"]
    return f"{abs(north):.4f}° {'N' if north >= 0 else 'S'}, {abs(east):.4f}° {'E' if east >= 0 else 'W'}"


def _offer(device: Device | None) -> ConfigTable:
    if (
        device
        and (position := position_of(device))
        and confirm(f"Its service has it at {describe(position)}. Right?", True)
    ):
        return position | {"timezone": device.timezone}
    return {}


def _find(base_url: str) -> ConfigTable:
    say("Coordinates from a map, such as 46.603, 15.881, are best. A town or a postcode will do.")
    while not (found := ask("Place", lambda text: _look_up(text, base_url))):
        pass
    say(f"  {describe(found)}")
    return found


def _look_up(text: str, base_url: str) -> ConfigTable:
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
    return {key: getattr(places[index], key) for key in ("name", "latitude", "longitude", "timezone")}


def _zone_of_computer() -> str | None:
    """UTC is never offered, since on a server it says nothing about the garden."""
    zone = str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    return zone if "/" in zone and not zone.startswith("Etc/") else None
