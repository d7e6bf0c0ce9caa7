"""MQTT and the JSON endpoint. Each is imported only if it is used, to keep the daemon small."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import datetime
from functools import partial

from microcast.config import Settings
from microcast.core.errors import MicrocastError
from microcast.core.home import Home
from microcast.core.times import utc_now

log = logging.getLogger(__name__)


class Integrations:
    """They run on background threads. A fault in one leaves the other, and the daemon, running."""

    def __init__(self, home: Home, settings: Settings, clock: Callable[[], datetime] = utc_now) -> None:
        self._home, self._settings, self._clock = home, settings, clock
        self._stack = ExitStack()
        self._faults: dict[str, MicrocastError | None] = {}
        self._unstarted: dict[str, Callable[[], AbstractContextManager[None]]] = {}
        self._is_running = False

    @contextmanager
    def running(self) -> Iterator["Integrations"]:
        home, settings, clock = self._home, self._settings, self._clock
        if settings.mqtt.host:
            from .serve.mqtt import Publisher
            from .serve.summary import summarise

            summary, report = lambda: summarise(home, settings, clock()), partial(self._record, "MQTT")
            self._unstarted["MQTT"] = lambda: Publisher(settings, summary, report).running()
        if settings.api.enabled:
            from .serve.endpoint import serve_json

            self._unstarted["JSON"] = partial(serve_json, home, settings, clock)
        with self._stack:
            self._start()
            self._is_running = True
            self._stack.callback(setattr, self, "_is_running", False)
            yield self

    def check(self) -> None:
        """Retry whatever could not start, and raise the background threads' faults so that `status` shows them."""
        if self._is_running:
            self._start()
            if faults := [str(fault) for fault in self._faults.values() if fault]:
                raise MicrocastError(" ".join(faults))

    def _start(self) -> None:
        for name, start in list(self._unstarted.items()):
            self._faults[name] = None
            try:
                self._stack.enter_context(start())
                del self._unstarted[name]
            except MicrocastError as error:
                self._faults[name] = error

    def _record(self, name: str, fault: MicrocastError | None) -> None:
        """Only changes are logged, because a broker may be away for weeks."""
        if fault is None:
            log.info("%s is connected.", name)
        elif str(fault) != str(self._faults[name]):
            log.warning("%s", fault)
        self._faults[name] = fault
