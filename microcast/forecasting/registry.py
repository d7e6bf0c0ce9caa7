"""Which trained networks serve: a JSON file beside their weights. Nothing here needs torch."""

import hashlib
import json
import logging
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, ValidationError

from microcast.config import Settings
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.core.times import Span
from microcast.store.companions import stored_companions
from microcast.store.database import reading
from microcast.store.model_rows import overlap

log = logging.getLogger(__name__)

HELD_OUT_HOURS = 7 * 24
FEWEST_HOURS = 21 * 24
TRAINING_SPAN = timedelta(days=730)
"""Older readings add little, and leaving them out keeps the cost of training the same for ever."""
RETRAIN_AFTER = timedelta(days=7)
RETRAIN_ON_GROWTH = 1.25


class ModelInfo(BaseModel, frozen=True):
    member: str
    variable: str = "temperature"
    sha256: str
    basis: str
    """The settings that it was trained under. Under others it no longer serves."""
    trained_at: datetime
    trained_until: datetime
    hours: int
    weather_models: tuple[str, ...] = ()
    on_reanalysis: bool = False

    @property
    def version(self) -> str:
        return f"{self.trained_at:%Y%m%d}-{self.sha256[:8]}"

    @property
    def file_name(self) -> str:
        return f"{self.member}-{self.variable}-{self.version}.safetensors"


class Registry(BaseModel, frozen=True):
    format: Literal[1, 2] = 2
    models: tuple[ModelInfo, ...] = ()
    tried_at: datetime | None = None
    tried_hours: int = 0
    tried_with: str = ""


def basis(settings: Settings, member: str) -> str:
    own = settings.maximus.model_dump(exclude={"enabled"}) if member == "maximus" else {}
    return json.dumps([_model_at_place(settings), str(settings.training.history_from), own])


def recipe(settings: Settings) -> str:
    maximus = basis(settings, "maximus") if settings.uses_maximus else ""
    return f"{_model_at_place(settings)} {settings.training.model_dump_json(exclude={'method'})} {maximus}"


def _model_at_place(settings: Settings) -> str:
    """A network learns the errors of one model at one place."""
    site = settings.site
    return f"{settings.forecast.model} at {site.latitude}, {site.longitude}, {site.elevation} m"


def read_registry(home: Home) -> Registry:
    try:
        registry = Registry.model_validate_json((home.models / "serving.json").read_bytes())
    except FileNotFoundError:
        return Registry()
    except ValidationError:
        log.warning("The list of trained models is damaged. The pretrained LSTM serves until the next training.")
        return Registry()
    # Networks of format 1 read other features. With none listed, training is due and makes them anew from the readings.
    return registry if registry.format > 1 else Registry()


def write_registry(home: Home, registry: Registry) -> None:
    """The one step that changes what serves. The weights that it names must be on disk already."""
    write_atomically(home.models / "serving.json", registry.model_dump_json(indent=1).encode())
    for path in home.models.glob("*.safetensors"):
        if path.name not in {model.file_name for model in registry.models}:
            path.unlink()


def read_weights(home: Home, model: ModelInfo) -> bytes | None:
    """None if the file is gone or damaged."""
    path = home.models / model.file_name
    weights = path.read_bytes() if path.exists() else b""
    return weights if hashlib.sha256(weights).hexdigest() == model.sha256 else None


def serving_model(home: Home) -> ModelInfo | None:
    """The LSTM fine-tuned to this station's temperature, if there is one yet."""
    models = (each for each in read_registry(home).models if (each.member, each.variable) == ("tuned", "temperature"))
    return next((model for model in models if read_weights(home, model)), None)


def trainable_hours(home: Home, settings: Settings, now: datetime) -> list[int]:
    """How many hours have a reading beside the reference model, and beside each companion."""
    span = Span(settings.history_start(now - TRAINING_SPAN), now)
    with reading(home) as db:
        models = settings.forecast.model, *stored_companions(db, settings.forecast, span)
        return [overlap(db, model, *span).hours for model in models]


def training_is_due(home: Home, settings: Settings, now: datetime) -> bool:
    hours, registry = trainable_hours(home, settings, now), read_registry(home)
    # The last day's outcomes are still open.
    return hours[0] >= FEWEST_HOURS + 24 and (
        registry.tried_at is None
        or abs(now - registry.tried_at) >= RETRAIN_AFTER
        or sum(hours) >= RETRAIN_ON_GROWTH * registry.tried_hours
        or registry.tried_with != recipe(settings)
        or not all(read_weights(home, model) for model in registry.models)
    )
