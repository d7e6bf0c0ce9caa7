from datetime import UTC, datetime

import pytest
import time_machine

from microcast.operations.delivery import Receipt
from microcast.store.database import reading
from tests.support.services import FakeLicor, FakeOpenMeteo


@pytest.fixture
def travel():
    """A clock that stands at 11:02 UTC on 13 October 2026, when the run of 09:00 has been out for 37 minutes."""
    with time_machine.travel(datetime(2026, 10, 13, 11, 2, tzinfo=UTC), tick=False) as traveller:
        yield traveller


@pytest.fixture
def meteo():
    with FakeOpenMeteo() as service:
        yield service


@pytest.fixture
def licor():
    with FakeLicor() as service:
        yield service


@pytest.fixture
def query(home):
    def rows(sql, *parameters):
        with reading(home) as db:
            return db.execute(sql, parameters).fetchall()

    return rows


@pytest.fixture
def alerting(configure, httpserver):
    """Write a config with these `[alerts]`, and a URL for each path on the test's server."""

    def settings(*paths, sections=(), **alerts):
        urls = [f"json://127.0.0.1:{httpserver.port}/{path}" for path in paths or ["phone"]]
        return configure(alerts={"urls": urls, **alerts}, **dict(sections))

    return settings


@pytest.fixture
def sent(monkeypatch):
    """The messages, for tests of what is said and when. Others send through Apprise."""
    messages = []

    def deliver(message, urls):
        messages.append(message)
        return [Receipt(number, "JSON", "") for number in urls]

    monkeypatch.setattr("microcast.daemon.notify.outbox.deliver", deliver)
    return messages
