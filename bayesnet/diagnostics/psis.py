"""Pareto-smoothed importance sampling (Vehtari et al., 2024) for many observations at once.

These are ArviZ's figures. ArviZ loops over observations, and a network can have millions.
"""

import math

import numpy as np
from scipy.special import exprel, softmax

LEAST_DRAWS = 25  # a fifth of the draws is the tail, and five points are the least that fit one
PRIOR_SHAPE, PRIOR_POINTS = 0.5, 10
FLAT = 1e-3  # a tail whose log weights span less than this cannot matter


def leave_one_out(log_likelihood: np.ndarray, efficiency: float = 1.0) -> np.ndarray:
    """From (observation, draw), three rows: log predictive density left out and left in, and Pareto k.

    `efficiency` is the effective sample size over the number of draws.
    """
    count = log_likelihood.shape[1]
    length = math.ceil(min(count / 5, 3 * math.sqrt(count / efficiency)))
    ordered = np.sort(log_likelihood, axis=1)
    worst, best = ordered[:, :1], ordered[:, -1:]
    left_in = best[:, 0] + np.log(np.exp(ordered - best).mean(1, dtype=float))

    log_tail = worst.astype(float) - ordered[:, length::-1]  # rising from the cutoff to 0
    cutoff, tail = np.exp(log_tail[:, :1]), np.exp(log_tail[:, 1:])
    with np.errstate(all="ignore"):
        shape, scale = _fit_pareto(tail - cutoff)
        depth = -np.log1p(-np.arange(0.5, length) / length)
        smoothed = np.minimum(cutoff + scale[:, None] * depth * exprel(shape[:, None] * depth), 1)
        fitted = np.isfinite(shape) & (scale > 0)
        raised = np.where(fitted[:, None], np.exp(np.log(smoothed) - log_tail[:, 1:]), 1)
    # Outside the tail a weight is one over the likelihood, so their product is the same for every draw.
    weighted = count - length + raised.sum(1)
    total = np.exp(worst - ordered[:, length:]).sum(1, dtype=float) + (raised * tail).sum(1)
    shape = np.where(fitted, shape, np.where(log_tail[:, 0] > -FLAT, 0, np.inf))
    return np.stack([worst[:, 0] + np.log(weighted / total), left_in, shape])


def _fit_pareto(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Zhang and Stephens' (2009) shape and scale for each row of rising values."""
    length = excess.shape[1]
    points = 30 + math.isqrt(length)
    steps = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    grid = steps / (3 * excess[:, [int(length / 4 + 0.5) - 1]]) + 1 / excess[:, -1:]
    narrow = excess.astype(np.float32)  # this is most of the work, and it only weighs the grid
    shapes = np.stack([np.log1p(-rate[:, None] * narrow).mean(1) for rate in grid.T.astype(np.float32)], 1)
    rate = (grid * softmax(length * (np.log(-grid / shapes) - shapes - 1), axis=1)).sum(1)
    shape = np.log1p(-rate[:, None] * excess).mean(1)
    return (length * shape + PRIOR_POINTS * PRIOR_SHAPE) / (length + PRIOR_POINTS), -shape / rate
