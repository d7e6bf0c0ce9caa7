"""What the daemon and the forecaster say of themselves."""

from dataclasses import dataclass

from microcast.core.errors import StoreError
from microcast.core.forecast import Forecast
from microcast.core.job_health import Health, read_health
from microcast.forecasting.registry import ModelInfo, serving_model
from microcast.presentation.views.source import Source
from microcast.store.forecasts import latest_forecast


@dataclass(frozen=True)
class HealthView:
    health: Health
    model: ModelInfo | None
    forecast: Forecast | None
    trouble: str


def load_health(source: Source) -> HealthView:
    forecast, trouble = None, ""
    try:
        with source.reading() as db:
            forecast = latest_forecast(db, source.now)
    except StoreError as error:
        # The rest stands in small files, and is wanted most when the database fails.
        trouble = str(error)
    return HealthView(read_health(source.home), serving_model(source.home), forecast, trouble)
