"""Open-Meteo's hosts, and the errors that its refusals become."""

import json
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

import requests

from microcast.core.clock import compare_clocks
from microcast.core.errors import ServiceError, ThrottledError, UnauthorisedError
from microcast.core.home import Home
from microcast.core.http import Client, retry_after, server_time
from microcast.core.rate_limits import Limit
from microcast.core.secrets import without_secrets
from microcast.core.times import utc_now

Host = Literal["api", "single-runs-api", "historical-forecast-api", "previous-runs-api", "archive-api", "geocoding-api"]
Query = Mapping[str, str | int | float]

SERVICE = "Open-Meteo"

# The free limits, named as in the service's refusals. Bulk downloads get 80 % of each, which leaves room for the
# hourly poll and for others behind the same router, and keeps a month under 300,000.
LIMITS = {
    name: Limit(0.8 * weight, seconds, resets=True)
    for name, weight, seconds in (("Daily", 10_000, 86400), ("Hourly", 5000, 3600), ("Minutely", 600, 60))
}

_KEY_REMEDY = "Check [forecast] api_key. Past runs and archives need the Professional plan; home use needs no key."
_BARE_NAN = re.compile(r"(?<=[:\[,])\s*-?nan(?=\s*[,\]}])")


class NotCoveredError(ServiceError):
    """The place lies outside the model's grid."""

    def __init__(self, model: str = "The weather model") -> None:
        super().__init__(
            f"{model} does not cover this place.", "Check [site] latitude and longitude, or change [forecast] model."
        )


class RunUnavailableError(ServiceError):
    """The archive lacks the run, so far or for good."""

    def __init__(self) -> None:
        super().__init__("Open-Meteo does not have that run.", "Try again later.")


class OpenMeteo:
    """With a `home`, it remembers the pauses that it is asked for, and checks that our clock is not ahead."""

    def __init__(self, base_url: str = "", api_key: str = "", home: Home | None = None) -> None:
        self.time: datetime | None = None
        """The service's clock at its latest reply."""
        self._home = home
        self._base_url = base_url
        self._api_key = api_key
        self._clients: dict[Host, Client] = {}

    def url(self, host: Host) -> str:
        return self._base_url or f"https://{'customer-' if self._api_key else ''}{host}.open-meteo.com"

    def get(
        self, host: Host, path: str, parameters: Query | None = None, now: datetime | None = None
    ) -> dict[str, Any]:
        if host not in self._clients:
            # The limits of the free hosts do not bind an owner who then turns to a paid plan or a server of their own.
            name = f"open-meteo-{host}-{zlib.crc32(self.url(host).encode()):08x}.pause"
            pause_file = self._home.state / name if self._home else None
            self._clients[host] = Client(SERVICE, self.url(host), key_remedy=_KEY_REMEDY, pause_file=pause_file)
        client, now = self._clients[host], now or utc_now()
        reply = client.request(path, parameters, headers={"X-Api-Key": self._api_key} if self._api_key else None)
        text = reply.content.decode(errors="replace")
        body = None
        with suppress(ValueError, RecursionError):
            body = json.loads(_BARE_NAN.sub("null", text))
        if isinstance(body, dict) and body.get("error"):
            self._raise_refusal(client, reply, str(body.get("reason")), now)
        client.check(reply)
        if isinstance(body, dict):
            self.time = server_time(reply)
            if self._home and self.time:
                compare_clocks(self._home, now, self.time)
            return body
        # Once the status line has gone out, the server can only report a failure in the body.
        if "modelRunUnavailable" in text:
            raise RunUnavailableError
        raise client.malformed("it broke off" if "error while streaming" in text else "it is not a JSON object")

    def _raise_refusal(self, client: Client, reply: requests.Response, reason: str, now: datetime) -> None:
        reason = without_secrets(reason, [self._api_key])
        said = f"Open-Meteo answered with status {reply.status_code}: {' '.join(reason.split())[:200].rstrip('.')}."
        if reason.startswith("No data is available for this location"):
            raise NotCoveredError
        if reason.startswith("The requested model run is not available"):
            raise RunUnavailableError
        if reply.status_code == 429:
            period = next((name for name in LIMITS if reason.startswith(name)), "Minutely")
            pause = retry_after(reply) or LIMITS[period].seconds_to_reset(now.timestamp())
            client.pause.begin(pause, throttled=True)
            raise ThrottledError(said, "Try again later.", retry_after=pause)
        if reply.status_code in (401, 403) or "api key" in reason.lower():
            raise UnauthorisedError(said, _KEY_REMEDY)
        remedy = "Check [site] and [forecast] in the config." if reply.status_code == 400 else "Try again later."
        raise ServiceError(said, remedy, retry_after=retry_after(reply))
