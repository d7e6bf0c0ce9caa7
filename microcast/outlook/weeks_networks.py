"""15 days by an ANN, an RNN or an LSTM that gives one day, and is then fed its own answer."""

import numpy as np
from torch import nn

from microcast.config.outlook import WeeksNetworkSettings
from microcast.core.series import Floats
from microcast.learning.fitting import Examples, Recipe, predict
from microcast.learning.layers import dense
from microcast.outlook.cases import Cases
from microcast.outlook.networks import Recurrent, trained
from microcast.outlook.weeks import DAYS_AHEAD, anomalies, climatology


def _build(kind: str, settings: WeeksNetworkSettings) -> nn.Module:
    if kind == "ANN":
        return nn.Sequential(nn.Flatten(), dense((settings.lags, *[settings.units] * settings.layers, 1), nn.Tanh))
    return Recurrent((nn.RNN if kind == "RNN" else nn.LSTM)(1, settings.units, settings.layers, batch_first=True))


def weeks_network(kind: str, settings: WeeksNetworkSettings, past: Cases, cases: Cases, *, seed: int = 0) -> Floats:
    def lags(cases: Cases) -> Floats:
        return (anomalies(past, cases) if settings.anomalies else cases.inputs["max"])[:, -settings.lags :, None]

    def usual(cases: Cases) -> Floats:
        return climatology(past, cases) * settings.anomalies

    examples = Examples([lags(past)], (past.targets - usual(past))[:, :1])
    # A fixed number of steps in each epoch, so that a long record costs no more than a short one.
    recipe = Recipe(settings.epochs, steps_per_epoch=10, learning_rate=0.01, schedule="one_cycle", seed=seed)
    network = trained(lambda: _build(kind, settings), examples, recipe)
    series = lags(cases)
    for _ in range(DAYS_AHEAD):
        series = np.hstack([series, predict(network, [series[:, -settings.lags :]])[:, None]])
    return usual(cases) + series[:, -DAYS_AHEAD:, 0]
