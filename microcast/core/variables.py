"""The names under which quantities are stored."""

LEADS = 12
"""A forecast covers this many whole hours after the hour of its issue."""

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
