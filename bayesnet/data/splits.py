"""Holding pairs out of a network. Pairs are node positions, and an undirected one appears once."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data.network import Network
from bayesnet.data.ties import pair_keys
from bayesnet.errors import InputError, check_count

MOST_LISTED_PAIRS = 10_000_000  # above this, a fold holds a sample of the pairs without a tie
NON_TIES_A_TIE = 5


class HeldOut(NamedTuple):
    """Pairs with their true values."""

    sources: np.ndarray
    targets: np.ndarray
    values: np.ndarray  # the tie's weight, or 0
    weights: np.ndarray  # how many of the network's pairs each stands for

    @property
    def tied(self) -> np.ndarray:
        return self.values != 0


class Split(NamedTuple):
    train: Network
    test: HeldOut
    thinning: float = 1.0  # the share of ties left in `train`, where the others look like non-ties


def pair_fold(
    net: Network, fold: int, folds: int = 10, seed: int = 0, *, repeat: int = 0, hide_reverse: bool = False
) -> Split:
    """One fold of a cross-validation over the observed pairs.

    The pairs that could have a tie are listed row by row, and pair m is in fold
    `default_rng(seed).permutation(pairs)[m] % folds`. A fold's pairs are unobserved in training.
    With `hide_reverse`, i -> j and j -> i share a fold.

    Past `MOST_LISTED_PAIRS` the test holds the fold's ties and a weighted sample of non-ties. Marking just
    those as unobserved would point at the ties, so they stay in training, all as non-ties.
    """
    check_count("folds", folds, least=2)
    if not 0 <= fold < folds:
        raise InputError(f"Folds are numbered from 0 to {folds - 1}, not {fold}.")
    random, size = np.random.default_rng([seed, repeat]), net.n_nodes
    ordered = net.directed and not hide_reverse
    if count_possible(net) <= MOST_LISTED_PAIRS:
        keys = possible_keys(net, ordered)
        keys = keys[random.permutation(keys.size) % folds == fold]
        if net.directed and hide_reverse:
            keys = np.union1d(keys, keys % size * size + keys // size)
        test = _held_out(net, np.setdiff1d(keys, net._ties.unobserved, assume_unique=True))
        return Split(hide_at(net, test.sources, test.targets), test)

    absent = pair_keys(*sample_non_ties(net, NON_TIES_A_TIE * net.n_edges, random), size, net.directed)
    keys = np.union1d(net._ties.keys, absent)
    sources, targets = np.divmod(keys, size)
    units, unit = np.unique(pair_keys(sources, targets, size, ordered), return_inverse=True)
    test = _held_out(net, keys[random.permutation(units.size)[unit] % folds == fold])
    weights = np.where(test.tied, 1.0, count_non_ties(net) / max(absent.size, 1))
    train = remove_ties(net, test.sources[test.tied], test.targets[test.tied])
    return Split(train, test._replace(weights=weights), 1 - 1 / folds)


def hold_out_ties(
    net: Network, share: float, seed: int | np.random.Generator = 0, *, keep_forest: bool = False
) -> Split:
    """Remove a share of the ties, and return them in random order.

    They look like non-ties in training, so nothing there can steer around them. With `keep_forest` none is
    taken from a random spanning forest, which may leave fewer than the share to take.
    """
    if not 0 <= share < 1:
        raise InputError(f"The share of ties to hold out must be at least 0 and below 1, not {share!r}.")
    random, keys = np.random.default_rng(seed), net._ties.keys
    free = keys[~_spanning_forest(net, random)] if keep_forest else keys
    test = _held_out(net, random.permutation(free)[: round(share * keys.size)])
    thinning = 1 - test.sources.size / max(keys.size, 1)
    return Split(remove_ties(net, test.sources, test.targets), test, thinning)


def sample_non_ties(
    net: Network, count: int, seed: int | np.random.Generator = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Distinct pairs known to have no tie, uniformly and in random order; all of them if there are fewer."""
    random, size, available = np.random.default_rng(seed), net.n_nodes, count_non_ties(net)
    taken, count = np.union1d(net._ties.keys, net._ties.unobserved), min(count, available)
    if count_possible(net) <= 4 * (count + taken.size):  # rejection would be slow, and the list is short
        found = np.setdiff1d(possible_keys(net, net.directed), taken, assume_unique=True)
        return np.divmod(random.permutation(found)[:count], size)
    found, modes = np.empty(0, np.int64), net.modes
    while found.size < count:
        tries = 16 + (count - found.size) * 5 // 4
        if modes is None:
            sources, targets = random.integers(size, size=(2, tries))
        else:
            ends = np.stack([random.choice(np.flatnonzero(modes == side), tries) for side in (False, True)])
            sources, targets = random.permuted(ends, axis=0)
        keys = pair_keys(sources, targets, size, net.directed)[sources != targets]
        found = np.union1d(found, keys[~np.isin(keys, taken)])
    return np.divmod(random.permutation(found)[:count], size)


def row_fold(count: int, fold: int, folds: int = 10, seed: int = 0, *, repeat: int = 0) -> np.ndarray:
    """True for the rows of a table that this fold holds out."""
    return np.random.default_rng([seed, repeat]).permutation(count) % folds == fold


def hide_at(net: Network, sources: np.ndarray, targets: np.ndarray) -> Network:
    """`net.hide` by position: the pairs become unobserved."""
    return net.hide(pd.DataFrame({"source": net.nodes[sources], "target": net.nodes[targets]}))


def remove_ties(net: Network, sources: np.ndarray, targets: np.ndarray) -> Network:
    """A copy in which these pairs look like any other without a tie."""
    hidden = hide_at(net, sources, targets)
    return replace(hidden, _ties=replace(hidden._ties, unobserved=net._ties.unobserved))


def count_possible(net: Network) -> int:
    """How many pairs could have a tie."""
    size, modes = net.n_nodes, net.modes
    ordered = size * (size - 1) if modes is None else 2 * int(modes.sum()) * int((~modes).sum())
    return ordered if net.directed else ordered // 2


def count_non_ties(net: Network) -> int:
    """How many pairs are known to have no tie."""
    unobserved = net.can_tie(*np.divmod(net._ties.unobserved, net.n_nodes))
    return count_possible(net) - net.n_edges - int(unobserved.sum())


def possible_keys(net: Network, ordered: bool) -> np.ndarray:
    """`source * N + target` of all the pairs that could have a tie, sorted."""
    size, modes = net.n_nodes, net.modes
    if modes is None:
        possible = ~np.eye(size, dtype=bool)
        return np.flatnonzero(possible if ordered else np.triu(possible))
    first, second = np.flatnonzero(modes)[:, None], np.flatnonzero(~modes)
    return np.union1d(pair_keys(first, second, size, ordered), pair_keys(second, first, size, ordered))


def _held_out(net: Network, keys: np.ndarray) -> HeldOut:
    ties, values = net._ties, np.zeros(keys.size)
    tied = np.isin(keys, ties.keys)
    values[tied] = ties.weight[np.searchsorted(ties.keys, keys[tied])]
    sources, targets = np.divmod(keys, net.n_nodes)
    return HeldOut(sources, targets, values, np.ones(keys.size))


def _spanning_forest(net: Network, random: np.random.Generator) -> np.ndarray:
    """True for the ties of a random forest that keeps every weak component connected."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import minimum_spanning_tree

    rank = random.permutation(net.n_edges) + 1
    costs = csr_matrix((rank.astype(float), np.divmod(net._ties.keys, net.n_nodes)), (net.n_nodes,) * 2)
    return np.isin(rank, minimum_spanning_tree(costs).data.astype(int))
