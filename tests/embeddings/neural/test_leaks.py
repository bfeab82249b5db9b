"""No held-out tie reaches the messages, the degrees, the dwell times or the pair features."""

import jax
import numpy as np
import pandas as pd

import bayesnet as bn
from bayesnet.embeddings.neural.examples import Examples
from bayesnet.embeddings.neural.graph import Graph
from bayesnet.embeddings.neural.pair_features import PairFeatures
from tests.click_logs import COLUMNS, PAGES, log, network


def everything_seen(graph, visible):
    weights, messages = graph.tie_weights(visible), np.zeros((2, graph.size, graph.size))
    for sent, to in zip(messages, graph.relations(by_direction=True, loops=False), strict=True):
        np.add.at(sent, (to.receiver[to.slot], to.sender), weights[to.tie])
    pairs = PairFeatures(graph, visible, np.random.default_rng(0)).of_rows(np.arange(graph.size))
    return messages, graph.node_features(visible), pairs


def test_a_tie_masked_in_training_leaves_the_same_trace_as_one_never_logged():
    net = network()
    graph, visible = Graph(net), np.arange(net.n_edges) % 7 > 0
    without = Graph(net.hide(net.edges[~visible]))
    masked, absent = everything_seen(graph, visible), everything_seen(without, np.ones(visible.sum(), bool))
    for one, other, whole in zip(masked, absent, everything_seen(graph, visible | True), strict=True):
        np.testing.assert_allclose(one, other, atol=1e-6)
        assert np.abs(one - whole).max() > 0.1
    assert np.abs(masked[1] - graph.node_features(visible | True))[:, -2:].max(axis=0).min() > 0.01  # dwell


def test_each_step_is_blind_to_its_own_ties_and_to_the_validation_pairs():
    graph, random = Graph(network()), np.random.default_rng(0)
    examples = Examples(graph, random)
    validation = examples.validation(PairFeatures(graph, examples.visible, random))
    reserved = validation.sources * graph.size + validation.targets
    batches = next(examples.rounds(batch=20, negatives=6, informed=True))
    for step in range(len(batches.rows)):
        batch = jax.tree.map(lambda array, step=step: array[step], batches)
        used, visible = batch.share > 0, batch.weights[: graph.keys.size] > 0
        sources, targets = batch.rows[batch.sources[used]], batch.rows[batch.targets[used]]
        keys = sources * graph.size + targets
        np.testing.assert_array_equal(np.isin(keys, graph.keys), batch.tied[used])
        assert batch.tied.any()
        assert not np.isin(keys, reserved).any()
        assert not np.isin(graph.keys[visible], np.r_[keys, reserved]).any()
        _, of_nodes, of_pairs = everything_seen(graph, visible)
        np.testing.assert_array_equal(batch.node_features, of_nodes)
        np.testing.assert_allclose(batch.pair_features[used], of_pairs[sources, targets], atol=1e-5)


def test_logs_that_differ_only_in_hidden_jumps_give_identical_fits():
    known = network().edges.sample(60, random_state=0)[["source", "target"]]
    hidden = [*known.itertuples(index=False, name=None), *((PAGES[at], PAGES[at + 1]) for at in range(10))]
    visits = [
        (1000 + at, page, 1_600_000_000 + 700 * end)
        for at, pair in enumerate(hidden * 3)
        for end, page in enumerate(pair)
    ]
    busier = bn.read_clicks(pd.concat([log(), pd.DataFrame(visits, columns=log().columns)]), **COLUMNS)
    assert busier.n_edges == network().n_edges + 10
    fits = [bn.fit(net.hide(hidden), bn.AFP(steps=16), progress=False) for net in (network(), busier)]
    np.testing.assert_array_equal(*(fit.predict(hidden) for fit in fits))
    pd.testing.assert_frame_equal(*(fit.network.node_data for fit in fits))


def test_informed_negatives_are_drawn_at_their_stated_rates():
    """Weighted by the inverse, each round's non-ties add up to those of the network."""
    graph = Graph(network())
    examples, totals = Examples(graph, np.random.default_rng(0)), []
    rounds = examples.rounds(batch=1024, negatives=6, informed=True)
    for _ in range(6):
        batch = next(rounds)
        totals += list((np.exp(batch.offset) * batch.share * (1 - batch.tied)).sum(axis=1))
    # With the offset, a model that says "as likely as any pair" expects as many ties as were drawn.
    reserved_share_error = np.sqrt(0.1 * 0.9 / graph.size**2) / 0.9
    error = np.hypot(np.std(totals) / np.sqrt(len(totals)), reserved_share_error)
    assert abs(np.mean(totals) - 1) < 4 * error < 0.1
