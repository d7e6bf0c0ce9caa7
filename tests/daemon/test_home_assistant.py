import json
import re
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from operator import itemgetter
from pathlib import Path

import jinja2
import numpy as np
import pytest
import requests
from paho.mqtt.client import CallbackAPIVersion, Client

from microcast.core.errors import ConfigError, MicrocastError
from microcast.core.series import ONE_HOUR, ModelRows, Series, to_stamp
from microcast.core.times import HOUR
from microcast.daemon.integrations import Integrations
from microcast.daemon.serve import mqtt
from microcast.daemon.serve.discovery import discovery_messages
from microcast.daemon.serve.summary import summarise
from microcast.store.database import writing
from microcast.store.forecasts import add_forecasts
from microcast.store.model_rows import add_model_rows
from tests.support.forecasts import AFTERNOON, daily_cycle, make_forecast

STATE, AVAILABILITY = "microcast/state", "microcast/availability"
templates = jinja2.Environment(undefined=jinja2.StrictUndefined)


@pytest.fixture
def garden(home, issue, measure, evening):
    """Scores from the day, and a forecast that falls by 1 °C an hour, from 8 to -3, under a clearing sky."""
    issue(lambda at: 10, evening - 12 * HOUR)
    issue(lambda at: 9 - (at - evening) / HOUR, evening)
    measure(lambda at: 9.5 - at.hour % 2, *(evening - hour * HOUR for hour in range(12)))
    times, run = to_stamp(evening) + np.arange(13) * ONE_HOUR, np.full(13, to_stamp(evening - HOUR))
    sky = {"temperature_2m": np.zeros(13), "cloud_cover": np.linspace(100, 0, 13), "precipitation": np.eye(13)[1]}
    with writing(home) as db:
        add_model_rows(db, ModelRows("icon_d2", run, run, Series(times, sky)))


@contextmanager
def listening(port, client=None):
    """Gives the client, with the last payload of each topic as `heard`."""
    client = client or Client(CallbackAPIVersion.VERSION2)
    client.heard = {}
    client.on_message = lambda _, __, message: client.heard.update({message.topic: message.payload.decode()})
    client.connect("127.0.0.1", port)
    client.subscribe("#")
    client.loop_start()
    try:
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


def entities(payloads):
    """Each entity's state and attributes, worked out from the topics as Home Assistant's manual says."""

    def read(topic, template):
        return templates.from_string(template).render(value_json=json.loads(payloads[topic]))

    def is_online(source):
        topic, template = source["topic"], source.get("value_template")
        return (read(topic, template) if template else payloads[topic]) == "online"

    states, attributes = {}, {}
    for topic, payload in payloads.items():
        if re.fullmatch(r"homeassistant/(binary_)?sensor/[\w-]+/config", topic):
            entity = json.loads(payload)
            name, value = entity["default_entity_id"], read(entity["state_topic"], entity["value_template"])
            states[name] = value if all(map(is_online, entity["availability"])) else "unavailable"
            if "json_attributes_topic" in entity:
                attributes[name] = json.loads(read(entity["json_attributes_topic"], entity["json_attributes_template"]))
    return states, attributes


def entities_at(home, settings, now):
    messages = discovery_messages(settings) | {STATE: summarise(home, settings, now)}
    payloads = {topic: json.dumps(message, allow_nan=False) for topic, message in messages.items()}
    return entities(payloads | {AVAILABILITY: "online"})


def trouble(integrations):
    try:
        integrations.check()
    except MicrocastError as error:
        return str(error)
    return ""


def test_the_entities_show_a_twelve_hour_forecast_and_the_skill(home, settings, garden, evening):
    states, _ = entities_at(home, settings, evening)
    assert int(states.pop("sensor.microcast_frost_probability")) > 95
    assert states.pop("sensor.microcast_summary").startswith("Tonight until 06:00: low -3.0 °C around 06:00")
    assert states == {
        "binary_sensor.microcast_station": "ON",
        "sensor.microcast_forecast": "8.0",
        "sensor.microcast_low": "-3.0",
        "sensor.microcast_low_at": "2026-04-11T04:00:00Z",
        "sensor.microcast_high": "None",
        "sensor.microcast_high_at": "None",
        "sensor.microcast_high_today": "8.0",
        "sensor.microcast_skill": "66.7",
        "sensor.microcast_error": "1.0",
        "sensor.microcast_weather_model_error": "3.0",
    }


def test_a_stale_forecast_and_a_new_home_are_unavailable(home, settings, request, evening):
    assert set(entities_at(home, settings, evening)[0].values()) == {"OFF", "unavailable"}
    request.getfixturevalue("garden")
    states, _ = entities_at(home, settings, evening + 4 * HOUR)
    assert states["sensor.microcast_low"] == states["sensor.microcast_frost_probability"] == "unavailable"
    assert (states["binary_sensor.microcast_station"], states["sensor.microcast_skill"]) == ("OFF", "66.7")


def store(home, forecast):
    with writing(home) as db:
        add_forecasts(db, [forecast])


