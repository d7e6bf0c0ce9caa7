"""The questions about what counts as frost, and where warnings go. A test message proves that they arrive."""

import re
import secrets
from urllib.parse import urlsplit

from pydantic import SecretStr

from microcast.config import Settings
from microcast.config.alerts import AlertsSettings
from microcast.core.units import to_metric
from microcast.operations.delivery import send_test_message
from microcast.operations.setup.prompts import ConfigTable, ask, choose, confirm, say
from microcast.presentation.formatting import Clock, Units

_TEMPERATURE = re.compile(r"([-+]?\d+(?:\.\d+)?) ?°?([CF]?)", re.IGNORECASE)


def ask_alerts(settings: Settings) -> ConfigTable:
    """The keys of `[alerts]` that the owner has settled. The present `settings` are offered."""
    units, alerts = Units.of(settings), settings.alerts
    label = units.unit("temperature").label

    def ask_temperatures(question: str, key: str, offered: tuple[float, ...]) -> list[float]:
        default = ", ".join(units.threshold(each).split()[0] for each in offered)
        return ask(f"{question}, in {label}", lambda text: read_thresholds(text, label, key), default)

    say("\nTender plants suffer a few degrees above freezing, and blossom a few below. You can name several limits.")
    table: ConfigTable = {
        "frost_below_celsius": ask_temperatures("Frost is below", "frost_below_celsius", alerts.frost_thresholds)
    }
    say()
    if alerts.urls and confirm("Keep sending warnings where they go now?", True):
        return table
    table["urls"] = _ask_urls(settings.site.name)
    if table["urls"]:
        [table["heat_above_celsius"]] = ask_temperatures(
            "Heat is above", "heat_above_celsius", (alerts.heat_above_celsius,)
        )
        hour = Clock.of(settings).hour(alerts.daily_hour)
        table["daily_message"] = confirm(f"Also send tonight's low every day at {hour}?", alerts.daily_message)
    return table


def read_thresholds(text: str, unit: str, key: str) -> list[float]:
    """Temperatures for a key of `[alerts]`, in °C. Each is typed in `unit`, unless it names its own."""
    text = text.replace("−", "-").replace("º", "°").strip("[] ")
    if unclear := re.search(r"(-?[\d.]+),(\d+)", text):
        one, two = unclear.groups()
        raise ValueError(f"Write {one}.{two} for one temperature, or {one}, {two} with a space for two.")
    if (
        not (found := _TEMPERATURE.findall(text))
        or set(_TEMPERATURE.sub("", text)) - set(",; ")
        or re.search(r"\d-", text)
    ):
        raise ValueError(f"Type a number of {unit}.")
    celsius = [round(to_metric("temperature", own or unit, float(number)), 2) for number, own in found]
    try:
        AlertsSettings.model_validate({key: celsius if len(celsius) > 1 else celsius[0]})
    except ValueError:
        kind = "up to five temperatures at which plants freeze" if "frost" in key else "one temperature of a hot day"
        raise ValueError(f"Type {kind}, in {unit}.") from None
    return celsius


def _ask_urls(site_name: str) -> list[str]:
    """The result is empty if the owner wants no messages."""
    while url := _ask_url():
        step = 0
        while step == 0:
            if _test_arrives(url, site_name):
                return [url]
            step = choose("What now", ["Send it again", "Choose another way", "Keep this, and test it later"])
        if step == 2:
            say("`microcast daemon test-alert` sends another test.")
            return [url]
    return []


def _ask_url() -> str | None:
    say("Where should warnings of frost, of heat and of a silent station go?")
    ways = ["To my phone, through the free ntfy app", "To Telegram, e-mail, Pushover or another service", "Nowhere"]
    match choose("Warnings", ways):
        case 0:
            server, topic = ask("ntfy server", _read_server, "https://ntfy.sh"), f"microcast-{secrets.token_hex(6)}"
            say(f"Install ntfy on your phone, and subscribe there to this topic:\n\n  {topic}\n")
            say("Keep it to yourself: whoever knows it can read your warnings.")
            ask("Then press Enter for a test message", str, "")
            return f"{server.replace('http', 'ntfy', 1)}/{topic}"
        case 1:
            say("Each service has its own form of address, listed at https://github.com/caronc/apprise/wiki")
            say("Telegram's, for one, is tgram://BOT_TOKEN/CHAT_ID")
            return ask("Address", _read_url, secret=True)
    return None


def _read_server(text: str) -> str:
    address = urlsplit(text if "://" in text else f"https://{text}")
    if address.scheme not in ("http", "https") or not address.hostname or address.path.strip("/") or " " in text:
        raise ValueError("Type the server's address alone, such as https://ntfy.sh")
    return f"{address.scheme}://{address.netloc}"


def _read_url(text: str) -> str:
    if not re.fullmatch(r"\w+://\S*", url := text.strip("\"' ")):
        raise ValueError("An address starts with the service's name and ://, and has no spaces.")
    return url


def _test_arrives(url: str, site_name: str) -> bool:
    say("Sending a test message…")
    [receipt] = send_test_message([SecretStr(url)], site_name)
    if receipt.failure and not receipt.unanswered:
        say(f"It was not sent: {receipt.failure}.")
        return False
    return confirm("Has it arrived?", True)
