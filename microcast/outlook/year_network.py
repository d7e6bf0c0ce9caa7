"""12 months by the CNN-LSTM."""

import torch
from torch import Tensor, nn

from microcast.config.outlook import CnnLstmSettings
from microcast.core.series import Floats
from microcast.learning.fitting import Examples, Recipe, predict
from microcast.outlook.cases import Cases
from microcast.outlook.networks import Recurrent, trained
from microcast.outlook.year import recent_months


class _Network(nn.Module):
    """Two one-dimensional convolutions, two LSTM layers and a dense layer."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(nn.Conv1d(1, units, 3), nn.ReLU(), nn.Conv1d(units, units, 3), nn.ReLU())
        self.recurrent = Recurrent(nn.LSTM(units, units, num_layers=2, batch_first=True), outputs=12)

    def forward(self, months: Tensor) -> Tensor:
        return torch.as_tensor(self.recurrent(self.convolutions(months.transpose(1, 2)).transpose(1, 2)))


def cnn_lstm(settings: CnnLstmSettings, past: Cases, cases: Cases, *, seed: int = 0) -> Floats:
    examples = Examples([recent_months(past, settings.months)[..., None]], past.targets)
    recipe = Recipe(steps_per_epoch=settings.steps, batch_size=32, learning_rate=0.02, schedule="one_cycle", seed=seed)
    network = trained(lambda: _Network(settings.units), examples, recipe)
    return predict(network, [recent_months(cases, settings.months)[..., None]])
