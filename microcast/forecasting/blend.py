"""Weights for the members at each lead, from how they did in the weeks before each issue."""

import numpy as np

from microcast.core.series import Floats
from microcast.core.variables import WINDOW_HOURS
from microcast.forecasting.features.model_features import filled
from microcast.forecasting.recency import by_day, days_known, sum_of_days_before

MEMORY_DAYS = 60
HALF_LIFE_DAYS = 30

STARTING_WEIGHTS = {"prior": 0.3, "tuned": 0.5, "ridge": 0.2}
"""Other members start at 0 and must earn their weight."""

INERTIA_HOURS = 75.0
"""How strongly the weights are held to their start. Without it they would chase last week's luck."""

HUBER_CELSIUS = 1.5

# Each lead also learns from the three on either side of it.
_NEIGHBOURS = np.maximum(0.0, 4 - np.abs(np.arange(WINDOW_HOURS)[:, None] - np.arange(WINDOW_HOURS)))
_NEIGHBOURS /= _NEIGHBOURS.sum(axis=1, keepdims=True)


def blend(members: dict[str, Floats], errors: Floats) -> tuple[Floats, Floats]:
    """The blended corrections (issues, 12) and the weights (issues, 12, members), which are at least 0 and sum to 1.

    A member is NaN for issues whose outcome it was trained on, so only forecasts out of sample earn weight.
    """
    corrections = np.stack(list(members.values()), axis=-1)
    present = ~np.isnan(corrections)
    usual = np.array([STARTING_WEIGHTS.get(name, 0.0) for name in members])
    start = usual * present
    start /= start.sum(axis=-1, keepdims=True)
    centre = (start * filled(corrections)).sum(axis=-1)
    departures = filled(corrections - centre[..., None])

    # Least squares in which wild hours count for less. The last column is what the start missed.
    columns = by_day(np.concatenate([departures, (errors - centre)[..., None]], axis=-1)).transpose(0, 2, 1, 3)
    misses = np.abs(columns[..., -1:])
    weighted = filled(columns / np.maximum(misses, HUBER_CELSIUS))
    products = sum_of_days_before(weighted.swapaxes(2, 3) @ filled(columns), HALF_LIFE_DAYS, MEMORY_DAYS)
    products = np.einsum("lk,dkij->dlij", _NEIGHBOURS, products)
    hours = sum_of_days_before((~np.isnan(misses)).sum(axis=2) * 1.0, HALF_LIFE_DAYS, MEMORY_DAYS)
    inertia = INERTIA_HOURS * (products[..., -1, -1:] + 1) / (hours + 1)

    day = days_known(len(errors))
    gram = products[..., :-1, :-1] + inertia[..., None] * np.eye(len(members))
    shares = _best_shares(gram, products[..., :-1, -1], usual / usual.sum())
    # The trace of the start takes over should all the weight lie on a member that is absent.
    weights = shares[day] * present + 1e-9 * start
    weights /= weights.sum(axis=-1, keepdims=True)
    return (weights * filled(corrections)).sum(axis=-1), weights


def _best_shares(gram: Floats, moment: Floats, start: Floats) -> Floats:
    """Minimise δ'·gram·δ - 2·moment·δ over the shares start + δ. A share that comes out negative is held at 0."""
    target = moment + gram @ start
    held = np.zeros(moment.shape, bool)
    for _ in start:
        system = gram + 1e12 * held[..., None] * np.eye(len(start))
        free, even = np.moveaxis(np.linalg.solve(system, np.stack([target, np.ones_like(target)], axis=-1)), -1, 0)
        shares = free + even * (1 - free.sum(axis=-1, keepdims=True)) / even.sum(axis=-1, keepdims=True)
        held |= shares < -1e-6
    return np.asarray(np.maximum(shares, 0))
