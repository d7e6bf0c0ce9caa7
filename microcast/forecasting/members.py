"""The networks that serve, and what every member makes of the same inputs."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from safetensors.torch import load_file
from torch import Tensor, nn

from microcast.forecasting.features import Features
from microcast.forecasting.fitting import predict
from microcast.forecasting.inputs import PAST_HOURS, Inputs
from microcast.forecasting.maximus import Maximus, forecast_maximus
from microcast.forecasting.network import Ensemble
from microcast.series import Floats, to_stamp
from microcast.variables import LEADS

PRIOR_FILE = Path(__file__).with_name("prior.safetensors")

Network = TypeVar("Network", bound=nn.Module)


@dataclass(frozen=True)
class Trained(Generic[Network]):
    network: Network
    until: datetime
    """It has seen no hour after this."""


@dataclass(frozen=True)
class Networks:
    """What has been trained for this station. The prior needs no training and always serves."""

    tuned: Trained[Ensemble] | None = None
    maximus: Trained[Maximus] | None = None


@cache
def prior() -> Ensemble:
    weights: dict[str, Tensor] = load_file(PRIOR_FILE)
    return Ensemble.from_weights(weights)


def tuned_quantiles(trained: Trained[Ensemble], inputs: Inputs, features: Features) -> Floats:
    """(issues, 12, 3), NaN for the issues whose outcome the network may have seen."""
    unseen = inputs.issued_at >= to_stamp(trained.until)
    quantiles = np.full((len(inputs), LEADS, 3), np.nan, np.float32)
    if unseen.any():
        quantiles[unseen] = predict(trained.network, features.take(unseen).arrays)
    return quantiles


def maximus_corrections(trained: Trained[Maximus], inputs: Inputs) -> Floats:
    """(issues, 12), NaN in the same way."""
    corrections = forecast_maximus(trained.network, inputs) - inputs.raw[:, PAST_HOURS:]
    return np.where((inputs.issued_at >= to_stamp(trained.until))[:, None], corrections, np.nan)
