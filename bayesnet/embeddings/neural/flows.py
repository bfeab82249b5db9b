"""Where attention goes: sums over each source's row of scores, a few rows at a time."""

from collections.abc import Iterator

import numpy as np

from bayesnet.data import Network
from bayesnet.links import PAIRS_A_CHUNK


def row_chunks(sources: np.ndarray, n_nodes: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Some distinct sources, the places in `sources` that name them, and which of them each place names."""
    order = np.argsort(sources, kind="stable")
    rows, starts = np.unique(sources[order], return_index=True)
    step = max(1, PAIRS_A_CHUNK // n_nodes)
    for first, places in zip(range(0, rows.size, step), np.split(order, starts[step::step]), strict=False):
        chunk = rows[first : first + step]
        yield chunk, places, np.searchsorted(chunk, sources[places])


def shares_of_new_ties(net: Network, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each row of `scores` as shares of its total over the targets that it could have a new tie to."""
    shares = scores * net.can_tie(rows[:, None], np.arange(net.n_nodes))
    shares[net.adjacency()[rows].nonzero()] = 0
    totals = shares.sum(axis=1, keepdims=True)
    shares /= np.where(totals > 0, totals, 1)
    return shares
