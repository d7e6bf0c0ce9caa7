"""What the daemon does for the house. Each part is imported only if it is used, to keep the daemon small."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from microcast.config import Settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.times import HOUR, utc_now

from .notify.weekly_report import report_if_due

log = logging.getLogger(__name__)


class _Outlets:
    """MQTT and the JSON endpoint. A fault in one leaves the other, and the daemon, running."""

    def __init__(self, home: Home, settings: Settings, now: Callable[[], datetime]) -> None:
        self.stack = ExitStack()
        self.troubles: dict[str, MicrocastError | None] = {}
        self._unstarted: dict[str, Callable[[], AbstractContextManager[None]]] = {}
        if settings.mqtt.host:
            from .serve.mqtt import Publisher
            from .serve.summary import summarise

            report = partial(self._note, "MQTT")
            self._unstarted["MQTT"] = lambda: Publisher(
                settings, lambda: summarise(home, settings, now()), report
            ).running()
        if settings.api.enabled:
            from .serve.endpoint import serve_json

            self._unstarted["JSON"] = partial(serve_json, home, settings, now)

    def start(self) -> None:
        for name, outlet in list(self._unstarted.items()):
            self.troubles[name] = None
            try:
                self.stack.enter_context(outlet())
                del self._unstarted[name]
            except MicrocastError as error:
                self.troubles[name] = error

    def _note(self, name: str, trouble: MicrocastError | None) -> None:
        """Only changes are logged: a broker may be away for weeks."""
        if trouble is None:
            log.info("%s is connected.", name)
        elif str(trouble) != str(self.troubles[name]):
            log.warning("%s", trouble)
        self.troubles[name] = trouble


_serving: list[_Outlets] = []


class HouseholdJob(NamedTuple):
    name: str
    interval: timedelta
    function: Callable[[Home, Settings, datetime], None]


def _alerts(home: Home, settings: Settings, now: datetime) -> None:
    if settings.alerts.urls:
        from .notify.alerts import check_alerts

        check_alerts(home, settings, now)


def _publishing(home: Home, settings: Settings, now: datetime) -> None:
    """Try again what could not start, and pass what is wrong on the background threads on to `microcast status`."""
    for outlets in _serving:
        outlets.start()
        if troubles := [str(trouble) for trouble in outlets.troubles.values() if trouble]:
            raise MicrocastError(" ".join(troubles))


JOBS = (
    HouseholdJob("alerts", timedelta(minutes=5), _alerts),
    HouseholdJob("weekly report", HOUR, report_if_due),
    HouseholdJob("publishing", timedelta(minutes=5), _publishing),
)


@contextmanager
def serve(home: Home, settings: Settings, now: Callable[[], datetime] = utc_now) -> Iterator[None]:
    """MQTT and the JSON endpoint, on background threads."""
    outlets = _Outlets(home, settings, now)
    with outlets.stack:
        outlets.start()
        _serving.append(outlets)
        outlets.stack.callback(_serving.remove, outlets)
        yield
