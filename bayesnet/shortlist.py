"""The likeliest missing links of a network that has too many pairs to score them all."""

from collections.abc import Callable

import numpy as np

from bayesnet.data import Network
from bayesnet.data.ties import pair_keys
from bayesnet.errors import InputError

A_KIND, CROSSED, ROUNDS = 60_000, 200, 3
MOST_LINKS = 20_000


def best_of_shortlist(net: Network, expected: Callable[..., np.ndarray], count: int) -> np.ndarray:
    """(2, count). Score pairs that the ties point to, then cross the best pairs' sources with their targets."""
    if count > MOST_LINKS:
        raise InputError(
            f"Of {net.n_nodes:,} nodes, at most {MOST_LINKS:,} links are ranked. Name a source= for more."
        )
    size, random = net.n_nodes, np.random.default_rng(0)
    adjacency, keys, scores = net.adjacency(), np.empty(0, int), np.empty(0)
    pairs = _suggested(net, A_KIND, random)
    for _ in range(ROUNDS):
        sources, targets = pairs[:, net.can_tie(*pairs)]
        new = np.setdiff1d(pair_keys(sources, targets, size, net.directed), keys)
        new = np.setdiff1d(new, np.ravel_multi_index(adjacency.nonzero(), (size, size)), assume_unique=True)
        keys, scores = np.r_[keys, new], np.r_[scores, expected(*np.divmod(new, size))]
        best = np.stack(np.divmod(keys[np.argsort(-scores, kind="stable")], size))
        pairs = _crossed(*(ends[np.sort(np.unique(ends, return_index=True)[1])] for ends in best))
    return best[:, :count]


def _suggested(net: Network, count: int, random: np.random.Generator) -> np.ndarray:
    """Reversed ties, unobserved pairs, hubs, and the ends of short walks: oftenest those with many paths."""
    tied = net.adjacency() != 0
    ties, either = np.stack(tied.nonzero()), tied + tied.T
    kinds = [_crossed(*(np.argsort(-tied.sum(axis), kind="stable") for axis in (1, 0)))]
    for listed in ((tied < tied.T).nonzero(), net.hidden().nonzero()):
        kinds.append(random.permutation(np.stack(listed), axis=1)[:, :count])
    sources, ends = ties[:, random.integers(ties.shape[1], size=10 * count)]
    for _ in range(2):
        first, last = either.indptr[ends], either.indptr[ends + 1]
        ends = either.indices[random.integers(first, last)]
        keys, walks = np.unique(pair_keys(sources, ends, net.n_nodes, True), return_counts=True)
        found = np.stack(np.divmod(keys[np.argsort(random.random(keys.size) - walks)], net.n_nodes))
        kinds.append(found[:, net.can_tie(*found) & ~tied[found[0], found[1]]][:, :count])
    return np.hstack(kinds)


def _crossed(sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.reshape(np.meshgrid(sources[:CROSSED], targets[:CROSSED]), (2, -1))
