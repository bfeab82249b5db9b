"""Stephens' relabelling: give each community one name in every draw of every chain."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

MAX_ROUNDS = 20
TELLING_NODES = 2000  # so many say which community is which as well as any number


def label_counts(labels: np.ndarray, communities: int) -> np.ndarray:
    """How many of the (draws, N) labels put each node in each community: (N, K)."""
    cells = np.arange(labels.shape[1]) * communities + labels
    return np.bincount(cells.ravel(), minlength=labels.shape[1] * communities).reshape(-1, communities)


def best_names(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each draw, the new name of each label that gives the highest sum of the (N, K) `scores`, and that sum."""
    (draws, size), communities = labels.shape, scores.shape[1]
    rows = (np.arange(draws)[:, None] * communities + labels).ravel()
    members = csr_array(
        (np.ones(rows.size), (rows, np.tile(np.arange(size), draws))), (draws * communities, size)
    )
    gains = (members @ scores).reshape(draws, communities, communities)
    names = np.array([linear_sum_assignment(gain, maximize=True)[1] for gain in gains])
    return names, np.take_along_axis(gains, names[..., None], 2).sum((1, 2))


def rename(labels: np.ndarray, names: np.ndarray) -> np.ndarray:
    return np.take_along_axis(names, labels, 1)


def telling(labels: np.ndarray) -> np.ndarray:
    """The (draws, N) labels of all nodes or, if they are very many, of a fixed sample."""
    if labels.shape[1] <= TELLING_NODES:
        return labels
    return labels[:, np.sort(np.random.default_rng(0).choice(labels.shape[1], TELLING_NODES, replace=False))]


def stephens(labels: np.ndarray, communities: int) -> np.ndarray:
    """(draws, K) new names that bring each draw closest to the mean of all, in Kullback-Leibler divergence.

    Communities are numbered from the largest down.
    """
    some = telling(labels)
    counts, previous = label_counts(some[-1:], communities), None
    for _ in range(MAX_ROUNDS):
        names, _ = best_names(some, np.log(counts + 0.5))
        previous, counts = counts, label_counts(rename(some, names), communities)
        if np.array_equal(counts, previous):
            break
    sizes = np.bincount(rename(labels, names).ravel(), minlength=communities)
    return np.argsort(np.argsort(-sizes, kind="stable"))[names]


def coassignment(labels: np.ndarray, communities: int) -> np.ndarray:
    """N x N: the share of the (draws, N) labels in which two nodes are together."""
    members = ((labels == community).astype(np.float32) for community in range(communities))
    return np.asarray(sum(member.T @ member for member in members), float) / len(labels)
