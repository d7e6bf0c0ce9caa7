"""Random series and filters, hour by hour along the last axis."""

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from microcast.core.series import Floats

Shape = int | tuple[int, ...]


def lagged(values: Floats, hours: float) -> Floats:
    """The response of something with this time constant."""
    keep = np.exp(-1 / max(hours, 1e-3))
    start = values[..., :1]
    response: Floats = lfilter([1 - keep], [1, -keep], values - start) + start
    return response


def drift(random: Generator, shape: Shape, hours: float, *, smooth: float = 0.0, gusty: bool = False) -> Floats:
    """Noise of about unit variance that remembers for `hours`. `gusty` gives it rare large steps."""
    keep = np.exp(-1 / hours)
    steps = random.standard_t(4, shape) / np.sqrt(2) if gusty else random.standard_normal(shape)
    steps[..., 1:] *= np.sqrt(1 - keep**2)
    return lagged(lfilter([1], [1, -keep], steps), smooth)


def shifted(values: Floats, hours: Floats | float) -> Floats:
    """A one-dimensional series as it would be if it ran `hours` late."""
    clock = np.arange(len(values))
    return np.asarray(np.interp(clock - hours, clock, values))


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def sigmoid(values: Floats) -> Floats:
    squashed: Floats = 0.5 + 0.5 * np.tanh(values / 2)
    return squashed
