"""The weather models that microcast can correct, by their Open-Meteo ids."""

from typing import NamedTuple


class WeatherModel(NamedTuple):
    label: str
    provider: str


# In order of preference: ICON-D2, then finer grids before coarser ones.
WEATHER_MODELS = {
    "icon_d2": WeatherModel("ICON-D2", "DWD"),
    "meteoswiss_icon_ch1": WeatherModel("ICON-CH1", "MeteoSwiss"),
    "metno_nordic": WeatherModel("MET Nordic", "MET Norway"),
    "ukmo_uk_deterministic_2km": WeatherModel("UKV", "the UK Met Office"),
    "meteofrance_arome_france": WeatherModel("AROME", "Météo-France"),
    "dmi_harmonie_arome_europe": WeatherModel("HARMONIE", "DMI"),
    "ncep_hrrr_conus": WeatherModel("HRRR", "NOAA"),
    "cmc_gem_hrdps": WeatherModel("HRDPS", "Environment Canada"),
    "jma_msm": WeatherModel("MSM", "JMA"),
    "icon_eu": WeatherModel("ICON-EU", "DWD"),
    "ecmwf_ifs": WeatherModel("IFS", "ECMWF"),
    "icon_global": WeatherModel("ICON", "DWD"),
}
