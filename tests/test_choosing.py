import networkx as nx
import numpy as np
import pytest

import bayesnet as bn
from bayesnet.inference.glance import Glance
from bayesnet.inference.patterns import count_communities
from bayesnet.inference.plan import Plan
from bayesnet.models.ties import Ties
from tests.fits import planted, short_fit


def blocks(communities, seed, directed, size=30):
    rates = 0.04 + 0.36 * np.eye(communities) if communities > 1 else [[0.1]]
    sizes = [size + 4 * at for at in range(communities)] if communities > 1 else [3 * size]
    return bn.Network.from_networkx(nx.stochastic_block_model(sizes, rates, seed=seed, directed=directed))


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("communities", [1, 2, 3, 5])
def test_planted_blocks_stand_out_of_the_noise_and_nothing_else_does(communities, directed):
    found = [count_communities(Ties.of(blocks(communities, seed, directed)), 24) for seed in range(20)]
    assert min(found) == communities
    assert found.count(communities) >= 16


def test_returned_ties_are_not_taken_for_communities():
    nets = (bn.Network.from_networkx(nx.gnm_random_graph(100, 300, seed).to_directed()) for seed in range(10))
    assert [count_communities(Ties.of(net), 24) for net in nets].count(1) >= 8


def test_communities_are_seen_in_the_weights_of_a_complete_network():
    groups = np.arange(75) % 3
    weights = np.random.default_rng(0).normal(size=(75, 75)) + (groups[:, None] == groups) - 4
    net = bn.Network.from_adjacency(weights, directed=True)
    assert count_communities(Ties.of(net, bn.Gaussian()), 24) == 3


def test_rings_are_three_communities_each_with_its_own_space():
    chosen = bn.Auto().choose(planted(), Plan("exact", 2, 150, None, 0), progress=False)
    assert chosen == bn.NESBM(3, degree_corrected=True, learn_scales=True, reciprocity=True)


def test_with_no_model_a_network_without_communities_gets_one():
    fit = short_fit(nx.gnp_random_graph(20, 0.3, seed=1), None)
    assert fit.model.communities == 1
    assert not fit.model.reciprocity


@pytest.mark.parametrize("settings", [{"communities": 0}, {"communities": "3"}, {"family": "cauchy"}])
def test_bad_settings_are_refused_at_once(settings):
    with pytest.raises(bn.InputError):
        bn.Auto(**settings)


@pytest.mark.parametrize(("second", "kind"), [([1, 1, 0, 0], bn.NESBM), ([1, 0, 1, 0], bn.LPCM)])
def test_blocks_that_lead_are_taken_unless_a_second_search_finds_a_rival(second, kind):
    def look(trials):
        return [
            Glance(
                -900 + 500 * isinstance(model, bn.NESBM), count, np.array(second if repeat else [1, 1, 0, 0])
            )
            for model, count, repeat in trials
        ]

    assert bn.Auto(3)._kind_and_count(60, 3, look) == (kind, 3)
