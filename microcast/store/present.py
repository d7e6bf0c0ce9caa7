"""What holds at this moment. No numpy here, so that `forecast` answers quickly."""

from dataclasses import replace
from datetime import datetime, tzinfo

from microcast.core.forecast import Extreme, Forecast, period_of
from microcast.core.times import to_stored
from microcast.store.database import Connection
from microcast.store.forecasts import latest_forecast


def current_forecast(db: Connection, zone: tzinfo, now: datetime) -> Forecast | None:
    """The latest forecast, with the readings since its issue counted in its nights and days.

    Otherwise a screen could give a 40 % chance of frost beside a thermometer that reads -0.5 °C.
    """
    forecast = latest_forecast(db, now)
    if forecast is None:
        return None

    def brought_up_to_date(extreme: Extreme) -> Extreme:
        start, end = period_of(extreme.kind, extreme.date, zone)
        if not start <= now < end:
            return extreme
        pick = min if extreme.kind == "low" else max
        # The temperature's flag is the lowest two bits.
        [(since,)] = db.execute(
            f"SELECT {pick.__name__}(temperature) FROM readings WHERE time BETWEEN ? AND ? AND flags & 3 = 0",
            [to_stored(max(start, forecast.issued_at)), to_stored(now)],
        ).fetchall()
        known = [round(each, 2) for each in (extreme.measured, since) if each is not None]
        return replace(extreme, measured=pick(known, default=None))

    return replace(forecast, extremes=tuple(map(brought_up_to_date, forecast.extremes)))
