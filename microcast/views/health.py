"""What the daemon and the forecaster say of themselves."""

from dataclasses import dataclass

from microcast.forecasting.registry import ModelInfo, serving_model
from microcast.health import Health, read_health
from microcast.issued import Forecast
from microcast.store.forecasts import latest_forecast
from microcast.views.source import Source


@dataclass(frozen=True)
class HealthView:
    health: Health
    model: ModelInfo | None
    forecast: Forecast | None


def load_health(source: Source) -> HealthView:
    with source.reading() as db:
        forecast = latest_forecast(db, source.now)
    return HealthView(read_health(source.home), serving_model(source.home), forecast)
