"""The residual LSTM: it predicts the weather model's error, over the decay correction."""

from collections.abc import Iterable, Mapping
from typing import Self

import torch
from torch import Tensor, nn

QUANTILES = (0.5, 0.1, 0.9)


class ResidualLSTM(nn.Module):
    """One LSTM reads the past 24 hours and hands its state to a second, which reads the model's coming 12."""

    def __init__(self, past: int, future: int, corrections: int, units: int = 48) -> None:
        super().__init__()
        self.read_past = nn.Sequential(nn.Linear(past, units), nn.SiLU())
        self.read_future = nn.Sequential(nn.Linear(future, units), nn.SiLU())
        self.encoder = nn.LSTM(units, units, batch_first=True)
        self.decoder = nn.LSTM(units, units, batch_first=True)
        last = nn.Linear(2 * units, 3 + corrections)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.head = nn.Sequential(nn.Linear(2 * units, 2 * units), nn.SiLU(), last)

    def forward(self, past: Tensor, future: Tensor, corrections: Tensor) -> Tensor:
        return self.decode(self.encode(past), future, corrections)

    def encode(self, past: Tensor) -> Tensor:
        """(issues, 2, units) of the state that is handed on."""
        _, state = self.encoder(self.read_past(past))
        return torch.cat(state).transpose(0, 1)

    def decode(self, state: Tensor, future: Tensor, corrections: Tensor) -> Tensor:
        """(issues, 12, 3) of the error's `QUANTILES`."""
        coming = self.read_future(future)
        decoded, _ = self.decoder(coming, state.transpose(0, 1).contiguous().chunk(2))
        output = self.head(torch.cat([decoded, coming], dim=-1))
        # Gates on candidate corrections carry over to errors larger than any seen in training; an offset would not.
        median = corrections[..., :2].mean(dim=-1) + output[..., 0] + (output[..., 3:] * corrections).sum(dim=-1)
        below, above = nn.functional.softplus(output[..., 1:3] + 0.5).unbind(dim=-1)
        return torch.stack([median, median.detach() - below, median.detach() + above], dim=-1)


class Ensemble(nn.Module):
    """The mean of networks trained from different seeds."""

    def __init__(self, networks: Iterable[ResidualLSTM]) -> None:
        super().__init__()
        self.networks = list(networks)
        self.seeds = nn.ModuleList(self.networks)

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> Self:
        """The sizes are read off the weights."""
        units, past = weights["seeds.0.read_past.0.weight"].shape
        future, outputs = weights["seeds.0.read_future.0.weight"].shape[1], len(weights["seeds.0.head.2.bias"])
        seeds = {name.split(".")[1] for name in weights}
        ensemble = cls(ResidualLSTM(past, future, outputs - len(QUANTILES), units) for _ in seeds)
        ensemble.load_state_dict(weights)
        return ensemble

    def forward(self, *features: Tensor) -> Tensor:
        return torch.stack([network(*features) for network in self.networks]).mean(dim=0)


def disturbed(values: Tensor, noise: float, dropout: float, random: torch.Generator | None = None) -> Tensor:
    """For training. Each feature is disturbed alike throughout a window, or the LSTM would just average it out."""
    shape = len(values), 1, values.shape[2]
    kept = torch.rand(shape, generator=random) >= dropout
    return values * (kept / (1 - dropout)) + noise * torch.randn(shape, generator=random)


def quantile_loss(predicted: Tensor, target: Tensor) -> Tensor:
    """The pinball loss, in which the median's part is half the absolute error."""
    known = ~target.isnan()
    miss = target.nan_to_num()[..., None] - predicted
    levels = torch.tensor(QUANTILES)
    losses = torch.maximum(levels * miss, (levels - 1) * miss) @ torch.tensor([2.0, 0.5, 0.5])
    return (losses * known).sum() / known.sum().clamp(min=1)
