"""Pairs to calibrate on: the folds of a cross-validation over all pairs, without ever listing all pairs."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from bayesnet.data import Network
from bayesnet.data.negatives import NonTies
from bayesnet.data.splits import remove_ties
from bayesnet.embeddings.walk.features import PairFeatures

FOLDS = 10
ENOUGH_TIES, MOST_TIES = 500, 5000
MOST_LISTED_NODES = 400
DRAWS = 12_000 * FOLDS


class Examples(NamedTuple):
    features: np.ndarray
    tied: np.ndarray
    weights: np.ndarray  # how many of the fold's pairs each stands for


class Folds:
    """A pair's fold is a function of random marks on its ends.

    In a directed network half of the pairs share a fold with their reverse, since a prediction may be wanted
    with or without knowledge of it.
    """

    def __init__(self, net: Network, random: np.random.Generator) -> None:
        self._net, self._non_ties = net, NonTies(net)
        self._mark = random.permutation(net.n_nodes) % FOLDS
        self._side = (random.random(net.n_nodes) < 0.5) & net.directed
        self._ties = np.stack(np.divmod(net._ties.keys, net.n_nodes))
        self._tie_fold = self.of(*self._ties)
        held = np.cumsum(np.bincount(self._tie_fold, minlength=FOLDS))
        self.needed = min(FOLDS, 1 + int(np.searchsorted(held, ENOUGH_TIES)))

    def of(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        apart = (self._side[sources] != self._side[targets]) & (sources > targets)
        return (self._mark[sources] + self._mark[targets] + apart) % FOLDS

    def without(self, fold: int) -> Network:
        return remove_ties(self._net, *self._ties[:, self._tie_fold == fold])

    def examples(self, fold: int, features: PairFeatures, random: np.random.Generator) -> Examples:
        """The fold's ties and non-ties, as seen by `features` of the network without it."""
        ties, tie_weights = _at_most(self._ties[:, self._tie_fold == fold], random)
        others, weights = self._non_ties_of(fold, features.directions, random)
        sources, targets = np.hstack([ties, others])
        table = features.of_pairs(sources, targets, self.of(targets, sources) == fold)
        return Examples(table, np.arange(sources.size) < tie_weights.size, np.r_[tie_weights, weights])

    def _non_ties_of(
        self, fold: int, directions: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        net = self._net

        def kept(pairs: np.ndarray) -> np.ndarray:
            at = np.flatnonzero(self.of(*pairs) == fold)
            return at[self._non_ties.holds(*pairs[:, at])]

        if net.n_nodes <= MOST_LISTED_NODES:
            pairs = np.indices((net.n_nodes,) * 2).reshape(2, -1)
            pairs = pairs[:, kept(pairs)]
            pairs = pairs if net.directed else pairs[:, pairs[0] < pairs[1]]
            return pairs, np.ones(pairs.shape[1])
        order = KDTree(directions, leafsize=4, compact_nodes=False).indices
        places = nearby_places(net.n_nodes, DRAWS, random)
        places = places[:, kept(order[places])]
        pairs, weights = order[places], 1 / (DRAWS * nearby_chance(net.n_nodes, places))
        if not net.directed:
            return pairs, weights / 2
        # Ties that are not returned are too few among all pairs to be left to chance.
        returned = np.isin(pairs[1] * net.n_nodes + pairs[0], net._ties.keys)
        reverses, reverse_weights = _at_most(self._ties[::-1, kept(self._ties[::-1])], random)
        return np.hstack([pairs[:, ~returned], reverses]), np.r_[weights[~returned], reverse_weights]


def nearby_places(size: int, count: int, random: np.random.Generator) -> np.ndarray:
    """(2, count) places round a circle: half of the pairs uniform, and half with a log-uniform gap.

    With similar vectors next to each other, this finds the non-ties that look like ties. A uniform sample of
    a large network has almost none, and they decide the highest probabilities.
    """
    first, uniform = random.integers(size, size=count), random.random(count)
    gap = np.r_[1 + (size - 1) * uniform[: count // 2], size ** uniform[count // 2 :]].astype(int)
    return np.stack([first, (first + gap * random.choice([-1, 1], count)) % size])


def nearby_chance(size: int, places: np.ndarray) -> np.ndarray:
    """The probability that one draw of `nearby_places` is each of these ordered pairs."""
    gap = (places[1] - places[0]) % size
    near = (np.log1p(1 / gap) + np.log1p(1 / (size - gap))) / (2 * np.log(size))
    return (1 / (size - 1) + near) / (2 * size)


def _at_most(pairs: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Up to `MOST_TIES` of these pairs, and how many each stands for."""
    count = pairs.shape[1]
    some = pairs[:, random.permutation(count)[:MOST_TIES]]
    return some, np.full(some.shape[1], max(count / MOST_TIES, 1))
