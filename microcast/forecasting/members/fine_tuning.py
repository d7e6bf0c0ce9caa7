"""Tuning the shipped prior to one station."""

import copy
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import torch
from torch import Tensor, nn

from microcast.config.forecast import TrainingSettings
from microcast.forecasting.members.lstm import Ensemble, ResidualLSTM, disturbed, quantile_loss
from microcast.forecasting.members.networks import prior
from microcast.learning.fitting import Examples, Recipe, fit

FULL_EFFORT_HOURS = 24 * 240
"""With less history there are fewer and smaller steps, so that the prior is not tuned away by one spell of weather."""

DROPOUT = 0.2


class _Decoder(nn.Module):
    """The half that is tuned. Keeping the prior's reading of the past halves the cost, and it overfits less."""

    def __init__(self, network: ResidualLSTM, noise: float, random: torch.Generator) -> None:
        super().__init__()
        self.network, self.noise, self.random = network, noise, random

    def forward(self, state: Tensor, future: Tensor, corrections: Tensor) -> Tensor:
        state = state + 2 * self.noise * torch.randn(state.shape, generator=self.random)
        return self.network.decode(state, disturbed(future, self.noise, DROPOUT, self.random), corrections)


def tune_prior(examples: Examples, settings: TrainingSettings) -> Ensemble:
    ensemble = copy.deepcopy(prior())
    # A thread for each network uses the free cores, and none of them ever waits for another.
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(_tune, examples, settings), ensemble.networks, range(len(ensemble.networks))))
    return ensemble


def _tune(examples: Examples, settings: TrainingSettings, network: ResidualLSTM, seed: int) -> None:
    past, *coming = examples.inputs
    with torch.no_grad():
        states = torch.cat([network.encode(part) for part in torch.split(torch.from_numpy(past), 512)])
    effort = min(1, len(examples) / FULL_EFFORT_HOURS)
    recipe = Recipe(
        steps_per_epoch=max(20, round(settings.steps * effort**0.5)),
        batch_size=96,
        learning_rate=settings.learning_rate * effort,
        weight_decay=0.3,
        optimiser="adamw",
        schedule="one_cycle",
    )
    random = torch.Generator().manual_seed(seed)
    encoded = Examples([states.numpy(), *coming], examples.targets)
    fit(_Decoder(network, settings.input_noise, random), encoded, recipe, loss=quantile_loss, random=random)
