"""EMGC's part: Louvain's nested communities, and vectors drawn towards them level by level."""

import random as python_random
import threading

import numpy as np
from scipy.sparse import csr_array, triu
from scipy.special import expit

STEPS = 3  # many more collapse each community to a point
COARSEST_SHARE = 0.3

_IGRAPH_RANDOM = threading.Lock()  # igraph has one generator for the whole process


def louvain_levels(adjacency: csr_array, random: np.random.Generator) -> np.ndarray:
    """(levels, nodes): nested communities, finest first, each level numbered by size. Direction is ignored."""
    import igraph

    ties = triu(adjacency + adjacency.T).tocoo()
    graph = igraph.Graph(adjacency.shape[0], zip(ties.row.tolist(), ties.col.tolist(), strict=True))
    weights = (ties.data / ties.data.max(initial=0)).tolist()
    with _IGRAPH_RANDOM:
        igraph.set_random_number_generator(python_random.Random(int(random.integers(2**63))))
        try:
            levels = graph.community_multilevel(weights, return_levels=True)
        finally:
            igraph.set_random_number_generator(python_random)
    return np.stack([by_size(np.array(level.membership)) for level in levels] or [np.arange(graph.vcount())])


def by_size(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 for the largest."""
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[groups]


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
