"""What the owner has been told and what is still to be sent. Both are in one file, so they change together."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from hashlib import sha256

from pydantic import BaseModel, Field, SecretStr, ValidationError

from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.times import HOUR
from microcast.operations.delivery import Message, Receipt, raise_failures, send
from microcast.store.warnings import SentWarning

from ..subprocesses import run_in_subprocess
from .decision import Told

log = logging.getLogger(__name__)

UNANSWERED_SHOWN_FOR = 12 * HOUR
NEVER = datetime.max.replace(tzinfo=UTC)


class PendingMessage(BaseModel):
    message: Message
    expires: datetime
    topic: str = ""
    """A later message on the same topic takes this one's place."""
    reached: list[str] = []
    """Digests of the URLs that have it, so that one failing service does not repeat it on the others."""
    warnings: list[SentWarning] = []
    """What it warns of, until it has reached someone."""


class Episode(BaseModel):
    """One occurrence of a lasting trouble."""

    noticed_at: datetime
    announced: bool = False


class Outbox(BaseModel):
    pending: list[PendingMessage] = Field([], alias="letters")
    """The alias is the key in the stored file."""
    told: list[Told] = []
    unrecorded: list[SentWarning] = []
    """Warnings that have reached the owner, and are not in the database yet."""
    troubles: dict[str, Episode] = {}
    troubles_ended: dict[str, datetime] = {}
    start_failed: bool = False
    unanswered: dict[str, tuple[datetime, Receipt]] = {}
    """By digest, the URLs that did not confirm their last message."""
    daily_sent_on: date | None = None
    reported_until: datetime | None = None

    def post(self, message: Message, expires: datetime, topic: str = "", warnings: Sequence[SentWarning] = ()) -> None:
        self.pending = [entry for entry in self.pending if not (topic and entry.topic == topic)]
        self.pending.append(PendingMessage(message=message, expires=expires, topic=topic, warnings=[*warnings]))


_lock = threading.Lock()
_unsaved: dict[Home, Outbox] = {}
"""While the disk takes nothing, the outbox is kept here, so that messages still go out, and only once."""


@contextmanager
def editing(home: Home) -> Iterator[Outbox]:
    with _lock:
        before = _load(home)
        outbox = before.model_copy(deep=True)
        yield outbox
        if outbox != before or home in _unsaved:
            _save(home, outbox)


def send_waiting(home: Home, urls: Sequence[SecretStr], now: datetime) -> None:
    """Send the pending messages, oldest first. One that fails is kept for the next call until it expires."""
    numbered, failed = dict(enumerate(urls, 1)), dict[int, Receipt]()
    with editing(home) as outbox:
        for entry in [entry for entry in outbox.pending if entry.expires <= now]:
            _give_up(outbox, entry)
        for entry in list(outbox.pending):
            due = {number: url for number, url in numbered.items() if _digest(url) not in entry.reached}
            targets = {number: url for number, url in due.items() if number not in failed}
            receipts = deliver(entry.message, targets) if targets else []
            for receipt in receipts:
                if receipt.failure and not receipt.unanswered:
                    failed[receipt.number] = receipt
                else:
                    _note_arrival(outbox, entry, _digest(due.pop(receipt.number)), receipt, now)
            if not due:
                outbox.pending.remove(entry)
            if any(receipt.number not in failed for receipt in receipts):
                _save(home, outbox)
        in_use = set(map(_digest, urls))
        doubts = [
            receipt
            for digest, (since, receipt) in outbox.unanswered.items()
            if digest in in_use and abs(now - since) < UNANSWERED_SHOWN_FOR
        ]
    raise_failures([*failed.values(), *doubts])


def deliver(message: Message, urls: dict[int, SecretStr]) -> list[Receipt]:
    """In a child process, which keeps Apprise out of the daemon's memory."""
    return run_in_subprocess(send, message, urls)


def _note_arrival(outbox: Outbox, entry: PendingMessage, digest: str, receipt: Receipt, now: datetime) -> None:
    """A message that got no answer counts as arrived. Sending it again would bring a copy at every check."""
    log.info("Sent %r to %s.", entry.message.title, receipt.target)
    entry.reached.append(digest)
    outbox.unrecorded += [warning._replace(sent_at=now) for warning in entry.warnings]
    entry.warnings = []
    outbox.unanswered.pop(digest, None)
    if receipt.unanswered:
        outbox.unanswered[digest] = now, receipt


def _give_up(outbox: Outbox, entry: PendingMessage) -> None:
    """Leave a note in its place, which keeps the failure in `status` until the service works again."""
    log.warning("Gave up on sending %r: it is out of date.", entry.message.title)
    outbox.pending.remove(entry)
    # The next night must not pass for part of a spell that nobody has heard of.
    unheard = {(warning.kind, warning.date) for warning in entry.warnings}
    outbox.told = [told for told in outbox.told if (told.kind, told.date) not in unheard]
    body = f'Sending failed for a while. The last message that came too late to send was "{entry.message.title}".'
    outbox.post(Message("Messages from microcast arrive again", body), NEVER, "missed")
    outbox.pending[-1].reached = entry.reached


def _digest(url: SecretStr) -> str:
    return sha256(url.get_secret_value().encode()).hexdigest()[:16]


def _load(home: Home) -> Outbox:
    if home in _unsaved:
        return _unsaved[home]
    try:
        return Outbox.model_validate_json((home.state / "alerts.json").read_bytes())
    except (OSError, ValidationError):
        # A repeated warning does less harm than no more warnings.
        return Outbox()


def _save(home: Home, outbox: Outbox) -> None:
    try:
        write_atomically(home.state / "alerts.json", outbox.model_dump_json(by_alias=True).encode())
        _unsaved.pop(home, None)
    except OSError:
        _unsaved[home] = outbox
