"""A station that is read over HTTP."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, ClassVar

from requests import Response

from microcast.config import Settings
from microcast.core.errors import ServiceError, ThrottledError, UnauthorisedError
from microcast.core.home import Home
from microcast.core.http import Client, Parameters
from microcast.core.rate_limits import Limit, RateLimiter
from microcast.core.times import DAY, utc_now
from microcast.ingest.stations.station import Station


class Cloud(Station):
    url: ClassVar[str] = ""
    limits: ClassVar[tuple[Limit, ...]] = ()

    def __init__(self, settings: Settings, home: Home) -> None:
        super().__init__(settings, home)
        self.key = self.config.api_key.get_secret_value()
        self.key_remedy = f"Check the keys under [station], or run `microcast init`. {self.source.where}"
        url, pause_file = self.config.base_url or self.url, home.state / f"{self.config.source}.pause"
        self.client = Client(self.source.label, url, key_remedy=self.key_remedy, pause_file=pause_file)
        self.limiter = RateLimiter(self.source.label, home.state / f"{self.config.source}-requests.json", self.limits)

    def _windows(self, start: datetime, end: datetime) -> Iterator[tuple[datetime, datetime]]:
        for first, last in super()._windows(start, end):
            if first < utc_now() - DAY:
                self.limiter.keep_reserve()
            yield first, last

    def request(self, path: str, params: Parameters = None, headers: Mapping[str, str] | None = None) -> Response:
        self.limiter.take()
        return self.client.request(path, params, headers=headers)

    def get(self, path: str, params: Parameters = None, headers: Mapping[str, str] | None = None) -> Any:
        return self.client.json(self.client.check(self.request(path, params, headers)))

    def rejected(self, what: str = "the key") -> UnauthorisedError:
        return UnauthorisedError(f"{self.source.label} rejected {what}.", self.key_remedy)

    def throttled(self) -> ThrottledError:
        return ThrottledError(f"{self.source.label} has had too many requests.", "Try again later.")

    def failed(self, code: int) -> ServiceError:
        return ServiceError(f"{self.source.label} answered with error {code}.", "Try again later.")

    def no_such_device(self) -> ServiceError:
        return ServiceError(
            f"{self.source.label} has no device {self.device} for this account.",
            "Correct [station] device, or run `microcast init` to choose one.",
        )


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}
