"""The weather models that microcast can correct, by their Open-Meteo ids."""

from datetime import date
from typing import NamedTuple


class WeatherModel(NamedTuple):
    label: str
    provider: str
    folder: str
    """Where Open-Meteo keeps its meta.json."""
    archived_run_hours: int
    """The hours between the runs that Open-Meteo keeps. It is never less than 3."""
    delay_hours: int
    """The assumed time to publish a run. Overestimate: too short a delay leaks future data into backtests."""
    stitched_from: date
    runs_from: date = date(2026, 4, 2)


# In order of preference: ICON-D2, then finer grids before coarser ones.
WEATHER_MODELS = {
    "icon_d2": WeatherModel("ICON-D2", "DWD", "dwd_icon_d2", 3, 2, date(2022, 11, 24)),
    "meteoswiss_icon_ch1": WeatherModel("ICON-CH1", "MeteoSwiss", "meteoswiss_icon_ch1", 3, 3, date(2025, 7, 29)),
    "metno_nordic": WeatherModel("MET Nordic", "MET Norway", "metno_nordic_pp", 3, 2, date(2022, 11, 15)),
    "ukmo_uk_deterministic_2km": WeatherModel(
        "UKV", "the UK Met Office", "ukmo_uk_deterministic_2km", 3, 7, date(2022, 3, 1)
    ),
    "meteofrance_arome_france": WeatherModel(
        "AROME", "Météo-France", "meteofrance_arome_france0025", 3, 6, date(2024, 1, 2)
    ),
    "dmi_harmonie_arome_europe": WeatherModel("HARMONIE", "DMI", "dmi_harmonie_arome_europe", 3, 4, date(2024, 7, 1)),
    "ncep_hrrr_conus": WeatherModel("HRRR", "NOAA", "ncep_hrrr_conus", 3, 3, date(2018, 1, 1)),
    "cmc_gem_hrdps": WeatherModel("HRDPS", "Environment Canada", "cmc_gem_hrdps", 6, 6, date(2023, 3, 3)),
    "jma_msm": WeatherModel("MSM", "JMA", "jma_msm", 3, 5, date(2016, 1, 1)),
    "icon_eu": WeatherModel("ICON-EU", "DWD", "dwd_icon_eu", 3, 4, date(2022, 11, 24)),
    "ecmwf_ifs": WeatherModel("IFS", "ECMWF", "ecmwf_ifs", 6, 8, date(2017, 1, 1), date(2024, 3, 14)),
    "icon_global": WeatherModel("ICON", "DWD", "dwd_icon", 6, 5, date(2022, 11, 24)),
}
