"""Training an outlook's network in the units of its data."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from microcast.learning.fitting import Examples, Loss, Recipe, fit, squared_error
from microcast.learning.layers import Scaler


class Scaled(nn.Module):
    """A network that works on z-scores, with the scalers of the examples that it learns from."""

    def __init__(self, body: nn.Module, examples: Examples) -> None:
        super().__init__()
        self.body = body
        self.inputs = nn.ModuleList(Scaler.of(values) for values in examples.inputs)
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