def test_in_the_afternoon_the_sensors_cover_the_coming_night(home, settings):
    store(home, make_forecast(weather=lambda at: daily_cycle()(at) - 3 * (at > AFTERNOON + 21 * HOUR)))
    states, attributes = entities_at(home, settings, AFTERNOON)
    names = ("low", "low_at", "frost_probability", "high", "high_at", "high_today")
    expected = ["-2.4", "2026-04-11T04:00:00Z", "99", "6.0", "2026-04-11T13:00:00Z", "9.0"]
    assert [states[f"sensor.microcast_{name}"] for name in names] == expected
    assert attributes["sensor.microcast_low"]["chances"][0]["starts_at"] == "2026-04-11T00:00:00Z"


@pytest.mark.parametrize("hours_on", [0, 1.5])
def test_one_reply_gives_one_chance_of_frost_and_names_its_threshold(home, configure, free_port, hours_on):
    settings, now = (
        configure(alerts={"frost_below_celsius": 3}, api={"enabled": True, "port": free_port}),
        AFTERNOON + hours_on * HOUR,
    )
    store(home, make_forecast(weather=daily_cycle(2.8)))
    with Integrations(home, settings, lambda: now).running():
        summary, forecast = (requests.get(f"http://127.0.0.1:{free_port}/{page}").json() for page in ("", "forecast"))
    assert (summary["forecast"]["frost_percent"], forecast["frost_probability"]) == (61, 0.61)
    for reply in (summary["forecast"], forecast):
        assert "low 2.8 °C" in reply["summary"]
        assert "61 % chance below 3 °C" in reply["summary"]
        assert (reply["frost_below_celsius"], reply["tonight"]["chances"][0]["percent"]) == (3, 61)


def test_the_longest_summary_and_attributes_are_within_home_assistants_limits(home, configure):
    alerts = {"frost_below_celsius": [2.2, 1.1, -1.1, -2.2, -3.3], "heat_above_celsius": 15.5}
    settings = configure(alerts=alerts, display={"units": "imperial", "clock": "12h"})
    store(home, make_forecast(weather=daily_cycle(-5, 17)))
    states, attributes = entities_at(home, settings, AFTERNOON)
    assert len(summarise(home, settings, AFTERNOON)["forecast"]["summary"]) > 255
    assert 200 < len(states["sensor.microcast_summary"]) <= 255
    assert len(json.dumps(attributes["sensor.microcast_forecast"])) < 16384


def weather_entity(home, settings, now):
    """What the snippet in the docs gives."""
    states, attributes = entities_at(home, settings, now)
    page = (Path(__file__).parents[2] / "docs/home-assistant.md").read_text(encoding="utf-8")
    snippet = page.split("- weather:")[1].split("```")[0]
    helpers = {
        "state_attr": lambda entity, name: attributes[entity].get(name),
        "has_value": lambda entity: states[entity] != "unavailable",
    }
    fields = re.findall(r'(\w+): "(\{\{.*\}\})"', snippet)
    return {key: templates.compile_expression(text[2:-2], undefined_to_none=False)(**helpers) for key, text in fields}


def test_the_weather_entity_takes_its_sky_from_the_model_where_the_forecast_has_none(home, settings, garden, evening):
    shown = weather_entity(home, settings, evening)
    hourly = shown["forecast_hourly"]
    assert hourly[0] == {"datetime": "2026-04-10T17:00:00Z", "temperature": 8, "condition": "rainy"}
    assert [hourly[index]["condition"] for index in (1, 5, 11)] == ["cloudy", "partlycloudy", "clear-night"]
    assert {key: value for key, value in shown.items() if not key.startswith("forecast_")} == {
        "availability": True,
        "condition": "rainy",
        "temperature": 9.5,
        "humidity": 70,
        "wind_speed": None,
        "attribution": settings.credit,
    }


def test_an_entity_that_names_no_wind_unit_is_given_no_wind(home, settings):
    store(home, make_forecast())
    hours = entities_at(home, settings, AFTERNOON)[1]["sensor.microcast_forecast"]["forecast"]
    assert (len(hours), set(hours[0])) == (48, {"datetime", "temperature", "condition"})


def test_the_weather_entity_has_48_hours_and_each_days_low_and_high(home, settings, measure):
    store(home, make_forecast())
    measure(lambda _: 1.5, AFTERNOON - 8 * HOUR)
    shown = weather_entity(home, settings, AFTERNOON)
    assert len(shown["forecast_hourly"]) == 48
    assert shown["forecast_hourly"][29] == {
        "datetime": "2026-04-11T18:00:00Z",
        "temperature": 6.2,
        "condition": "rainy",
        "humidity": 58,
        "dew_point": -1.6,
        "wind_speed": 1.5,
        "precipitation": 0.6,
        "cloud_coverage": 95,
    }
    assert list(map(itemgetter("datetime", "temperature", "templow", "condition"), shown["forecast_daily"])) == [
        ("2026-04-10T10:00:00Z", 9, 1.5, "sunny"),
        ("2026-04-11T10:00:00Z", 9, -2.4, "rainy"),
        ("2026-04-12T10:00:00Z", None, -2.4, "sunny"),
    ]
    halves = [(half["is_daytime"], half["temperature"], half["condition"]) for half in shown["forecast_twice_daily"]]
    assert halves == [(True, 9, "sunny"), (False, -2.4, "clear-night"), (True, 9, "rainy"), (False, -2.4, "rainy")]


