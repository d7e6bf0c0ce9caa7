"""What consoles send to a custom server: the Ecowitt, Ambient and Wunderground protocols, which share their fields."""

import hashlib
import hmac
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import parse_qsl

from microcast.core.errors import MicrocastError
from microcast.core.readings.quality import CLOCK_TOLERANCE
from microcast.core.series import Values
from microcast.core.times import iso
from microcast.ingest.stations.fields import CONSOLE_FIELDS, number, read_fields

_PAIR = re.compile(r"\b\w+=[^&]*")


class BadUploadError(MicrocastError):
    """An upload that has the right key, and cannot be stored."""


def upload_fields(target: str, body: bytes) -> dict[str, str]:
    """Ambient consoles append their fields to whatever path was set, with or without a `?`."""
    return dict(parse_qsl("&".join([*_PAIR.findall(target), body.decode("latin-1").strip()])))


def has_key(fields: Mapping[str, str], passkey: str) -> bool:
    """The console's MAC address will do for its PASSKEY, which is either that or its MD5, and is shown nowhere."""
    accepted = {passkey}
    if re.fullmatch(r"[0-9A-F]{12}|[0-9A-F]{32}", digits := re.sub("[:-]", "", passkey.upper())):
        mac = ":".join(re.findall("..", digits))
        digest = hashlib.md5(mac.encode(), usedforsecurity=False).hexdigest()
        spellings = (digits, mac, digest) if len(digits) == 12 else (digits,)
        accepted |= {spell(key) for key in spellings for spell in (str.upper, str.lower)}
    # The first name of an Ambient upload may be glued to the path.
    sent = [value for name, value in fields.items() if name.endswith(("PASSKEY", "PASSWORD", "MAC"))]
    return any(hmac.compare_digest(value.encode(), key.encode()) for value in sent for key in accepted)


def read_upload(fields: Mapping[str, str], now: datetime) -> tuple[datetime, Values]:
    numbers = {}
    for name, text in fields.items():
        with suppress(ValueError):  # One garbled field should not cost the others.
            numbers[name] = number(text)
    values = read_fields(numbers, CONSOLE_FIELDS)
    if all(value is None for value in values.values()):
        raise BadUploadError("The console's upload holds no outdoor reading.", "Check its sensors and their batteries.")
    return _time(fields.get("dateutc", "now"), now), values


def clock_fault(time: datetime, now: datetime) -> BadUploadError | None:
    """Consoles send each reading once and at once, so a time that is not the present means a wrong clock."""
    if abs(time - now) <= CLOCK_TOLERANCE.item():
        return None
    return BadUploadError(
        f"The console dated an upload {iso(time)}, when this computer's clock said {iso(now)}.",
        "If the second is the right time in UTC, correct the console's clock and time zone; if not, this computer's.",
    )


def _time(text: str, now: datetime) -> datetime:
    if text.lower() == "now":
        return now
    try:
        return datetime.strptime(text.replace("+", " "), "%Y-%m-%d %H:%M:%S").replace(tzinfo=UTC)
    except ValueError:
        raise BadUploadError("The date of the console's upload cannot be read.", "Check its clock.") from None
