"""Tomorrow by the MLP, the LSTM and the per-variable CNN, in the paper's shapes but far narrower."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from microcast.config.outlook import DayNetworkSettings
from microcast.core.series import Floats
from microcast.learning.fitting import Examples, Recipe, absolute_error, predict
from microcast.learning.layers import dense
from microcast.outlook.calendar import yearly_waves
from microcast.outlook.cases import Cases
from microcast.outlook.day import context, level
from microcast.outlook.networks import trained
from microcast.scoring.metrics import mean

# A few years hold only about a thousand days, which an unhindered network learns by heart.
_NOISE, _DROPOUT, _WEIGHT_DECAY = 0.3, 0.2, 1.0


class _Mlp(nn.Flatten):
    def __init__(self, steps: int, variables: int) -> None:
        super().__init__()
        self.width = steps * variables


class _Lstm(nn.Module):
    """Three stacked LSTMs, whose output at every step goes on to the dense layers."""

    def __init__(self, steps: int, variables: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(variables, 16, num_layers=3, batch_first=True)
        self.width = steps * 16

    def forward(self, recent: Tensor) -> Tensor:
        states: Tensor = self.lstm(recent)[0]
        return states.flatten(1)


class _Cnn(nn.Module):
    """Filters that run along time within each variable and never across variables, whose order means nothing."""

    def __init__(self, steps: int, variables: int) -> None:
        super().__init__()
        self.halvings, filters = nn.ModuleList(), 1
        for wider in (8, 8, 10, 12):
            if steps < 2:
                break
            # A filter of 2 with a stride of 2 is a linear map of each pair of steps, which runs much faster as one.
            self.halvings.append(nn.Linear(2 * filters, wider))
            steps, filters = (steps + 1) // 2, wider
        self.over_time = nn.Linear(steps * filters, 24)
        self.width = 24 * variables

    def forward(self, recent: Tensor) -> Tensor:
        maps = recent.transpose(1, 2).unsqueeze(-1)
        for halve in self.halvings:
            even = nn.functional.pad(maps, (0, 0, maps.shape[2] % 2, 0))
            maps = halve(even.reshape(*even.shape[:2], -1, 2 * even.shape[3])).relu()
        summary: Tensor = self.over_time(maps.flatten(2))
        return summary.relu().flatten(1)


_READERS: dict[str, Callable[[int, int], _Mlp | _Lstm | _Cnn]] = {"MLP": _Mlp, "LSTM": _Lstm, "CNN": _Cnn}


class _Network(nn.Module):
    def __init__(self, kind: str, examples: Examples, units: int) -> None:
        super().__init__()
        recent, situation = examples.inputs
        self.reader = _READERS[kind](*recent.shape[1:])
        widths = (self.reader.width + situation.shape[1], units, units, examples.targets.shape[1])
        self.dense = dense(widths, dropout=_DROPOUT)
        for layer in self.reader.modules():
            if isinstance(layer, nn.Linear):
                nn.init.kaiming_normal_(layer.weight)

    def forward(self, recent: Tensor, situation: Tensor) -> Tensor:
        if self.training:
            recent = recent + _NOISE * torch.randn_like(recent)
        return torch.as_tensor(self.dense(torch.cat([self.reader(recent), situation], dim=1)))


def day_network(kind: str, settings: DayNetworkSettings, past: Cases, cases: Cases, *, seed: int = 0) -> Floats:
    def inputs(cases: Cases) -> list[Floats]:
        recent = cases.inputs["hours"][:, -24 * settings.days :]
        if settings.input == "daily":
            days = recent.reshape(len(cases), settings.days, 24, -1)
            extremes = [extreme.reduce(days[..., :1], axis=2) for extreme in (np.fmin, np.fmax)]
            recent = np.concatenate([mean(days, axis=2), *extremes], axis=-1)
        return [recent, np.hstack([context(past, cases), yearly_waves(cases.dates[:, 0])])]

    def forecast(changes: Floats) -> Floats:
        examples = Examples(inputs(past), changes)
        recipe = Recipe(
            steps_per_epoch=settings.steps,
            batch_size=64,
            learning_rate=settings.learning_rate,
            weight_decay=_WEIGHT_DECAY,
            optimiser="adamw",
            schedule="one_cycle",
            seed=seed,
        )
        network = trained(lambda: _Network(kind, examples, settings.units), examples, recipe, absolute_error)
        return predict(network, inputs(cases))

    changes = past.targets - level(past)
    tasks = np.hsplit(changes, 1 if settings.multitask else changes.shape[1])
    return level(cases) + np.hstack([forecast(task) for task in tasks])
