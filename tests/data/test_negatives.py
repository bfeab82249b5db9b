import numpy as np
import pytest

import bayesnet as bn
from bayesnet.data.negatives import NONE, NonTies


def network(kind, density=0.3):
    random = np.random.default_rng(0)
    ties = (random.random((9, 5) if kind == "two-mode" else (14, 14)) < density).astype(float)
    ties[random.random(ties.shape) < 0.1] = np.nan
    if kind == "undirected":
        ties = np.triu(ties) + np.triu(ties).T
    return bn.Network.from_adjacency(ties, directed=kind == "directed", two_mode=kind == "two-mode")


def absent(net):
    return net.observed() & (net.adjacency().toarray() == 0)


@pytest.mark.parametrize("kind", ["directed", "undirected", "two-mode"])
def test_non_ties_are_the_observed_pairs_without_a_tie(kind):
    net, nodes = network(kind), np.arange(14)
    np.testing.assert_array_equal(NonTies(net).holds(nodes[:, None], nodes), absent(net))


@pytest.mark.parametrize("density", [0.3, 0.9])
def test_targets_follow_the_pool_among_each_sources_non_ties(density):
    net, pool = network("directed", density), np.repeat(np.arange(14), np.arange(14) % 4)
    drawn = NonTies(net).targets(np.tile(np.arange(14), (30_000, 1)), np.random.default_rng(0), among=pool)
    for source, weight in enumerate(absent(net) * np.bincount(pool)):
        if not weight.any():
            assert (drawn[:, source] == NONE).all()
            continue
        share = weight / weight.sum()
        error = np.sqrt(share * (1 - share) / 30_000)
        assert (np.abs(np.bincount(drawn[:, source], minlength=14) / 30_000 - share) <= 4 * error).all()


def test_the_truth_about_hidden_pairs_changes_nothing():
    ties = np.random.default_rng(0).random((14, 14)) < 0.3
    hidden = np.array([(at, (at + step) % 14) for at in range(10) for step in (1, 5)])
    flipped = ties.copy()
    flipped[*hidden.T] ^= True
    draws = []
    for matrix in (ties, flipped):
        sampler = NonTies(bn.Network.from_adjacency(matrix.astype(int), directed=True).hide(hidden))
        draws.append(sampler.targets(np.arange(140) % 14, np.random.default_rng(1)))
    np.testing.assert_array_equal(*draws)
