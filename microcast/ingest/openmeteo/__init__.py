"""Open-Meteo: weather-model runs, their archives, reanalyses and places."""

from microcast.ingest.openmeteo.archives import ensure_reanalysis
from microcast.ingest.openmeteo.places import Place, choose_model, covers, elevation_at, search_places

__all__ = ["Place", "choose_model", "covers", "elevation_at", "ensure_reanalysis", "search_places"]
