"""The outlooks' networks, in the papers' shapes but narrower. Each is trained in the units of its data."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from microcast.config.outlook import CnnLstmSettings, DayNetworkSettings, WeeksNetworkSettings
from microcast.core.series import Floats
from microcast.learning.fitting import Examples, Loss, Recipe, absolute_error, fit, predict, squared_error
from microcast.learning.layers import Scaler, dense
from microcast.outlook.calendar import yearly_waves
from microcast.outlook.cases import Cases
from microcast.outlook.day import context, level
from microcast.outlook.pictures import LEAST_DAYS, has_pictures
from microcast.outlook.weeks import DAYS_AHEAD, anomalies, climatology
from microcast.outlook.year import recent_months
from microcast.scoring.metrics import mean


class Scaled(nn.Module):
    """A network that works on z-scores, with the scalers of the examples that it learns from.

    An input of whole numbers holds rows of a table, and passes as it is.
    """

    def __init__(self, body: nn.Module, examples: Examples) -> None:
        super().__init__()
        self.body = body
        self.inputs = nn.ModuleList(
            nn.Identity() if values.dtype.kind == "i" else Scaler.of(values) for values in examples.inputs
        )
        self.targets = Scaler.of(examples.targets)

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.targets.restore(
            self.body(*(scale(values) for scale, values in zip(self.inputs, inputs, strict=True)))
        )


def trained(
    build: Callable[[], nn.Module], examples: Examples, recipe: Recipe, loss: Loss = squared_error
) -> nn.Module:
    torch.manual_seed(recipe.seed)
    network = Scaled(build(), examples)
    fit(network, examples, recipe, loss=loss)
    return network


class Recurrent(nn.Module):
    """From (batch, steps, variables) to what follows, by a dense layer on the last step's state."""

    def __init__(self, layers: nn.RNN | nn.LSTM, outputs: int = 1) -> None:
        super().__init__()
        self.layers, self.output = layers, nn.Linear(layers.hidden_size, outputs)

    def forward(self, steps: Tensor) -> Tensor:
        return torch.as_tensor(self.output(self.layers(steps)[0][:, -1]))


def _build_weeks_network(kind: str, settings: WeeksNetworkSettings) -> nn.Module:
    if kind == "ANN":
        return nn.Sequential(nn.Flatten(), dense((settings.lags, *[settings.units] * settings.layers, 1), nn.Tanh))
    return Recurrent((nn.RNN if kind == "RNN" else nn.LSTM)(1, settings.units, settings.layers, batch_first=True))


def weeks_network(kind: str, settings: WeeksNetworkSettings, past: Cases, cases: Cases, *, seed: int = 0) -> Floats:
    """An ANN, an RNN or an LSTM predicts one day, and is then fed its own answer for 15 days."""

    def lags(cases: Cases) -> Floats:
        return (anomalies(past, cases) if settings.anomalies else cases.inputs["max"])[:, -settings.lags :, None]

    def usual(cases: Cases) -> Floats:
        return climatology(past, cases) * settings.anomalies

    examples = Examples([lags(past)], (past.targets - usual(past))[:, :1])
    # A fixed number of steps in each epoch, so that a long record costs no more than a short one.
    recipe = Recipe(settings.epochs, steps_per_epoch=10, learning_rate=0.01, schedule="one_cycle", seed=seed)
    network = trained(lambda: _build_weeks_network(kind, settings), examples, recipe)
    series = lags(cases)
    for _ in range(DAYS_AHEAD):
        series = np.hstack([series, predict(network, [series[:, -settings.lags :]])[:, None]])
    return usual(cases) + series[:, -DAYS_AHEAD:, 0]


class _CnnLstm(nn.Module):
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
    network = trained(lambda: _CnnLstm(settings.units), examples, recipe)
    return predict(network, [recent_months(cases, settings.months)[..., None]])


# A few years hold only about a thousand days, which a network would memorise without this regularisation.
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


