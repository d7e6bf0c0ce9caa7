"""All sections together, and how they are read."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from microcast.config.alerts import AlertsSettings
from microcast.config.forecast import ForecastSettings, MaximusSettings, TrainingSettings
from microcast.config.outlook import OutlookSettings
from microcast.config.sections import (
    ApiSettings,
    BackupSettings,
    DisplaySettings,
    MqttSettings,
    SiteSettings,
)
from microcast.config.station import StationSettings
from microcast.core import weather_models
from microcast.core.errors import ConfigError
from microcast.core.home import Home
from microcast.core.times import midnight


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MICROCAST_", env_nested_delimiter="__", extra="forbid", frozen=True, hide_input_in_errors=True
    )

    # config.toml lists them in this order, with those that owners change first.
    site: SiteSettings
    alerts: AlertsSettings = Field({}, validate_default=True)
    display: DisplaySettings = Field({}, validate_default=True)
    api: ApiSettings = Field({}, validate_default=True)
    mqtt: MqttSettings = Field({}, validate_default=True)
    station: StationSettings = Field({}, validate_default=True)
    backup: BackupSettings = Field({}, validate_default=True)
    forecast: ForecastSettings = Field({}, validate_default=True)
    training: TrainingSettings = Field({}, validate_default=True)
    outlook: OutlookSettings = Field({}, validate_default=True)
    maximus: MaximusSettings = Field({}, validate_default=True)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @property
    def uses_maximus(self) -> bool:
        return self.maximus.enabled or self.training.method == "maximus"

    @property
    def model_label(self) -> str:
        """The configured weather model's name. A stored forecast goes by `label_of` its own model."""
        return self.label_of(self.forecast.model)

    @property
    def credit(self) -> str:
        """The configured weather model's credit. A stored forecast needs `credit_for` the models that made it."""
        return self.credit_for([self.forecast.model])

    def label_of(self, model: str) -> str:
        label = weather_models.label_of(model)
        return f"simulated {label}" if self.site.simulated else label

    def credit_for(self, models: Iterable[str]) -> str:
        """The credit that must be shown with data from these weather models and the station."""
        if self.site.simulated:
            return "Simulated station and weather model."
        return f"{weather_models.credit_for(models)} {self.site.credit}".strip()

    def history_start(self, earliest: datetime) -> datetime:
        """`earliest`, unless the station was moved after it."""
        moved = self.training.history_from
        return max(earliest, midnight(moved, self.site.timezone)) if moved else earliest

    def secrets(self) -> list[str]:
        """Every configured key, so that text from elsewhere can be cleaned of them."""
        values = [value for _, section in self for _, value in section]
        flat = [item for value in values for item in (value if isinstance(value, tuple) else (value,))]
        return [item.get_secret_value() for item in flat if isinstance(item, SecretStr) and item]


def parse_settings(tables: Mapping[str, Any], remedy: str = "Correct it and try again.") -> Settings:
    """Check a config's tables, with the environment's overrides on top."""
    try:
        return Settings(**tables)
    except ValidationError as error:
        faults = "; ".join(_describe(fault) for fault in error.errors())
        raise ConfigError(f"The config is wrong: {faults}.", remedy) from None
    except SettingsError as error:
        raise ConfigError(f"A MICROCAST_ variable is wrong: {error}.", 'Write a list as JSON: ["a", "b"].') from None


def _describe(fault: Mapping[str, Any]) -> str:
    *tables, key = (name for name in fault["loc"] if isinstance(name, str))
    place = f"[{'.'.join(tables)}] {key}" if tables else f"[{key}]"
    known = {"missing": "is missing", "extra_forbidden": "is not a setting"}
    return f"{place} {known.get(fault['type'], fault['msg'].removeprefix('Value error, ').removeprefix('Input '))}"


def _toml_remedy(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The line itself is never quoted, since it may hold a key."""
    number = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    remedies = {
        r"[\xa0\u2000-\u200f\u202f\u3000]": "That line holds an invisible character. Type it again.",
        r"[“”„‘’]": "Text needs straight quotes.",
        r"= *-?\d+,\d": "A number needs a decimal point, and a list needs [brackets].",
    }
    general = 'A line is a [table], a key = value or a # comment. Text needs "quotes", and no key may come twice.'
    return next((remedy for sign, remedy in remedies.items() if re.search(sign, line)), general)


_pinned: list[Settings] = []


def pin_settings(settings: Settings) -> None:
    """Use these for the rest of the process. The daemon's children do, since the file may by now hold a mistake."""
    _pinned[:] = [settings]


def load_settings(home: Home) -> Settings:
    if _pinned:
        return _pinned[0]
    try:
        text = home.config.read_text(encoding="utf-8-sig")
        tables = tomllib.loads(text)
    except FileNotFoundError:
        raise ConfigError(f"There is no config at {home.config}.", "Run `microcast init`.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{home.config} is not UTF-8 text.", "Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{home.config} is not valid TOML: {error}.", _toml_remedy(text, error)) from None
    return parse_settings(tables, f"Correct it in {home.config}; config.example.toml explains every key.")
