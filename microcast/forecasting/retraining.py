"""Training in an owner's home. It runs in a short-lived process, since torch never gives its memory back."""

import hashlib
from datetime import datetime

import numpy as np
import safetensors.numpy
from filelock import FileLock

from microcast.config import Settings
from microcast.core.files import write_atomically
from microcast.core.home import Home
from microcast.forecasting import registry
from microcast.forecasting.history import load_history, store_doubts
from microcast.forecasting.members.reanalysis import load_reanalysis
from microcast.forecasting.registry import ModelInfo, Registry
from microcast.forecasting.serving import load_networks
from microcast.forecasting.training import Retraining, retrain
from microcast.store.database import writing


def train(home: Home, settings: Settings, now: datetime) -> Retraining:
    """Fit new networks and let the better ones serve. Killed at any moment, it leaves the old ones in place."""
    home.state.mkdir(parents=True, exist_ok=True)
    with FileLock(home.state / "training.lock"):
        networks, serving = load_networks(home, settings)
        reanalysis = load_reanalysis(home, settings, fetch=True) if settings.uses_maximus else None
        history = load_history(home, settings, now - registry.TRAINING_SPAN, now)
        with writing(home) as db:
            store_doubts(db, history, now - registry.TRAINING_SPAN)
        result = retrain(history, networks, settings, reanalysis)
        for key in ((trial.member, trial.variable.name) for trial in result.trials if trial.adopted):
            trained = result.networks[key]
            graph = np.frombuffer(trained.graph.content, np.uint8)
            arrays = {"graph": graph, "record_hours": trained.record_hours, "record": trained.record}
            content = safetensors.numpy.save(arrays)
            serving[key] = ModelInfo(
                member=key[0],
                variable=key[1],
                sha256=hashlib.sha256(content).hexdigest(),
                basis=registry.basis(settings, key[0]),
                trained_at=now,
                trained_until=trained.until,
                hours=result.hours,
                weather_models=trained.models,
                on_reanalysis=trained.on_reanalysis,
            )
            write_atomically(home.models / serving[key].file_name, content)
        hours = sum(registry.trainable_hours(home, settings, now))
        tried = Registry(
            models=(*serving.values(),), tried_at=now, tried_hours=hours, tried_with=registry.recipe(settings)
        )
        registry.write_registry(home, tried)
    return result
