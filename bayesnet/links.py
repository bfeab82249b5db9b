"""Which pairs can be predicted, and which of them are worth showing."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from bayesnet.data import Network
from bayesnet.errors import InputError

PAIRS_A_CHUNK = 2**21


def locate_possible(net: Network, pairs: Any) -> tuple[np.ndarray, np.ndarray]:
    """The positions of these pairs of ids, each of which must be able to have a tie."""
    sources, targets = net.locate(pairs)
    impossible = np.flatnonzero(~net.can_tie(sources, targets))
    if impossible.size:
        source, target = net.nodes[[sources[impossible[0]], targets[impossible[0]]]].tolist()
        why = "loops are not modelled" if source == target else "both are in one mode of a two-mode network"
        raise InputError(f"The pair ({source!r}, {target!r}) cannot have a tie: {why}. Leave such pairs out.")
    return sources, targets


def likeliest_unknown(
    net: Network, row_scores: Callable[[np.ndarray], np.ndarray], count: int, source: Hashable
) -> tuple[np.ndarray, np.ndarray]:
    """The best `count` pairs without a known tie, an undirected pair once. A few rows are scored at a time."""
    size, adjacency = net.n_nodes, net.adjacency()
    everyone = np.arange(size)
    senders = everyone if source is None else np.array([net.position(source)])
    keys, scores, step = np.empty(0, int), np.empty(0), max(1, PAIRS_A_CHUNK // size)
    for start in range(0, senders.size if count else 0, step):
        rows = senders[start : start + step]
        chunk = row_scores(rows)
        wanted = net.can_tie(rows[:, None], everyone)
        wanted[adjacency[rows].nonzero()] = False
        if source is None and not net.directed:
            wanted &= rows[:, None] < everyone
        if scores.size == count:
            wanted &= chunk > scores[-1]
        at, targets = np.nonzero(wanted)
        keys, scores = np.r_[keys, rows[at] * size + targets], np.r_[scores, chunk[at, targets]]
        best = np.argsort(-scores, kind="stable")[:count]
        keys, scores = keys[best], scores[best]
    return np.divmod(keys, size)
