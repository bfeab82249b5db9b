"""Which pairs can be predicted, and which of them are worth showing."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from bayesnet.data import Network
from bayesnet.errors import InputError, check_count


def _can_tie(net: Network, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    modes = net.modes
    return sources != targets if modes is None else modes[sources] != modes[targets]


def locate_possible(net: Network, pairs: Any) -> tuple[np.ndarray, np.ndarray]:
    """The positions of these pairs of ids, each of which must be able to have a tie."""
    sources, targets = net.locate(pairs)
    impossible = np.flatnonzero(~_can_tie(net, sources, targets))
    if impossible.size:
        source, target = net.nodes[[sources[impossible[0]], targets[impossible[0]]]].tolist()
        why = "loops are not modelled" if source == target else "both are in one mode of a two-mode network"
        raise InputError(f"The pair ({source!r}, {target!r}) cannot have a tie: {why}. Leave such pairs out.")
    return sources, targets


def likeliest_unknown(
    net: Network, scores: np.ndarray, count: int, source: Hashable
) -> tuple[np.ndarray, np.ndarray]:
    """The best `count` pairs without a known tie by the N x N `scores`, an undirected pair once."""
    check_count("n", count, least=0)
    everyone = np.arange(net.n_nodes)
    rows = everyone if source is None else np.array([net.position(source)])
    open_pairs = _can_tie(net, rows[:, None], everyone) & ~(net.adjacency()[rows] != 0).toarray()
    if source is None and not net.directed:
        open_pairs = np.triu(open_pairs)
    at, targets = np.nonzero(open_pairs)
    best = np.argsort(-scores[rows[at], targets], kind="stable")[:count]
    return rows[at[best]], targets[best]
