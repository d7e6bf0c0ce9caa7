"""What the owner has been told and what is still to be sent. Both are in one file, so they change together."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from hashlib import sha256

from pydantic import BaseModel, Field, SecretStr, ValidationError

from microcast.config import Settings
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.operations.delivery import Message, Receipt, raise_failures, send

from ..subprocesses import run_in_subprocess

log = logging.getLogger(__name__)
_outbox_lock = threading.Lock()


class PendingMessage(BaseModel):
    message: Message
    expires: datetime
    reached: list[str] = []
    """Digests of the URLs that have it, so that one failing service does not repeat it on the others."""


class Outbox(BaseModel):
    pending: list[PendingMessage] = Field([], alias="letters")
    """The alias is the key in the stored file."""
    announced_until: dict[str, datetime] = {}
    """For frost and heat: the last hour of the spell that the owner has been warned of."""
    silence_noticed: datetime | None = None
    silence_announced: bool = False
    reported_until: datetime | None = None

    def post(self, message: Message, expires: datetime) -> None:
        self.pending.append(PendingMessage(message=message, expires=expires))


@contextmanager
def editing(home: Home) -> Iterator[Outbox]:
    with _outbox_lock:
        outbox = _load(home)
        before = outbox.model_copy(deep=True)
        yield outbox
        if outbox != before:
            _save(home, outbox)


def send_waiting(home: Home, settings: Settings, now: datetime) -> None:
    """Send the pending messages, oldest first. One that fails is kept for the next call until it expires."""
    urls = dict(enumerate(settings.alerts.urls, 1))
    failed: dict[int, Receipt] = {}
    with _outbox_lock:
        outbox = _load(home)
        for entry in list(outbox.pending):
            due = {number: url for number, url in urls.items() if _digest(url) not in entry.reached}
            if entry.expires <= now:
                log.warning("Gave up on sending %r: it is out of date.", entry.message.title)
            elif targets := {number: url for number, url in due.items() if number not in failed}:
                # If the disk is full this fails now, and not after sending, which would repeat the message.
                _save(home, outbox)
                for receipt in deliver(entry.message, targets):
                    if receipt.failure:
                        failed[receipt.number] = receipt
                    else:
                        entry.reached.append(_digest(due.pop(receipt.number)))
                        log.info("Sent %r to %s.", entry.message.title, receipt.target)
            if entry.expires <= now or not due:
                outbox.pending.remove(entry)
            _save(home, outbox)
    raise_failures(failed.values())


def deliver(message: Message, urls: dict[int, SecretStr]) -> list[Receipt]:
    """In a child process, which keeps Apprise out of the daemon's memory."""
    return run_in_subprocess(send, message, urls)


def _digest(url: SecretStr) -> str:
    return sha256(url.get_secret_value().encode()).hexdigest()[:16]


def _load(home: Home) -> Outbox:
    try:
        return Outbox.model_validate_json((home.state / "alerts.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        # A repeated warning does less harm than no more warnings.
        return Outbox()


def _save(home: Home, outbox: Outbox) -> None:
    write_atomically(home.state / "alerts.json", outbox.model_dump_json(by_alias=True).encode())
