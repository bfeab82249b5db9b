import networkx as nx
import numpy as np
import pytest

import bayesnet as bn
from bayesnet.data import splits
from bayesnet.data.splits import count_non_ties, hold_out_ties, pair_fold, sample_non_ties


def network(directed, size=30, density=0.15, seed=0):
    random = np.random.default_rng(seed)
    weights = (random.random((size, size)) < density) * random.integers(1, 9, (size, size)).astype(float)
    weights[3, 7] = np.nan
    weights = weights if directed else np.triu(weights) + np.triu(weights).T
    return bn.Network.from_adjacency(weights, directed=directed, nodes=[f"n{-at}" for at in range(size)])


def two_mode():
    return bn.Network.from_adjacency((np.random.default_rng(0).random((40, 25)) < 0.03) * 1, two_mode=True)


def pairs(test):
    return list(zip(test.sources.tolist(), test.targets.tolist(), strict=True))


def observed_pairs(net):
    return sorted(
        map(tuple, np.argwhere(net.observed() if net.directed else np.triu(net.observed())).tolist())
    )


NETWORKS = pytest.mark.parametrize("net", [network(True), network(False), two_mode()], ids=range(3))


def test_folds_follow_the_stated_permutation():
    sources, targets = np.nonzero(~np.eye(30, dtype=bool))
    held = (np.random.default_rng(0).permutation(30 * 29) % 10 == 2) & ((sources != 3) | (targets != 7))
    assert pairs(pair_fold(network(True), 2).test) == list(zip(sources[held], targets[held], strict=True))


@NETWORKS
@pytest.mark.parametrize("hide_reverse", [False, True])
def test_folds_share_out_the_observed_pairs_and_hide_their_own(net, hide_reverse):
    parts = [pair_fold(net, fold, 4, seed=5, repeat=1, hide_reverse=hide_reverse) for fold in range(4)]
    assert sorted(pair for part in parts for pair in pairs(part.test)) == observed_pairs(net)
    for train, test, _ in parts:
        np.testing.assert_array_equal(test.values, net.adjacency().toarray()[test.sources, test.targets])
        assert sorted(observed_pairs(train) + pairs(test)) == observed_pairs(net)
        assert train.observed()[test.targets, test.sources].any() == (net.directed and not hide_reverse)


@NETWORKS
def test_sampled_folds_weigh_as_much_as_all_pairs_and_do_not_mark_their_ties(net, monkeypatch):
    monkeypatch.setattr(splits, "MOST_LISTED_PAIRS", 0)
    parts = [pair_fold(net, fold, 3, hide_reverse=True) for fold in range(3)]
    assert sum(part.test.tied.sum() for part in parts) == net.n_edges
    assert sum(part.test.weights.sum() for part in parts) == pytest.approx(len(observed_pairs(net)))
    unordered = [set(map(frozenset, pairs(part.test))) for part in parts]
    assert len(set.union(*unordered)) == sum(map(len, unordered))
    for train, test, _ in parts:
        assert train.unobserved.equals(net.unobserved)
        assert train.n_edges == net.n_edges - test.tied.sum()
        assert not train.adjacency().toarray()[test.sources, test.targets].any()


@NETWORKS
@pytest.mark.parametrize("count", [10, 10_000])
def test_sampled_non_ties_are_distinct_known_and_uniform(net, count):
    known = set(observed_pairs(net)) - set(map(tuple, np.argwhere(net.adjacency().toarray()).tolist()))
    assert count_non_ties(net) == len(known)
    samples = [list(zip(*sample_non_ties(net, count, seed), strict=True)) for seed in range(40)]
    assert all(len(set(sample) & known) == len(sample) == min(count, len(known)) for sample in samples)
    everything, sampled = np.array(sorted(known)), np.concatenate(samples)
    error = everything.std(0) / np.sqrt(len(sampled))
    assert (np.abs(sampled.mean(0) - everything.mean(0)) < 4 * error).all()


@pytest.mark.parametrize("directed", [False, True])
def test_ties_held_out_outside_a_forest_leave_components_whole(directed):
    net = network(directed, density=0.08)

    def components(net):
        return nx.number_connected_components(net.to_networkx().to_undirected())

    train, test, thinning = hold_out_ties(net, 0.95, keep_forest=True)
    assert components(train) == components(net)
    assert train.n_edges == net.n_nodes - components(net) == net.n_edges - test.tied.sum()
    assert thinning == pytest.approx(train.n_edges / net.n_edges)
    assert hold_out_ties(net, 0.5).test.sources.size == round(net.n_edges / 2)
