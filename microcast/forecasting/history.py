"""Loading the stretch of history that a forecast or a training needs."""

from datetime import datetime

from microcast.config import Settings
from microcast.core.home import Home
from microcast.core.series import from_stamp
from microcast.core.times import DAY
from microcast.core.variables import MODEL_VARIABLES
from microcast.forecasting.features.build import MODEL_VARIABLES_USED
from microcast.forecasting.features.inputs import History
from microcast.store.database import reading
from microcast.store.model_rows import load_model_rows
from microcast.store.readings import load_hourly


def load_history(home: Home, settings: Settings, start: datetime, end: datetime) -> History:
    """From the first reading that counts after `start`, up to `end`."""
    variables = MODEL_VARIABLES if settings.uses_maximus else MODEL_VARIABLES_USED
    with reading(home) as db:
        hourly = load_hourly(db, settings.history_start(start), end)
        first = from_stamp(hourly.time[0]) if len(hourly) else end
        rows = load_model_rows(db, settings.forecast.model, first - DAY, end + DAY, variables=variables)
    return History.between(first, end, hourly, rows, settings.site.latitude, settings.site.longitude)
