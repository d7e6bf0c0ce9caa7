"""HTTP requests whose failures name the service and the remedy, and never the URL, which may hold a key."""

import logging
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from io import BytesIO
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from microcast.core.errors import MalformedReplyError, ServiceError, ThrottledError, UnauthorisedError
from microcast.core.rate_limits import Pause

TIMEOUT_SECONDS = (10, 40)
"""How long to wait for a connection, and for each further part of the reply."""
DEADLINE_SECONDS = 150.0
"""The limit for a whole request with its retries, however slowly the server sends."""
LARGEST_REPLY_BYTES = 64_000_000
"""The limit after unpacking. The largest documented reply, LI-COR's 100,000 values, has about 20 MB."""

NOT_AS_DOCUMENTED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)
"""What reading a reply of another form can raise."""

Parameters = Mapping[str, str | int | float] | str | None

# The scheduler honours Retry-After, because sleeping here would hold up a job.
RETRY = Retry(
    total=2, backoff_factor=0.25, status_forcelist=(502, 504), raise_on_status=False, respect_retry_after_header=False
)

# urllib3 logs each retried URL in full.
logging.getLogger("urllib3").setLevel(logging.CRITICAL)


class Client:
    """Requests to one service. `key_remedy` tells the owner what to do when it rejects the key.

    With a `pause_file`, a Retry-After is kept there, and no request is sent until it is over, even after a restart.
    """

    def __init__(
        self,
        service: str,
        base_url: str,
        *,
        key_remedy: str = "Check the key in the config.",
        pause_file: Path | None = None,
    ) -> None:
        self.service = service
        self.pause = Pause(service, pause_file)
        self._base_url = base_url.rstrip("/")
        self._key_remedy = key_remedy
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "microcast"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=RETRY))

    def request(
        self,
        path: str,
        params: Parameters = None,
        *,
        headers: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
    ) -> requests.Response:
        """GET, or POST if there is a form. Gives the reply whatever its status: see `check`."""
        self.pause.require_over()
        outcome: Future[requests.Response] = Future()
        arriving: list[Any] = []

        def download(reply: requests.Response, **_: object) -> None:
            arriving.append(reply.raw)
            with reply.raw as stream:
                body = stream.read(LARGEST_REPLY_BYTES + 1, decode_content=True)
            if len(body) > LARGEST_REPLY_BYTES:
                raise self.malformed(f"it is larger than {LARGEST_REPLY_BYTES // 1_000_000} MB")
            reply.raw = BytesIO(body)

        def send() -> None:
            try:
                outcome.set_result(
                    self._session.request(
                        "GET" if form is None else "POST",
                        self._base_url + path,
                        params=params,
                        headers=headers,
                        data=form,
                        timeout=TIMEOUT_SECONDS,
                        allow_redirects=not (headers or form),  # They hold keys, which would follow to any host.
                        hooks={"response": download},
                    )
                )
            except BaseException as error:
                outcome.set_exception(error)

        # Socket time-outs start afresh with every byte, so only another thread can watch the total.
        threading.Thread(target=send, name="request", daemon=True).start()
        try:
            reply = outcome.result(DEADLINE_SECONDS)
        except TimeoutError:
            for stream in arriving:
                with suppress(ValueError, RuntimeError, OSError):
                    stream.shutdown()
            raise ServiceError(f"{self.service} took too long to answer.", "Try again later.") from None
        except (requests.RequestException, HTTPError) as error:
            cause = f"{self.service} could not be reached ({type(error).__name__})."
            raise ServiceError(cause, "Check the network connection, and base_url if the config sets one.") from None
        if reply.status_code in (429, 503) and (seconds := retry_after(reply)):
            self.pause.begin(seconds, throttled=reply.status_code == 429)
        return reply

    def check(self, reply: requests.Response) -> requests.Response:
        """Raise the error that fits a failing status."""
        answered = f"{self.service} answered with status {reply.status_code}"
        if reply.status_code in (401, 403):
            raise UnauthorisedError(f"{answered}: it rejected the key.", self._key_remedy)
        if reply.status_code == 429:
            raise ThrottledError(f"{answered}: too many requests.", "Try again later.", retry_after=retry_after(reply))
        if reply.status_code >= 300:
            remedy = "Try again later." if reply.status_code >= 500 else "Check its settings in the config."
            raise ServiceError(f"{answered}.", remedy, retry_after=retry_after(reply))
        return reply

    def json(self, reply: requests.Response) -> Any:
        try:
            return reply.json()
        except (ValueError, RecursionError):
            raise self.malformed("it is not JSON") from None

    def malformed(self, why: str) -> MalformedReplyError:
        return _malformed(self.service, why)


def _malformed(service: str, why: str) -> MalformedReplyError:
    return MalformedReplyError(f"The reply from {service} cannot be read: {why}.", "Try again later.")


@contextmanager
def expecting_documented_reply(service: str) -> Iterator[None]:
    """Report a parsing error as a malformed reply. The error is not quoted, since a reply may echo the key."""
    try:
        yield
    except NOT_AS_DOCUMENTED:
        raise _malformed(service, "it does not have the documented form") from None


def retry_after(reply: requests.Response) -> float | None:
    with suppress(InvalidHeader):
        return RETRY.parse_retry_after(reply.headers.get("Retry-After", ""))
    return None


def server_time(reply: requests.Response) -> datetime | None:
    """The server's clock as it answered. A reply from a cache bears the time when it was made, and its age."""
    with suppress(ValueError, OverflowError):
        made = parsedate_to_datetime(reply.headers.get("Date", "")).replace(tzinfo=UTC)
        return made + timedelta(seconds=int(reply.headers.get("Age", 0)))
    return None
