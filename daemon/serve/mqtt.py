"""Keeping an MQTT broker, and through it Home Assistant, up to date."""

import json
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessageInfo
from paho.mqtt.reasoncodes import ReasonCode

from microcast.config import Settings
from microcast.core.errors import MicrocastError
from microcast.operations.broker import address_of, broker_error, new_client, refused, unreachable

from .discovery import availability_topic, discovery_messages, state_topic

REFRESH_SECONDS = 30.0
TRUSTED_SECONDS = 1800.0
"""While the database cannot be read, the last published state stays available for this long."""

log = logging.getLogger(__name__)


class Publisher:
    """paho's thread connects and reconnects. Ours reads and publishes, since a read may wait and a ping must not."""

    def __init__(
        self, settings: Settings, summary: Callable[[], dict[str, Any]], report: Callable[[MicrocastError | None], None]
    ) -> None:
        self._settings, self._summary, self._report = settings, summary, report
        self._wake, self._resend, self._stopped = threading.Event(), threading.Event(), threading.Event()
        self._sent: dict[str, str] = {}
        self._publish_lock = threading.Lock()
        self._refused = False
        self._client = self._new_client()

    @contextmanager
    def running(self) -> Iterator[None]:
        self._client.connect_async(*address_of(self._settings.mqtt))
        self._client.loop_start()
        threading.Thread(target=self._keep_publishing, name="mqtt", daemon=True).start()
        try:
            yield
        finally:
            with self._publish_lock:
                self._stopped.set()
            self._wake.set()
            # A clean disconnect cancels the last will, so publish "offline" first. The threads may hang: join neither.
            if self._client.is_connected():
                with suppress(RuntimeError):
                    self._publish(availability_topic(self._settings), "offline").wait_for_publish(timeout=1)
            self._client.disconnect()

    def _new_client(self) -> Client:
        mqtt = self._settings.mqtt
        # With the same id, a new connection replaces a dead one at once, whose will would otherwise come after it.
        client = new_client(mqtt, f"microcast-{mqtt.name}")
        client.will_set(availability_topic(self._settings), "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 60)
        client.on_connect = lambda _client, _data, _flags, reason, _properties: self._connected(reason)
        client.on_connect_fail = lambda *_: self._report(unreachable(mqtt, sys.exception()))
        client.on_disconnect = lambda *_: self._disconnected()
        client.on_message = lambda _client, _data, message: self._resend_all() if message.payload == b"online" else None
        return client

    def _connected(self, reason: ReasonCode) -> None:
        self._refused = reason.is_failure
        if reason.is_failure:
            self._report(refused(self._settings.mqtt, reason))
            return
        self._report(None)
        # Home Assistant says "online" here when it starts.
        self._client.subscribe(f"{self._settings.mqtt.discovery_prefix}/status")
        self._resend_all()

    def _disconnected(self) -> None:
        if not self._stopped.is_set() and not self._refused:
            keys = "port, and that no other installation has the same name"
            self._report(broker_error(self._settings.mqtt, "closed the connection", keys))

    def _resend_all(self) -> None:
        """A restarted broker may have lost what it retained."""
        self._resend.set()
        self._wake.set()

    def _keep_publishing(self) -> None:
        discovery = {topic: json.dumps(entity) for topic, entity in discovery_messages(self._settings).items()}
        state: dict[str, str] = {}
        trusted_until = 0.0
        while not self._stopped.is_set():
            self._wake.wait(REFRESH_SECONDS)
            self._wake.clear()
            if not self._client.is_connected():
                continue
            try:
                state = {state_topic(self._settings): json.dumps(self._summary())}
                trusted_until = time.monotonic() + TRUSTED_SECONDS
            except Exception as error:  # The thread must outlive any fault. The daemon's jobs report the database's.
                log.log(logging.DEBUG if isinstance(error, MicrocastError) else logging.ERROR, "MQTT: %r", error)
            availability = "online" if time.monotonic() < trusted_until else "offline"
            self._publish_changes({**discovery, **state, availability_topic(self._settings): availability})

    def _publish_changes(self, payloads: dict[str, str]) -> None:
        with self._publish_lock:
            if self._resend.is_set():
                self._resend.clear()
                self._sent = {}
            for topic, payload in payloads.items():
                if self._sent.get(topic) != payload and not self._stopped.is_set():
                    self._publish(topic, payload)
            self._sent = payloads

    def _publish(self, topic: str, payload: str) -> MQTTMessageInfo:
        return self._client.publish(topic, payload, qos=1, retain=True)
