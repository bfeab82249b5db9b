"""EMGC's part: vectors drawn towards nested communities, level by level."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

STEPS = 3  # many more collapse each community to a point
COARSEST_SHARE = 0.3


def group_means(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sizes = np.bincount(labels)
    shares = (1 / sizes[labels]).astype(vectors.dtype)
    return csr_array((shares, (labels, np.arange(labels.size)))) @ vectors


def drawn_together(
    vectors: np.ndarray, labels: np.ndarray, rate: float, negatives: int, random: np.random.Generator
) -> np.ndarray:
    """Each vector z climbs `log sigmoid(z . own) + sum log sigmoid(-z . other)`, over communities' mean vectors."""
    placed = np.flatnonzero(vectors.any(axis=1))  # an isolate stays at zero, and repels no one
    result = vectors.copy()
    if not placed.size:
        return result
    moving, own = vectors[placed], np.unique(labels[placed], return_inverse=True)[1]
    means = group_means(moving, own)

    def towards(targets: np.ndarray, sign: int) -> np.ndarray:
        return (sign * expit(-sign * np.einsum("nd,nd->n", moving, targets)))[:, None] * targets

    for _ in range(STEPS):
        gradient = towards(means[own], 1)
        for _ in range(negatives if len(means) > 1 else 0):
            gradient += towards(means[(own + random.integers(1, len(means), own.size)) % len(means)], -1)
        moving += rate * gradient
    result[placed] = moving
    return result


def merged(stages: list[np.ndarray], coarsest: np.ndarray) -> np.ndarray:
    """The mean of the stages and a share of its coarsest community's, along principal axes, widest first.

    A classifier of elementwise products can then weigh broad structure and fine structure apart.
    """
    mean = sum(stages[1:], stages[0]) / len(stages)
    vectors = mean + COARSEST_SHARE * group_means(mean, coarsest)[coarsest]
    return vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1]
