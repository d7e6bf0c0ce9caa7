"""The names and units under which consoles send their readings. Ambient's cloud passes its consoles' names on."""

from collections.abc import Mapping
from typing import Any

from microcast.core.thermometers import INDOOR, OUTDOOR
from microcast.ingest.stations.fields import Dialect, air

CHANNELS = range(1, 17)

# Ecowitt, Ambient and Wunderground. Every console sends the day's rain; only some send longer totals.
IMPERIAL = Dialect(
    {
        OUTDOOR: air("°F", ["tempf"], ["humidity"]),
        **{f"ch{n}": air("°F", [f"temp{n}f"], [f"humidity{n}"]) for n in CHANNELS},
        **{f"probe{n}": air("°F", [f"tf_ch{n}"]) for n in CHANNELS},
        "soil1": air("°F", ["soiltempf", "soiltemp1f", "soiltemp1"]),
        **{f"soil{n}": air("°F", [f"soiltemp{n}f", f"soiltemp{n}"]) for n in CHANNELS[1:]},
        INDOOR: air("°F", ["tempinf", "indoortempf"], ["humidityin", "indoorhumidity"]),
    },
    {
        "pressure": ("inHg", "baromabsin", "baromrelin", "baromin"),
        "wind_speed": ("mph", "windspeedmph"),
        "wind_gust": ("mph", "windgustmph"),
        "wind_direction": ("°", "winddir"),
        "solar_radiation": ("W/m²", "solarradiation"),
        "rain_counter": ("in", "dailyrainin", "drain_piezo"),
    },
)

# Fine Offset's ObserverIP and HP1000 consoles. Their `light` is in lux, which is no measure of solar radiation.
OBSERVER = Dialect(
    {OUTDOOR: air("°C", ["outtemp"], ["outhumi"]), INDOOR: air("°C", ["intemp"], ["inhumi"])},
    {
        "pressure": ("hPa", "absbaro", "relbaro"),
        "wind_speed": ("m/s", "windspeed"),
        "wind_gust": ("m/s", "windgust"),
        "wind_direction": ("°", "winddir"),
        "rain_counter": ("mm", "dailyrain"),
    },
)

# Bresser and others who sell CCL's consoles, after the "WSLink data upload API", version 0.6.
WSLINK = Dialect(
    {
        OUTDOOR: air("°C", ["t1tem"], ["t1hum"]),
        **{f"ch{n}": air("°C", [f"t234c{n}tem"], [f"t234c{n}hum"]) for n in CHANNELS},
        INDOOR: air("°C", ["intem"], ["inhum"]),
    },
    {
        "pressure": ("hPa", "abar", "rbar"),
        "wind_speed": ("m/s", "t1ws10mav", "t1ws"),
        "wind_gust": ("m/s", "t1wgust"),
        "wind_direction": ("°", "t1wdir"),
        "solar_radiation": ("W/m²", "t1solrad"),
        "rain_counter": ("mm", "t1raindy"),
    },
)


def dialect_of(fields: Mapping[str, Any]) -> Dialect:
    """The one that knows the most of these fields."""
    return max((IMPERIAL, OBSERVER, WSLINK), key=lambda dialect: len(dialect.names & fields.keys()))


def without_lost_sensors(fields: Mapping[str, str]) -> dict[str, str]:
    """WSLink goes on sending the values of a sensor that it has lost, and says so in a field such as `t1cn=0`."""
    lost = tuple(name.removesuffix("cn") for name, value in fields.items() if name.endswith("cn") and value == "0")
    return {name: value for name, value in fields.items() if not name.startswith(lost)}
