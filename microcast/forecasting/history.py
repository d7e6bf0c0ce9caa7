"""Loading the stretch of history that a forecast or a training needs."""

from datetime import datetime

from microcast.config import Settings
from microcast.forecasting.features import MODEL_VARIABLES_USED
from microcast.forecasting.inputs import History
from microcast.forecasting.registry import history_start
from microcast.home import Home
from microcast.series import from_stamp
from microcast.store.database import reading
from microcast.store.model_rows import load_model_rows
from microcast.store.readings import load_hourly
from microcast.times import DAY
from microcast.variables import MODEL_VARIABLES


def load_history(home: Home, settings: Settings, start: datetime, end: datetime) -> History:
    """From the first reading that counts after `start`, up to `end`."""
    variables = MODEL_VARIABLES if settings.uses_maximus else MODEL_VARIABLES_USED
    with reading(home) as db:
        hourly = load_hourly(db, history_start(settings, start), end)
        first = from_stamp(hourly.time[0]) if len(hourly) else end
        rows = load_model_rows(db, settings.forecast.model, first - DAY, end + DAY, variables=variables)
    return History.between(first, end, hourly, rows, settings.site.latitude, settings.site.longitude)
