"""Finding a place, its height, and the best weather model that covers it."""

from dataclasses import dataclass

import numpy as np

from microcast.config import Settings
from microcast.core.errors import ServiceError
from microcast.core.home import Home
from microcast.core.http import expecting_documented_reply
from microcast.core.weather_models import reference_candidates
from microcast.ingest.openmeteo.client import SERVICE, NotCoveredError, OpenMeteo
from microcast.ingest.openmeteo.hourly import ModelSource


@dataclass(frozen=True)
class Place:
    name: str
    latitude: float
    longitude: float
    timezone: str
    """This and what follows are empty where the service does not know them."""
    region: str
    country: str

    @property
    def label(self) -> str:
        return ", ".join(part for part in (self.name, self.region, self.country) if part)


def search_places(name: str, base_url: str = "") -> list[Place]:
    """Towns and postcodes, best match first. The service knows no streets.

    Its elevations are left out, since it gives 9999 for an unknown one: `elevation_at` knows better.
    """
    body = OpenMeteo(base_url).get("geocoding-api", "/v1/search", {"name": name, "count": 10})
    with expecting_documented_reply(SERVICE):
        return [
            Place(
                str(found["name"]),
                float(found["latitude"]),
                float(found["longitude"]),
                str(found.get("timezone", "")),
                str(found.get("admin1", "")),
                str(found.get("country", found.get("country_code", ""))),
            )
            for found in body.get("results", [])
        ]


def elevation_at(latitude: float, longitude: float, base_url: str = "") -> float:
    """Metres above sea level, from the Copernicus 90 m terrain model."""
    body = OpenMeteo(base_url).get("api", "/v1/elevation", {"latitude": latitude, "longitude": longitude})
    with expecting_documented_reply(SERVICE):
        return float(body["elevation"][0])


def covers(settings: Settings, model: str, home: Home | None = None) -> bool:
    """Asks the service, since a grid's bounding box holds masked cells."""
    try:
        probe = ModelSource(settings, model, home).hourly("api", {"forecast_hours": 6}, variables=["temperature_2m"])
    except NotCoveredError:
        return False
    return bool(np.isfinite(probe["temperature_2m"]).any())


def choose_model(settings: Settings) -> str:
    """ICON-D2 where it reaches, otherwise the finest model that does, the country's own first."""
    for model in reference_candidates(settings.site.latitude, settings.site.longitude):
        if covers(settings, model):
            return model
    raise ServiceError("Open-Meteo has no data from any weather model for this place.", "Try again later.")
