"""The questions about Home Assistant and the page for a phone."""

import re
import socket

from microcast.config.sections import ApiSettings, MqttSettings
from microcast.core.errors import MicrocastError
from microcast.operations.broker import check_login
from microcast.operations.setup.prompts import ConfigTable, ask, choose, confirm, say

_EVERY_ADDRESS = "0.0.0.0"
_TLS_PORT = 8883


def ask_mqtt(present: MqttSettings) -> ConfigTable:
    """The keys of `[mqtt]` that change. The login is tried at once."""
    say()
    if present.host and confirm(f"Keep publishing to Home Assistant through {present.host}?", True):
        return {}
    off: ConfigTable = {"host": ""} if present.host else {}
    if not confirm("Show the forecast in Home Assistant? It needs an MQTT broker.", False):
        return off
    table = _ask_broker()
    while True:
        try:
            check_login(MqttSettings(**table))
        except MicrocastError as error:
            say(error.cause)
        else:
            say("Connected. A device called microcast appears there once the daemon runs.")
            return table
        match choose(
            "What now", ["Enter the details again", "Try once more", "Keep them, and check later", "Leave it out"]
        ):
            case 0:
                table = _ask_broker()
            case 2:
                return table
            case 3:
                return off


def _ask_broker() -> ConfigTable:
    table = ask("The broker's address", read_broker, "homeassistant.local")
    username = ask("User name, if it asks for one", str, "")
    return table | {"username": username, "password": ask("Password", str, "", secret=True) if username else ""}


def read_broker(text: str) -> ConfigTable:
    """`host`, `host:port`, or either after `mqtt://` or `mqtts://`."""
    found = re.fullmatch(r"(?:mqtt(s?)://)?([\w.-]+)(?::(\d{1,5}))?/?", text, re.IGNORECASE)
    if not found or not 1 <= int(found[3] or 1) <= 65535:
        raise ValueError("Type a name or an address, such as homeassistant.local or 192.168.1.20:1883.")
    port = int(found[3] or (_TLS_PORT if found[1] else 1883))
    return {"host": found[2], "port": port, "tls": bool(found[1]) or port == _TLS_PORT}


def ask_page(present: ApiSettings) -> ConfigTable:
    """The keys of `[api]` that change. It is opened to the network only by the owner's own choice."""
    say("\nA web page can show tonight and the next 48 hours. Who may open it?")
    is_open = present.enabled and present.host not in ("127.0.0.1", "localhost", "::1")
    options = ["Only this computer", "Anyone on my network, such as my phone, with no password", "Nobody"]
    match choose("Page", options, 2 if is_open else 1):
        case 0:
            return {"enabled": True, "host": "127.0.0.1"}
        case 1:
            return {"enabled": True, "host": present.host if is_open else _EVERY_ADDRESS}
    return {"enabled": False}


def page_address(api: ApiSettings) -> str:
    host = f"{socket.gethostname().partition('.')[0]}.local" if api.host in (_EVERY_ADDRESS, "::") else api.host
    return f"http://{f'[{host}]' if ':' in host else host}:{api.port}/today"
