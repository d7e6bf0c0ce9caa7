"""Sending a message through Apprise, which is imported only then: its plugins are heavy."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import SecretStr

from microcast.core.errors import MicrocastError

CONNECT_SECONDS = 15.0
ANSWER_SECONDS = 40.0
"""Apprise allows 4 s for each, and then reports as failed a message that a slow service has delivered."""


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    tone: Literal["info", "success", "warning"] = "info"
    attachment: str = ""
    """A file's path. Services that take no files get the text alone."""


class Receipt(NamedTuple):
    number: int
    """The URL's position in the config, from 1. The URL itself is secret, so it is never shown."""
    service: str
    failure: str
    """Empty if the service confirmed the message."""
    unanswered: bool = False
    """The service took the whole message and gave no answer, so it may well have delivered it."""

    @property
    def target(self) -> str:
        return f"alert URL {self.number} ({self.service})" if self.service else f"alert URL {self.number}"


def send_test_message(urls: Sequence[SecretStr], site_name: str) -> list[Receipt]:
    """One receipt for each URL. Nothing is raised: `raise_failures` turns the receipts into an error."""
    return send(Message(f"Test from microcast at {site_name}", "Alerts will arrive here."), dict(enumerate(urls, 1)))


def send(message: Message, urls: Mapping[int, SecretStr]) -> list[Receipt]:
    # Only Apprise's detailed log says why sending failed.
    log = logging.getLogger("apprise")
    log.addFilter(_keep_only_the_cause)
    log.setLevel(logging.DEBUG)
    log.propagate = False
    # Send in parallel, so that a service that hangs does not hold up the others.
    with ThreadPoolExecutor(max(len(urls), 1)) as pool:
        return list(pool.map(partial(_send_to_one, message), urls, urls.values()))


def raise_failures(receipts: Iterable[Receipt]) -> None:
    if failures := dict.fromkeys(f"{each.target}: {each.failure}" for each in receipts if each.failure):
        raise MicrocastError(
            f"A message did not reach {'; '.join(failures)}.",
            "Check [alerts] urls in the config, and the network; `microcast daemon test-alert` tries again.",
        )


def _keep_only_the_cause(record: logging.LogRecord) -> bool:
    """Apprise logs whole URLs, keys and all, so its records are cut down before any handler sees them."""
    causes = re.findall(r"read timeout=[\d.]+|error=\d{3}\b", record.getMessage())
    record.msg, record.args, record.exc_info = " ".join(causes), None, None
    return bool(causes)


def _send_to_one(message: Message, number: int, url: SecretStr) -> Receipt:
    import apprise

    service: Any = apprise.Apprise.instantiate(url.get_secret_value())
    if service is None:
        return Receipt(number, "", "Apprise cannot read that URL")
    service.socket_connect_timeout, service.socket_read_timeout = CONNECT_SECONDS, ANSWER_SECONDS
    sender, name = apprise.Apprise(), str(service.service_name)
    sender.add(service)
    result = sender.notify(
        title=message.title,
        body=message.body,
        notify_type=message.tone,
        body_format=apprise.NotifyFormat.TEXT,
        attach=message.attachment if service.attachment_support and Path(message.attachment).is_file() else None,
        log_level=logging.DEBUG,
    )
    if result:
        return Receipt(number, name, "")
    log = " ".join(str(entry) for entry in result.logs())
    if f"read timeout={ANSWER_SECONDS}" in log:
        return Receipt(number, name, "it gave no answer, though the message may have arrived", unanswered=True)
    status = re.search(r"error=(\d{3})\b", log)
    failure = f"it answered with status {status[1]}" if status else "it could not be reached, or refused the message"
    return Receipt(number, name, failure)