def test_it_outlives_restarts_of_the_broker_and_of_home_assistant(
    home, configure, garden, issue, evening, broker, free_port, eventually, monkeypatch
):
    monkeypatch.setattr(mqtt, "REFRESH_SECONDS", 0.3)
    settings, clock = configure(mqtt={"host": "127.0.0.1", "port": free_port}), [evening]

    def low(client):
        eventually(lambda: {STATE, AVAILABILITY, *discovery_messages(settings)} <= client.heard.keys())
        return entities(dict(client.heard))[0]["sensor.microcast_low"]

    with ExitStack() as daemon:
        integrations = daemon.enter_context(Integrations(home, settings, lambda: clock[0]).running())
        assert "could not be reached" in eventually(lambda: trouble(integrations))
        with broker(), listening(free_port) as client:
            assert low(client) == "-3.0"
            assert not trouble(integrations)
        with broker(), listening(free_port) as client:
            assert low(client) == "-3.0"
            client.heard.clear()
            client.publish("homeassistant/status", "online")
            assert low(client) == "-3.0"
            issue(lambda at: 4, evening + HOUR)
            clock[0] += HOUR
            eventually(lambda: low(client) == "4.0")
            daemon.close()
            eventually(lambda: client.heard[AVAILABILITY] == "offline")


def test_a_killed_daemon_goes_offline(configure, broker, free_port, spawn, eventually):
    configure(mqtt={"host": "127.0.0.1", "port": free_port})
    with broker(), listening(free_port) as client:
        daemon = spawn("""
            from microcast.config import load_settings
            from microcast.daemon.integrations import Integrations
            with Integrations(home, load_settings(home)).running(): print("serving"); input()
        """)
        eventually(lambda: client.heard.get(AVAILABILITY) == "online")
        daemon.kill()
        eventually(lambda: client.heard[AVAILABILITY] == "offline")


def test_tls_and_a_password(home, configure, broker, free_port, eventually, tmp_path, caplog):
    key, certificate, passwords = (tmp_path / name for name in ("key.pem", "certificate.pem", "passwords"))
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *request.split(), *names], check=True, capture_output=True)
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "me", "hunter2"], check=True, capture_output=True)
    trusting = {"host": "127.0.0.1", "port": free_port, "tls": True, "username": "me", "password": "hunter2"}
    right = trusting | {"ca_file": str(certificate)}
    with broker(f"certfile {certificate}\nkeyfile {key}\npassword_file {passwords}"):
        for wrong, cause in (
            (right | {"password": "hunter3"}, "refused the connection (Not authorized)"),
            (trusting, "certificate verify failed"),
            (right | {"ca_file": str(passwords)}, "not a readable PEM certificate"),
            (trusting | {"tls": False}, "Check [mqtt] tls"),
        ):
            settings = configure(mqtt=wrong)
            with Integrations(home, settings).running() as integrations:
                assert cause in eventually(lambda: trouble(integrations))
        client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set("me", "hunter2")
        client.tls_set(str(certificate))
        with Integrations(home, configure(mqtt=right)).running(), listening(free_port, client):
            eventually(lambda: client.heard.get(AVAILABILITY) == "online")
    assert "hunter" not in caplog.text


@pytest.mark.parametrize(
    "wrong", [{"host": "mqtt://127.0.0.1"}, {"host": "127.0.0.1:1883"}, {"name": "my/#"}, {"password": "hunter2"}]
)
def test_settings_that_cannot_work_are_refused(configure, wrong):
    with pytest.raises(ConfigError, match=rf"\[mqtt\] {next(iter(wrong))}"):
        configure(mqtt=wrong)


def test_the_json_endpoint(home, configure, garden, evening, free_port):
    settings, url = configure(api={"enabled": True, "port": free_port}), f"http://127.0.0.1:{free_port}"
    assert settings.api.host == "127.0.0.1"
    with Integrations(home, settings, lambda: evening).running():
        assert requests.get(url).json() == summarise(home, settings, evening)
        assert requests.get(f"{url}/forecast/?x=1").json()["hours"][-1]["low"] == -4
        assert requests.head(url).status_code == 200
        assert requests.get(f"{url}/config.toml").status_code == 404
        assert requests.post(url).status_code == 405
    with pytest.raises(requests.ConnectionError):
        requests.get(url)


def test_a_taken_port_is_reported_and_tried_again(home, configure):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        settings = configure(api={"enabled": True, "port": port})
        with Integrations(home, settings).running() as integrations:
            assert "Choose another [api] host or port" in trouble(integrations)
            taken.close()
            assert not trouble(integrations)
            reply = requests.get(f"http://127.0.0.1:{port}/forecast")
            assert (reply.status_code, reply.json()) == (503, {"error": "No forecast has been issued yet."})
