"""Connecting to the owner's MQTT broker, as the daemon does for good and `init` does once."""

import ssl
import time

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from microcast.config.sections import MqttSettings
from microcast.core.errors import ConfigError, ServiceError

_ANSWER_SECONDS = 5.0


def address_of(mqtt: MqttSettings) -> tuple[str, int]:
    return mqtt.host, mqtt.port or (8883 if mqtt.tls else 1883)


def new_client(mqtt: MqttSettings, client_id: str) -> Client:
    client = Client(CallbackAPIVersion.VERSION2, client_id=client_id)
    if mqtt.username:
        client.username_pw_set(mqtt.username, mqtt.password.get_secret_value() or None)
    if mqtt.tls:
        try:
            client.tls_set_context(ssl.create_default_context(cafile=mqtt.ca_file))
        except OSError:
            raise ConfigError(f"{mqtt.ca_file} is not a readable PEM certificate.", "Correct [mqtt] ca_file.") from None
    return client


def broker_error(mqtt: MqttSettings, how: str, keys: str) -> ServiceError:
    host, port = address_of(mqtt)
    return ServiceError(f"The MQTT broker at {host}:{port} {how}.", f"Check [mqtt] tls, {keys}.")


def unreachable(mqtt: MqttSettings, error: BaseException | None) -> ServiceError:
    return broker_error(mqtt, f"could not be reached ({error})", "host and port")


def refused(mqtt: MqttSettings, reason: ReasonCode) -> ServiceError:
    return broker_error(mqtt, f"refused the connection ({reason})", "username and password")


def check_login(mqtt: MqttSettings) -> None:
    """Connect and leave again. The id is not the daemon's, which would be thrown off the broker."""
    client = new_client(mqtt, f"microcast-{mqtt.name}-check")
    answers: list[ReasonCode] = []
    client.on_connect = lambda _client, _data, _flags, reason, _properties: answers.append(reason)
    try:
        client.connect(*address_of(mqtt))
    except (OSError, ValueError) as error:
        raise unreachable(mqtt, error) from None
    deadline = time.monotonic() + _ANSWER_SECONDS
    while not answers and time.monotonic() < deadline and client.loop(0.2) == MQTTErrorCode.MQTT_ERR_SUCCESS:
        pass
    client.disconnect()
    if not answers:
        raise broker_error(mqtt, "did not answer as a broker does", "host and port")
    if answers[0].is_failure:
        raise refused(mqtt, answers[0])
