"""The sources that `[station] source` may name. The config imports this table, so it imports none of them."""

from collections.abc import Mapping
from typing import NamedTuple


class StationSource(NamedTuple):
    label: str
    station: str = ""
    """`module.Class` within `ingest.stations`. It is empty where there is nothing to poll."""
    needs: Mapping[str, str] = {}
    """The config keys that it cannot do without, each with the name that the service gives it."""
    where: str = ""
    """Where the owner finds them."""
    public: bool = False
    """Its stations belong to others, and are found from the owner's place."""
    credit: str = ""


SOURCES = {
    "ecowitt": StationSource(
        "Ecowitt",
        "ecowitt.Ecowitt",
        {"application_key": "Application Key", "api_key": "API Key"},
        "Create both keys at ecowitt.net, in your user profile.",
    ),
    "wunderground": StationSource(
        "Weather Underground",
        "wunderground.Wunderground",
        {"api_key": "API key", "device": "Station ID"},
        "The key is at wunderground.com, under My Profile > Member Settings > API Keys.",
    ),
    "ambient": StationSource(
        "Ambient Weather",
        "ambient.Ambient",
        {"application_key": "Application Key", "api_key": "API Key"},
        "Create both keys at ambientweather.net, under Account.",
    ),
    "weatherlink": StationSource(
        "Davis WeatherLink",
        "weatherlink.WeatherLink",
        {"api_key": "API Key v2", "api_secret": "API Secret"},
        "Generate a v2 key at weatherlink.com, under Account.",
    ),
    "tempest": StationSource(
        "Tempest",
        "tempest.Tempest",
        {"api_key": "Personal access token"},
        "Create a token at tempestwx.com, under Settings > Data Authorizations.",
    ),
    "netatmo": StationSource(
        "Netatmo",
        "netatmo.Netatmo",
        {"client_id": "Client ID", "client_secret": "Client secret", "refresh_token": "Refresh token"},
        "Create an app for microcast alone at dev.netatmo.com, and generate a token with the scope read_station.",
    ),
    "licor": StationSource(
        "LI-COR Cloud",
        "licor.Licor",
        {"api_key": "API token", "device": "Logger serial number"},
        "Create a token at licor.cloud, under Data > API.",
    ),
    "homeassistant": StationSource(
        "Home Assistant",
        "homeassistant.HomeAssistant",
        {"base_url": "Address, such as http://homeassistant.local:8123", "api_key": "Long-lived access token"},
        "Create a long-lived access token in your Home Assistant profile, under Security.",
    ),
    "weewx": StationSource(
        "WeeWX",
        "weewx.Weewx",
        {"path": "Path of weewx.sdb"},
        "Its database is usually in /var/lib/weewx or ~/weewx-data/archive.",
    ),
    "brightsky": StationSource(
        "Bright Sky",
        "brightsky.BrightSky",
        where="It serves the public stations of DWD, in Germany, and needs no key.",
        public=True,
        credit="Readings by DWD through Bright Sky.",
    ),
    "push": StationSource(
        "Uploads straight from the console",
        needs={"passkey": "MAC address, PASSKEY or upload password", "listen": "Address to listen on"},
        where="For Ecowitt, Ambient and Bresser (WSLink) consoles, and any that can send Wunderground uploads.",
    ),
    "none": StationSource("No station: imported files only"),
}
