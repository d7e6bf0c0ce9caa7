"""The entities that Home Assistant creates, as its MQTT discovery messages."""

from importlib.metadata import version
from typing import Any

from microcast.config import Settings

_LONGEST_STATE = 255
"""Home Assistant shows a longer one as unknown."""

_TEMPERATURE = {"device_class": "temperature", "unit_of_measurement": "°C", "suggested_display_precision": 1}
_TIME = {"device_class": "timestamp"}
_PERCENT = {"unit_of_measurement": "%"}
# Without a device class, since Home Assistant would convert a difference as if it were a temperature.
_ERROR = {"unit_of_measurement": "°C", "state_class": "measurement", "entity_category": "diagnostic"}

# Id -> name, the part of the summary without which it is unavailable, the value's place in that, and further options.
_SENSORS: dict[str, tuple[str, str, str, dict[str, Any]]] = {
    "forecast": ("Forecast", "forecast", "hourly[0].temperature", _TEMPERATURE),
    "summary": ("Summary", "forecast", f"summary | truncate({_LONGEST_STATE}, leeway=0)", {"icon": "mdi:text"}),
    "low": ("Low", "forecast", "low", _TEMPERATURE),
    "low_at": ("Low at", "forecast", "low_at", _TIME),
    "high": ("High", "forecast", "high", _TEMPERATURE),
    "high_at": ("High at", "forecast", "high_at", _TIME),
    "high_today": ("High today", "forecast", "high_today", _TEMPERATURE),
    "frost_probability": ("Frost probability", "forecast", "frost_percent", _PERCENT | {"icon": "mdi:snowflake"}),
    "skill": ("Skill", "skill", "gain_percent", _PERCENT | {"icon": "mdi:target", "state_class": "measurement"}),
    "error": ("Error", "skill", "mae", _ERROR),
    "weather_model_error": ("Weather model error", "skill", "weather_model_mae", _ERROR),
}

_ATTRIBUTES = {
    "forecast": (
        "dict(forecast=value_json.forecast.hourly, hourly_full=value_json.forecast.hourly_full, "
        "daily=value_json.forecast.daily, twice_daily=value_json.forecast.twice_daily, "
        "method=value_json.forecast.method, issued_at=value_json.forecast.issued_at, credit=value_json.credit, "
        "temperature=value_json.station and value_json.station.temperature, "
        "humidity=value_json.station and value_json.station.humidity, "
        "wind_speed=value_json.station and value_json.station.wind_speed)"
    ),
    "summary": "dict(warnings=value_json.forecast.warnings)",
    "low": "(value_json.forecast.tonight or dict())",
    "frost_probability": "dict(below_celsius=value_json.forecast.frost_below_celsius)",
    "skill": "value_json.skill",
}


def state_topic(settings: Settings) -> str:
    return f"{settings.mqtt.name}/state"


def availability_topic(settings: Settings) -> str:
    return f"{settings.mqtt.name}/availability"


def discovery_messages(settings: Settings) -> dict[str, dict[str, Any]]:
    """Return each entity's discovery message, by its topic."""
    name, state, daemon = settings.mqtt.name, state_topic(settings), {"topic": availability_topic(settings)}
    entities: dict[tuple[str, str], dict[str, Any]] = {
        ("binary_sensor", "station"): {
            "name": "Station",
            "device_class": "connectivity",
            "entity_category": "diagnostic",
            "value_template": "{{ 'ON' if value_json.station else 'OFF' }}",
            "availability": [daemon],
        }
    }
    for key, (label, part, place, options) in _SENSORS.items():
        known = f"if value_json.{part} else"
        entities["sensor", key] = {
            "name": label,
            "value_template": _template(f"value_json.{part}.{place} {known} none"),
            "availability": [daemon, {"topic": state, "value_template": _template(f"'online' {known} 'offline'")}],
            "availability_mode": "all",
            **options,
        }
        if key in _ATTRIBUTES:
            attributes = _template(f"({_ATTRIBUTES[key]} {known} dict()) | tojson")
            entities["sensor", key] |= {"json_attributes_topic": state, "json_attributes_template": attributes}
    software = {"sw_version": version("microcast-weather")}
    model = f"{settings.site.name}, from {settings.model_label}"
    return {
        f"{settings.mqtt.discovery_prefix}/{platform}/{name}_{key}/config": {
            "unique_id": f"{name}_{key}",
            "default_entity_id": f"{platform}.{name}_{key}",
            "state_topic": state,
            "device": {"identifiers": [name], "name": name, "manufacturer": "microcast", "model": model, **software},
            "origin": {"name": "microcast", **software},
            **entity,
        }
        for (platform, key), entity in entities.items()
    }


def _template(expression: str) -> str:
    return "{{ " + expression + " }}"
