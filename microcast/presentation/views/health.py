"""The state of the daemon's jobs and of the forecaster."""

from dataclasses import dataclass

from microcast.core.errors import StoreError
from microcast.core.forecast import Forecast
from microcast.core.job_health import Health, read_health
from microcast.forecasting.registry import ModelInfo, serving_model
from microcast.presentation.views.context import ViewContext
from microcast.store.forecasts import latest_forecast


@dataclass(frozen=True)
class HealthView:
    health: Health
    model: ModelInfo | None
    forecast: Forecast | None
    trouble: str


def load_health(context: ViewContext) -> HealthView:
    forecast, trouble = None, ""
    try:
        with context.reading() as db:
            forecast = latest_forecast(db, context.now)
    except StoreError as error:
        # The rest comes from small files, and is most useful when the database fails.
        trouble = str(error)
    return HealthView(read_health(context.home), serving_model(context.home), forecast, trouble)
