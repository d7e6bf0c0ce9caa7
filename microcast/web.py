"""HTTP requests whose failures name the service and the remedy, and never the URL, which may hold a key."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from microcast.errors import MalformedReplyError, ServiceError, ThrottledError, UnauthorisedError

TIMEOUT_SECONDS = (10, 40)
"""To connect, and to wait for more of the reply."""

# A long Retry-After is the scheduler's to honour: sleeping here would hold up a job.
RETRY = Retry(
    total=2, backoff_factor=0.25, status_forcelist=(502, 504), raise_on_status=False, respect_retry_after_header=False
)

# urllib3 logs each retried URL in full.
logging.getLogger("urllib3").setLevel(logging.CRITICAL)


class Client:
    """Requests to one service. `key_remedy` tells the owner what to do when it rejects the key."""

    def __init__(self, service: str, base_url: str, *, key_remedy: str = "Check the key in the config.") -> None:
        self.service = service
        self._base_url = base_url.rstrip("/")
        self._key_remedy = key_remedy
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "microcast"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=RETRY))

    def request(
        self,
        path: str,
        params: Mapping[str, str | int | float] | str | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
    ) -> requests.Response:
        """GET, or POST if there is a form. Gives the reply whatever its status: see `check`."""
        method = "GET" if form is None else "POST"
        try:
            return self._session.request(
                method, self._base_url + path, params=params, headers=headers, data=form, timeout=TIMEOUT_SECONDS
            )
        except requests.RequestException as error:
            cause = f"{self.service} could not be reached ({type(error).__name__})."
            raise ServiceError(cause, "Check the network connection, and base_url if the config sets one.") from None

    def check(self, reply: requests.Response) -> requests.Response:
        """Raise the error that fits a failing status."""
        answered = f"{self.service} answered with status {reply.status_code}"
        if reply.status_code in (401, 403):
            raise UnauthorisedError(f"{answered}: it rejected the key.", self._key_remedy)
        if reply.status_code == 429:
            raise ThrottledError(f"{answered}: too many requests.", "Try again later.", retry_after=retry_after(reply))
        if not reply.ok:
            remedy = "Try again later." if reply.status_code >= 500 else "Check its settings in the config."
            raise ServiceError(f"{answered}.", remedy, retry_after=retry_after(reply))
        return reply

    def json(self, reply: requests.Response) -> Any:
        try:
            return reply.json()
        except ValueError:
            raise self.malformed("it is not JSON") from None

    def malformed(self, why: str) -> MalformedReplyError:
        return MalformedReplyError(f"The reply from {self.service} cannot be read: {why}.", "Try again later.")


def retry_after(reply: requests.Response) -> float | None:
    with suppress(InvalidHeader):
        return RETRY.parse_retry_after(reply.headers.get("Retry-After", ""))
    return None
