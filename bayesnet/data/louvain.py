"""Louvain's nested communities, from igraph."""

import random as python_random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy.sparse import csr_array, triu

_IGRAPH_RANDOM = threading.Lock()


@contextmanager
def seeded_igraph(seed: int) -> Iterator[None]:
    """igraph has one generator for the whole process, which by default is Python's."""
    import igraph  # it loads pyplot, which takes a second

    with _IGRAPH_RANDOM:
        igraph.set_random_number_generator(python_random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(python_random)


def louvain_levels(adjacency: csr_array, random: np.random.Generator) -> np.ndarray:
    """(levels, nodes): nested communities, finest first, each level numbered by size. Direction is ignored."""
    import igraph

    ties = triu(adjacency + adjacency.T).tocoo()
    graph = igraph.Graph(adjacency.shape[0], zip(ties.row.tolist(), ties.col.tolist(), strict=True))
    weights = (ties.data / ties.data.max(initial=0)).tolist()
    with seeded_igraph(int(random.integers(2**63))):
        levels = graph.community_multilevel(weights, return_levels=True)
    return np.stack([by_size(np.array(level.membership)) for level in levels] or [np.arange(graph.vcount())])


def by_size(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 for the largest."""
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[groups]