class _PictureBranch(nn.Module):
    """Seven convolutions of 2 by 2 with a stride of 2. Each of a case's pictures is a channel."""

    def __init__(self, pixels: NDArray[np.uint8], steps: int) -> None:
        super().__init__()
        # They stay bytes until a batch needs them, which takes a quarter of the memory.
        self.pixels = torch.from_numpy(pixels)
        self.centre, self.spread = float(pixels.mean()), max(float(pixels[:, ::8, ::8].std()), 1.0)
        filters = (steps, 4, 8, 8, 8, 8, 16, 16)
        self.convolutions = nn.ModuleList(nn.Conv2d(*pair, kernel_size=2, stride=2) for pair in pairwise(filters))
        self.width = filters[-1]
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight)

    def forward(self, rows: Tensor) -> Tensor:
        summaries = []
        # A few at a time and with the channels last, they run three times as fast.
        for batch in torch.split(rows.long(), 16):
            maps = self.pixels[batch].contiguous(memory_format=torch.channels_last).float()
            maps = maps.sub_(self.centre).div_(self.spread)
            for convolution in self.convolutions:
                maps = nn.functional.leaky_relu_(convolution(maps), 0.1)
            summaries.append(maps.flatten(1))
        return torch.cat(summaries)


class _DayNetwork(nn.Module):
    def __init__(self, kind: str, examples: Examples, units: int, pixels: NDArray[np.uint8] | None) -> None:
        super().__init__()
        recent, day_context, *rows = examples.inputs
        self.reader = _READERS[kind](*recent.shape[1:])
        self.pictures = None if pixels is None else _PictureBranch(pixels, rows[0].shape[1])
        width = self.reader.width + day_context.shape[1] + (self.pictures.width if self.pictures else 0)
        self.dense = dense((width, units, units, examples.targets.shape[1]), dropout=_DROPOUT)
        for layer in self.reader.modules():
            if isinstance(layer, nn.Linear):
                nn.init.kaiming_normal_(layer.weight)

    def forward(self, recent: Tensor, day_context: Tensor, rows: Tensor | None = None) -> Tensor:
        if self.training:
            recent = recent + _NOISE * torch.randn_like(recent)
        seen = [self.pictures(rows)] if self.pictures else []
        return torch.as_tensor(self.dense(torch.cat([self.reader(recent), day_context, *seen], dim=1)))


def picture_network(settings: DayNetworkSettings, pixels: NDArray[np.uint8], past: Cases, cases: Cases) -> Floats:
    """The CNN with its branch for pictures, trained on the days that have one. It gives NaN for those that do not."""
    pictured, forecasts = past.take(has_pictures(past)), np.full(cases.dates.shape, np.nan)
    if len(pictured) >= LEAST_DAYS and (wanted := has_pictures(cases)).any():
        forecasts[wanted] = day_network("CNN", settings, pictured, cases.take(wanted), pixels=pixels)
    return forecasts


def day_network(
    kind: str,
    settings: DayNetworkSettings,
    past: Cases,
    cases: Cases,
    *,
    seed: int = 0,
    pixels: NDArray[np.uint8] | None = None,
) -> Floats:
    def inputs(cases: Cases) -> list[Floats]:
        recent = cases.inputs["hours"][:, -24 * settings.days :]
        if settings.input == "daily":
            days = recent.reshape(len(cases), settings.days, 24, -1)
            extremes = [extreme.reduce(days[..., :1], axis=2) for extreme in (np.fmin, np.fmax)]
            recent = np.concatenate([mean(days, axis=2), *extremes], axis=-1)
        rows = [] if pixels is None else [cases.inputs["pictures"]]
        return [recent, np.hstack([context(past, cases), yearly_waves(cases.dates[:, 0])]), *rows]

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
        network = trained(lambda: _DayNetwork(kind, examples, settings.units, pixels), examples, recipe, absolute_error)
        return predict(network, inputs(cases))

    changes = past.targets - level(past)
    tasks = np.hsplit(changes, 1 if settings.multitask else changes.shape[1])
    return level(cases) + np.hstack([forecast(task) for task in tasks])
