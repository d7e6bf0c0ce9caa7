"""Issuing this hour's forecast and retraining, in an owner's home. Both run in a short-lived process."""

import hashlib
import logging
from dataclasses import replace
from datetime import datetime

import numpy as np
import safetensors.torch
import torch
from filelock import FileLock

from microcast.config import Settings
from microcast.core.errors import NotEnoughDataError
from microcast.core.files import write_atomically
from microcast.core.forecast import Forecast
from microcast.core.home import Home
from microcast.core.series import to_stamp
from microcast.core.times import floor_hour
from microcast.forecasting import registry
from microcast.forecasting.forecaster import LOOK_BACK, forecast_hours
from microcast.forecasting.history import load_history
from microcast.forecasting.members.lstm import Ensemble
from microcast.forecasting.members.maximus import Maximus, load_reanalysis
from microcast.forecasting.members.networks import Networks, Trained
from microcast.forecasting.registry import ModelInfo, Registry
from microcast.forecasting.training import Retraining, retrain
from microcast.store.database import reading, writing
from microcast.store.forecasts import add_forecasts, latest_forecast
from microcast.store.readings import load_readings

log = logging.getLogger(__name__)


def load_networks(home: Home, settings: Settings) -> tuple[Networks, dict[str, ModelInfo]]:
    """Those that are whole and were trained under these settings."""
    networks: Networks = {}
    serving = {}
    for model in registry.read_registry(home).models:
        wanted = model.member == "tuned" or settings.uses_maximus
        if not wanted or model.basis != registry.basis(settings, model.member):
            continue
        if (content := registry.read_weights(home, model)) is None:
            log.warning("%s is damaged. The other members serve until the next training.", model.file_name)
            continue
        weights = safetensors.torch.load(content)
        record = weights.pop("record").numpy()
        network = Maximus(settings.maximus) if model.member == "maximus" else Ensemble.from_weights(weights)
        network.load_state_dict(weights)
        networks[model.member] = Trained(network, model.trained_until, record)
        serving[model.member] = model
    return networks, serving


def compute_forecast(home: Home, settings: Settings, now: datetime) -> Forecast:
    """The forecast for this hour, without storing it. It works on a disk that cannot be written."""
    networks, serving = load_networks(home, settings)
    history = load_history(home, settings, now - LOOK_BACK, now)
    batch = forecast_hours(history, networks, to_stamp(now), to_stamp(now), settings.training.method)
    version = "+".join(model.version for model in serving.values()) or "starter"
    if not (forecasts := batch.forecasts(settings.forecast.model, version)):
        raise NotEnoughDataError(
            f"No stored {settings.model_label} run covers the next 12 hours.",
            "Run `microcast daemon start` to fetch one, or `microcast doctor` if it is running.",
        )
    with reading(home) as db:
        # A station's very first reading may have come since the top of the hour.
        recent = load_readings(db, floor_hour(now), now)["temperature"]
    return forecasts[0] if np.isnan(recent).all() else replace(forecasts[0], station_silent=False)


def issue_forecast(home: Home, settings: Settings, now: datetime) -> Forecast:
    """Store and give the forecast for this hour. If the hour has one already, that one stands."""
    forecast = compute_forecast(home, settings, now)
    with writing(home) as db:
        return forecast if add_forecasts(db, [forecast]) else latest_forecast(db, now) or forecast


def train(home: Home, settings: Settings, now: datetime) -> Retraining:
    """Fit new networks and let the better ones serve. Killed at any moment, it leaves the old ones in place."""
    home.state.mkdir(parents=True, exist_ok=True)
    with FileLock(home.state / "training.lock"):
        networks, serving = load_networks(home, settings)
        reanalysis = load_reanalysis(home, settings, fetch=True) if settings.uses_maximus else None
        history = load_history(home, settings, now - registry.TRAINING_SPAN, now)
        result = retrain(history, networks, settings, reanalysis)
        for member in (trial.member for trial in result.trials if trial.adopted):
            trained = result.networks[member]
            content = safetensors.torch.save(
                trained.network.state_dict() | {"record": torch.from_numpy(trained.record)}
            )
            serving[member] = ModelInfo(
                member=member,
                sha256=hashlib.sha256(content).hexdigest(),
                basis=registry.basis(settings, member),
                trained_at=now,
                trained_until=trained.until,
                hours=result.hours,
            )
            write_atomically(home.models / serving[member].file_name, content)
        hours = registry.trainable_hours(home, settings, now)
        tried = Registry(
            models=(*serving.values(),), tried_at=now, tried_hours=hours, tried_with=registry.recipe(settings)
        )
        registry.write_registry(home, tried)
    return result
