"""Maximus as published: stacked LSTMs that give the temperature itself, from station readings and the weather model."""

from datetime import datetime
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from microcast.config.forecast import MaximusSettings
from microcast.core.errors import NotEnoughDataError
from microcast.core.series import Series
from microcast.core.variables import TEMPERATURE, WINDOW_HOURS
from microcast.forecasting.features.inputs import History, build_inputs
from microcast.forecasting.members.maximus_inputs import FEATURES_BY_GENERATION, maximus_windows
from microcast.forecasting.members.networks import Graph, Trained
from microcast.forecasting.members.reanalysis import as_history
from microcast.learning.export import export_graph
from microcast.learning.fitting import Examples, Recipe, fit, squared_error
from microcast.learning.layers import Scaler

# The paper's table 8: each LSTM layer's units and the dropout after it.
CONFIGURATIONS = {
    1: ((32, 0.5), (16, 0.5)),
    2: ((64, 0.5), (32, 0.5)),
    3: ((128, 0.5), (64, 0.2), (64, 0.0)),
    4: ((128, 0.5), (32, 0.5)),
    5: ((64, 0.5), (32, 0.2)),
    6: ((128, 0.5), (64, 0.2)),
    7: ((128, 0.2), (64, 0.2)),
    8: ((256, 0.2), (128, 0.2)),
    9: ((256, 0.4), (128, 0.4)),
}

HOURS_IN_YEAR = 8760
FEWEST_WINDOWS = 48


class Maximus(nn.Module):
    on_reanalysis = False
    """Whether it learnt from reanalysis rather than from the station."""

    def __init__(self, settings: MaximusSettings) -> None:
        super().__init__()
        self.settings = settings
        features = FEATURES_BY_GENERATION[settings.generation]
        units, dropouts = zip(*CONFIGURATIONS[settings.configuration], strict=True)
        self.features, self.temperature = Scaler(features), Scaler(1)
        self.lstms = nn.ModuleList(nn.LSTM(*sizes, batch_first=True) for sizes in pairwise((features, *units)))
        self.dropouts = nn.ModuleList(nn.Dropout(share) for share in dropouts)
        self.dense = nn.Linear(units[-1], WINDOW_HOURS)

    def forward(self, windows: Tensor) -> Tensor:
        state = self.features(windows)
        for lstm, dropout in zip(self.lstms, self.dropouts, strict=True):
            # The paper's ReLU stands after each layer: inside the cell it made several of the paper's runs diverge.
            state = dropout(lstm(state)[0].relu())
        return self.temperature.restore(self.dense(state[:, -1]))


def train_maximus(settings: MaximusSettings, history: History, reanalysis: Series | None) -> Maximus:
    """On the reanalysis if there is any from before the history's end, otherwise on the history itself."""
    examples = None
    if reanalysis is not None and settings.source == "reanalysis":
        known = reanalysis.take(reanalysis.time <= history.station.time[-1])
        if len(known):
            examples = _examples(settings, as_history(known, history.latitude, history.longitude))
    on_reanalysis = examples is not None
    examples = examples or _examples(settings, history)
    if examples is None:
        raise NotEnoughDataError(
            "Maximus has neither reanalysis nor three days of readings to learn from.", "Run `microcast backfill`."
        )

    torch.manual_seed(0)
    network = Maximus(settings)
    network.on_reanalysis = on_reanalysis
    network.features.learn(examples.inputs[0])
    network.temperature.learn(examples.targets)
    # Every fifth stretch decides when to stop. The last fifth of a year would be a season that it has never met.
    stretch = min(7 * 24, len(examples) // 5)
    held_out = np.arange(len(examples)) // stretch % 5 == 4
    recipe = Recipe(
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        schedule="plateau",
        patience=settings.patience,
    )
    fit(network, examples.take(~held_out), recipe, loss=squared_error, validation=examples.take(held_out))
    return network


def export_maximus(network: Maximus, until: datetime) -> Trained:
    """Its graph gives (issues, 12) in °C."""
    settings = network.settings
    graph = Graph(export_graph(network, [(settings.window, FEATURES_BY_GENERATION[settings.generation])]))
    return Trained(graph, until, maximus=settings, on_reanalysis=network.on_reanalysis)


def _examples(settings: MaximusSettings, history: History) -> Examples | None:
    measured = history.station.time[~np.isnan(history.station["temperature"])]
    inputs = build_inputs(history, measured[-settings.years * HOURS_IN_YEAR :], WINDOW_HOURS)
    targets = inputs.outcomes(TEMPERATURE.outcome)
    usable = np.flatnonzero(np.isfinite(targets).any(axis=1))
    if len(usable) < FEWEST_WINDOWS:
        return None
    return Examples([maximus_windows(settings, inputs.take(usable))], targets[usable])
