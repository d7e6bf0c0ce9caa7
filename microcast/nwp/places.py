"""Finding a place, its height, and the best weather model that covers it."""

from dataclasses import dataclass

import numpy as np

from microcast.config import Settings
from microcast.errors import ServiceError
from microcast.nwp.client import NotCoveredError, OpenMeteo
from microcast.nwp.hourly import ModelSource
from microcast.weather_models import WEATHER_MODELS


@dataclass(frozen=True)
class Place:
    name: str
    latitude: float
    longitude: float
    elevation: float | None
    timezone: str
    """This and what follows are empty where the service does not know them."""
    region: str
    country: str

    @property
    def label(self) -> str:
        return ", ".join(part for part in (self.name, self.region, self.country) if part)


def search_places(name: str, base_url: str = "") -> list[Place]:
    """Towns and postcodes, best match first. The service knows no streets."""
    service = OpenMeteo(base_url)
    body = service.get("geocoding-api", "/v1/search", {"name": name, "count": 10})
    try:
        return [
            Place(
                str(found["name"]),
                float(found["latitude"]),
                float(found["longitude"]),
                float(found["elevation"]) if "elevation" in found else None,
                str(found.get("timezone", "")),
                str(found.get("admin1", "")),
                str(found.get("country", found.get("country_code", ""))),
            )
            for found in body.get("results", [])
        ]
    except (KeyError, TypeError, ValueError):
        raise service.client().malformed("it is not a list of places") from None


def elevation_at(latitude: float, longitude: float, base_url: str = "") -> float:
    """Metres above sea level, from the Copernicus 90 m terrain model."""
    service = OpenMeteo(base_url)
    body = service.get("api", "/v1/elevation", {"latitude": latitude, "longitude": longitude})
    try:
        return float(body["elevation"][0])
    except (LookupError, TypeError, ValueError):
        raise service.client().malformed("it holds no elevation") from None


def covers(settings: Settings, model: str) -> bool:
    """Asks the service, since a grid's bounding box holds masked cells."""
    try:
        probe = ModelSource(settings, model).hourly("api", {"forecast_hours": 6}, variables=["temperature_2m"])
    except NotCoveredError:
        return False
    return bool(np.isfinite(probe["temperature_2m"]).any())


def choose_model(settings: Settings) -> str:
    """ICON-D2 where it reaches, otherwise the finest model that does."""
    for model in WEATHER_MODELS:
        if covers(settings, model):
            return model
    raise ServiceError("Open-Meteo has no data from any weather model for this place.", "Try again later.")
