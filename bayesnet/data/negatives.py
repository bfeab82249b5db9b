"""The one negative sampler: pairs that a network knows to have no tie.

It reads nothing but the network that it is given. A hidden pair is never drawn, whether or not it has a
tie, so the truth about held-out pairs cannot steer training.
"""

import numpy as np

from bayesnet.data.network import Network
from bayesnet.data.ties import pair_keys

NONE = -1  # in place of a target, where a source has no non-tie to offer
REDRAWS = 12


def draw_nodes(weight: np.ndarray, shape: int | tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    """Node positions in proportion to `weight`, tied or not: a skip-gram's noise."""
    return random.choice(len(weight), shape, p=weight / weight.sum(dtype=float))


class NonTies:
    """The observed pairs without a tie, by node position. `splits.sample_non_ties` draws whole pairs."""

    def __init__(self, net: Network) -> None:
        self._net = net
        ties = net._ties
        # The last key is beyond every pair, so that a search always lands on one.
        self._barred = np.append(np.union1d(ties.keys, ties.unobserved), net.n_nodes**2)

    def holds(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Whether each pair is a non-tie. The arguments broadcast."""
        keys = pair_keys(sources, targets, self._net.n_nodes, self._net.directed)
        return self._net.can_tie(sources, targets) & (
            self._barred[np.searchsorted(self._barred, keys)] != keys
        )

    def targets(
        self, sources: np.ndarray, random: np.random.Generator, among: np.ndarray | None = None
    ) -> np.ndarray:
        """For each source, of any shape, a target that it has no tie to, or `NONE` if there is none.

        Targets are uniform over the nodes, or over the entries of `among`. The targets of some ties as
        `among` give degree-matched negatives.
        """
        pool = np.arange(self._net.n_nodes) if among is None else among
        flat = np.ravel(sources)
        found = np.full(flat.size, NONE)
        waiting = np.arange(flat.size if pool.size else 0)
        for _ in range(REDRAWS):
            drawn = pool[random.integers(pool.size, size=waiting.size)]
            good = self.holds(flat[waiting], drawn)
            found[waiting[good]], waiting = drawn[good], waiting[~good]
        # What is left is tied to nearly the whole pool, so its few choices are listed.
        nodes, copies = np.unique(pool if waiting.size else pool[:0], return_counts=True)
        for source in np.unique(flat[waiting]):
            places, weight = waiting[flat[waiting] == source], copies * self.holds(source, nodes)
            if weight.any():
                found[places] = nodes[draw_nodes(weight, places.size, random)]
        return found.reshape(np.shape(sources))
