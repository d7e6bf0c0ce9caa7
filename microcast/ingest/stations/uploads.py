"""What consoles send to a custom server, and what can be wrong with it."""

import hashlib
import hmac
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl

from microcast.core.http_requests import EncryptedRequestError, UnreadableRequestError
from microcast.core.series import Values
from microcast.core.thermometers import Sensor
from microcast.ingest.stations.dialects import dialect_of, without_lost_sensors
from microcast.ingest.stations.temperatures import temperature_fault

ACKNOWLEDGEMENT = b"success\n"
"""A Wunderground console looks for this very word."""
PROTOCOLS = "Ecowitt, Ambient, Wunderground or WSLink"

_PAIR = re.compile(r"\b\w+=[^&]*")


class UploadFault(NamedTuple):
    """Something that was wrong with an upload. It never quotes the upload, since that holds the key."""

    kind: str
    cause: str
    remedy: str
    is_loss: bool = True
    """Whether it cost a temperature."""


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
    return any(hmac.compare_digest(value.encode(), key.encode()) for value in _sent_keys(fields) for key in accepted)


def _sent_keys(fields: Mapping[str, str]) -> list[str]:
    # The first name of an Ambient upload may be glued to the path.
    return [value for name, value in fields.items() if name.endswith(("PASSKEY", "PASSWORD", "MAC", "wspw"))]


def read_upload(fields: Mapping[str, str], thermometer: str) -> Values:
    return dialect_of(fields).read(without_lost_sensors(fields), thermometer)


def sensors_in(fields: Mapping[str, str]) -> list[Sensor]:
    return dialect_of(fields).sensors(without_lost_sensors(fields))


def content_fault(fields: Mapping[str, str], thermometer: str) -> UploadFault | None:
    """Why an upload with the right key gives no usable temperature."""
    if not dialect_of(fields).names & fields.keys():
        cause = "An upload had the passkey, but none of the readings that microcast knows."
        return UploadFault("unknown", cause, f"Check the console's sensors, and that its protocol is {PROTOCOLS}.")
    celsius = read_upload(fields, thermometer).get("temperature")
    if fault := temperature_fault("The console's upload", thermometer, celsius, lambda: sensors_in(fields)):
        return UploadFault("temperature", fault.cause, fault.remedy)
    return None


def key_fault(fields: Mapping[str, str], sender: str) -> UploadFault:
    if _sent_keys(fields):
        cause = f"An upload from {sender} was refused, since its key is not the passkey."
        return UploadFault(
            "wrong key", cause, "Set [station] passkey to the console's MAC address or its upload password."
        )
    cause = f"An upload from {sender} was refused, since it had no key."
    return UploadFault("no key", cause, f"Set the console's protocol to {PROTOCOLS}, with the passkey as its password.")


def unreadable_fault(error: UnreadableRequestError, sender: str) -> UploadFault:
    remedy = f"If that is the console, check its connection, and that its protocol is {PROTOCOLS}."
    if isinstance(error, EncryptedRequestError):
        remedy = "Begin the server's address in the console with http://, or put a proxy for HTTPS in between."
    return UploadFault(error.reason, f"An upload from {sender} was refused, since {error.reason}.", remedy)
