"""Sending through Apprise, in a child process: its plugins are heavy, and its logs may hold the URLs."""

import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import SecretStr

from microcast.core.errors import ServiceError

from ..subprocesses import run_in_subprocess

SERVICE_SECONDS = 30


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

    @property
    def target(self) -> str:
        return f"alert URL {self.number} ({self.service})" if self.service else f"alert URL {self.number}"


def deliver(message: Message, urls: Mapping[int, SecretStr]) -> list[Receipt]:
    return run_in_subprocess(_send_to_all, message, urls)


def raise_failures(receipts: Iterable[Receipt]) -> None:
    if failures := dict.fromkeys(f"{each.target}: {each.failure}" for each in receipts if each.failure):
        raise ServiceError(
            f"A message did not reach {'; '.join(failures)}.",
            "Check [alerts] urls in the config, and the network; `microcast daemon test-alert` tries again.",
        )


def _send_to_all(message: Message, urls: Mapping[int, SecretStr]) -> list[Receipt]:
    # Send in parallel, so that a service that hangs does not hold up the others.
    with ThreadPoolExecutor(len(urls)) as pool:
        return list(pool.map(partial(_send, message), urls, urls.values()))


def _send(message: Message, number: int, url: SecretStr) -> Receipt:
    import apprise

    service: Any = apprise.Apprise.instantiate(url.get_secret_value())
    if service is None:
        return Receipt(number, "", "Apprise cannot read that URL")
    sender = apprise.Apprise()
    sender.add(service)
    result = sender.notify(
        title=message.title,
        body=message.body,
        notify_type=message.tone,
        body_format=apprise.NotifyFormat.TEXT,
        attach=message.attachment if service.attachment_support and Path(message.attachment).is_file() else None,
        timeout=SERVICE_SECONDS,
    )
    if result:
        return Receipt(number, str(service.service_name), "")
    # Only the status is taken from the log, whose text may quote a token.
    status = re.search(r"error=(\d{3})\b", " ".join(str(entry) for entry in result.logs()))
    failure = f"it answered with status {status[1]}" if status else "it could not be reached, or refused the message"
    return Receipt(number, str(service.service_name), failure)
