"""What the daemon does for the house. Each part is imported only if it is used, to keep the daemon small."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from microcast.config import Settings
from microcast.errors import MicrocastError
from microcast.home import Home
from microcast.times import HOUR, utc_now

log = logging.getLogger(__name__)

_troubles: dict[tuple[Home, str], MicrocastError] = {}
"""What is wrong on the background threads, for a job to pass on to `microcast status`."""


class HouseholdJob(NamedTuple):
    name: str
    interval: timedelta
    function: Callable[[Home, Settings, datetime], None]


def _alerts(home: Home, settings: Settings, now: datetime) -> None:
    if settings.alerts.urls:
        from .alerts import check_alerts

        check_alerts(home, settings, now)


def _weekly_report(home: Home, settings: Settings, now: datetime) -> None:
    from .weekly_report import report_if_due

    report_if_due(home, settings, now)


def _publishing(home: Home, settings: Settings, now: datetime) -> None:
    for part in ("MQTT", "JSON endpoint"):
        if trouble := _troubles.get((home, part)):
            raise MicrocastError(trouble.cause, trouble.remedy)


JOBS = (
    HouseholdJob("alerts", timedelta(minutes=5), _alerts),
    HouseholdJob("weekly report", HOUR, _weekly_report),
    HouseholdJob("publishing", timedelta(minutes=5), _publishing),
)


@contextmanager
def serve(home: Home, settings: Settings, now: Callable[[], datetime] = utc_now) -> Iterator[None]:
    """MQTT and the JSON endpoint, on background threads. Neither can keep the daemon from starting."""
    with ExitStack() as stack:
        stack.callback(_troubles.clear)
        if settings.mqtt.host:
            from .mqtt import Publisher
            from .summary import summarise

            report = partial(_note, home, "MQTT")
            with _noting(home, "MQTT"):
                stack.enter_context(Publisher(settings, lambda: summarise(home, settings, now()), report).running())
        if settings.api.enabled:
            from .endpoint import serve_json

            with _noting(home, "JSON endpoint"):
                stack.enter_context(serve_json(home, settings, now))
        yield


@contextmanager
def _noting(home: Home, part: str) -> Iterator[None]:
    try:
        yield
    except MicrocastError as error:
        _note(home, part, error)


def _note(home: Home, part: str, trouble: MicrocastError | None) -> None:
    """Only changes are logged: a broker may be away for weeks."""
    before = _troubles.pop((home, part), None)
    if trouble is None:
        log.info("%s is connected.", part)
        return
    _troubles[home, part] = trouble
    if str(trouble) != str(before):
        log.warning("%s", trouble)
