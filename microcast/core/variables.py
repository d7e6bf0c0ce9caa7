"""The names under which quantities are stored."""

from typing import NamedTuple

HORIZON = 48
"""A forecast reaches this many whole hours after the hour of its issue, or as far as a weather model does."""

WINDOW_HOURS = 12
"""The leads of a scorecard's window, as in the Maximus paper. No forecast is issued with fewer."""


class Variable(NamedTuple):
    """A quantity that is corrected to the station. It is learned as (value + shift) ** power / scale."""

    name: str
    """In the readings, and in a forecast."""
    outcome: str
    """The column of the hourly table against which it is trained and scored."""
    model_name: str
    bounds: tuple[float, float]
    scale: float = 1.0
    """It brings a typical error to about 1, so that one network and one set of constants serve every variable."""
    power: float = 1.0
    shift: float = 0.0


TEMPERATURE = Variable("temperature", "observed", "temperature_2m", (-90, 70))
HUMIDITY = Variable("humidity", "humidity", "relative_humidity_2m", (1, 100), scale=7)
# The root evens out errors that grow with the wind.
WIND_SPEED = Variable("wind_speed", "wind_speed", "wind_speed_10m", (0, 75), scale=0.3, power=0.5, shift=0.5)
VARIABLES = (TEMPERATURE, HUMIDITY, WIND_SPEED)

EXTRA_ESTIMATES = ("humidity", "dew_point", "wind_speed")
"""What a forecast hour gives with a band beside the temperature. The dew point follows from the first and that."""

STATION_VARIABLES = {
    "temperature": "°C",
    "humidity": "%",
    "pressure": "hPa",  # At the station or at sea level, as the source gives it: only its changes are used.
    "wind_speed": "m/s",
    "wind_gust": "m/s",
    "wind_direction": "°",
    "solar_radiation": "W/m²",
    "rain": "mm",  # Since the reading before.
    "rain_counter": "mm",  # A running total that may reset at any time, kept as sent.
}

# Open-Meteo's names. ICON-D2 and CERRA both have all of these, and together they are Maximus's fourth generation.
MODEL_VARIABLES = (
    "temperature_2m",
    "surface_pressure",
    "relative_humidity_2m",
    "wind_speed_10m",
    "precipitation",
    "shortwave_radiation",
    "dew_point_2m",
    "cloud_cover",
    "wind_direction_10m",
    "pressure_msl",
    "wind_gusts_10m",
    "cloud_cover_low",
    "cloud_cover_mid",
    "cloud_cover_high",
    "direct_radiation",
    "diffuse_radiation",
    "shortwave_radiation_instant",
    "sunshine_duration",
    "rain",
    "snowfall",
    "snow_depth",
)


# Each model variable that a station also measures, with the station's name for it.
STAND_INS = {
    "temperature_2m": "temperature",
    "surface_pressure": "pressure",
    "relative_humidity_2m": "humidity",
    "wind_speed_10m": "wind_speed",
    "precipitation": "rain",
}
