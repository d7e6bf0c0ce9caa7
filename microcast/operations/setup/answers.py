"""Reading a position, a height and a time zone as people type them."""

import re
from difflib import get_close_matches
from zoneinfo import available_timezones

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
