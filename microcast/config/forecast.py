from pydantic import Field, SecretStr, field_validator

from microcast.config.section import Section
from microcast.weather_models import WEATHER_MODELS


class Forecast(Section):
    """The weather model that microcast corrects, from Open-Meteo."""

    model: str = Field("icon_d2", description=f"One of {', '.join(WEATHER_MODELS)}.")
    base_url: str = Field("", description="Send every Open-Meteo request to this host, such as your own instance.")
    api_key: SecretStr = Field(SecretStr(""), description="Only for Open-Meteo's paid plans.")

    @field_validator("model")
    @classmethod
    def _is_known(cls, model: str) -> str:
        if model not in WEATHER_MODELS:
            raise ValueError(f"should be one of {', '.join(WEATHER_MODELS)}")
        return model

    @field_validator("base_url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        if url and not url.lower().startswith(("http://", "https://")):
            raise ValueError("should start with http:// or https://")
        return url
