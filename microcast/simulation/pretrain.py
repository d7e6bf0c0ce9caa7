"""Train the shipped prior, on simulated stations alone: `python -m microcast.simulation.pretrain`."""

from pathlib import Path

import numpy as np
import torch
import typer
from safetensors.torch import save_file
from torch import Tensor, nn

from microcast.forecasting.features.build import build_features
from microcast.forecasting.features.habits import learn_habits
from microcast.forecasting.features.inputs import PAST_HOURS, build_inputs, outcomes
from microcast.forecasting.members.lstm import Ensemble, ResidualLSTM, disturbed, quantile_loss
from microcast.forecasting.members.networks import PRIOR_FILE
from microcast.learning.fitting import Examples, Recipe, fit
from microcast.simulation.noise import log_uniform
from microcast.simulation.population import draw_station

ISSUES_PER_STATION = 64


class _Noisy(nn.Module):
    """Real inputs never match simulated ones exactly, so the prior must not hang on fine differences."""

    def __init__(self, network: ResidualLSTM) -> None:
        super().__init__()
        self.network = network

    def forward(self, past: Tensor, future: Tensor, corrections: Tensor) -> Tensor:
        state = self.network.encode(disturbed(past, 0.1, 0))
        return self.network.decode(state, disturbed(future, 0.1, 0), corrections)


def simulated_examples(stations: int, seed: int) -> Examples:
    parts = []
    for number in range(stations):
        random = np.random.default_rng([seed, number])
        history = draw_station(random, days=int(log_uniform(random, 8, 110)))
        inputs = build_inputs(history, random.choice(history.station.time[:-1], ISSUES_PER_STATION, replace=False))
        inputs = inputs.take(inputs.complete)
        errors = outcomes(history, inputs) - inputs.raw[:, PAST_HOURS:]
        parts.append([*build_features(inputs, learn_habits(history)).arrays, errors])
    *arrays, errors = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Examples(arrays, errors)


def train_prior(
    output: Path = PRIOR_FILE, seeds: int = 3, stations: int = 5000, steps: int = 8000, units: int = 48
) -> None:
    """Each seed's network gets stations of its own."""
    networks = []
    for seed in range(seeds):
        examples = simulated_examples(stations, seed)
        torch.manual_seed(seed)
        past, future, corrections = (values.shape[-1] for values in examples.inputs)
        networks.append(ResidualLSTM(past, future, corrections, units))
        recipe = Recipe(
            steps_per_epoch=steps,
            learning_rate=4e-3,
            weight_decay=0.1,
            optimiser="adamw",
            schedule="one_cycle",
            seed=seed,
        )
        fit(_Noisy(networks[-1]), examples, recipe, loss=quantile_loss)
        del examples  # 3 GB that the next seed's need.
    save_file(Ensemble(networks).half().state_dict(), output)


if __name__ == "__main__":
    typer.run(train_prior)
