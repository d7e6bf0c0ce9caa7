"""The sources that `[station] source` may name. The config imports this table, so it imports none of them."""

from collections.abc import Mapping
from typing import NamedTuple


class Source(NamedTuple):
    label: str
    station: str = ""
    """`module.Class` in this package. Empty where there is nothing to poll."""
    needs: Mapping[str, str] = {}
    """The config keys that it cannot do without, each with the name that the service gives it."""
    where: str = ""
    """Where the owner finds them."""


SOURCES = {
    "ecowitt": Source(
        "Ecowitt",
        "ecowitt.Ecowitt",
        {"application_key": "Application Key", "api_key": "API Key"},
        "Create both keys at ecowitt.net, in your user profile.",
    ),
    "licor": Source(
        "LI-COR Cloud",
        "licor.Licor",
        {"api_key": "API token", "device": "Logger serial number"},
        "Create a token at licor.cloud, under Data > API.",
    ),
    "push": Source(
        "Uploads straight from the console",
        needs={"passkey": "MAC address or PASSKEY of the console", "listen": "Address to listen on"},
        where="For Ecowitt and Ambient consoles, and any other that can send Wunderground uploads to a custom server.",
    ),
    "none": Source("No station: imported files only"),
}
