"""Layers, decoders and pair features against dense computations by hand."""

import jax
import numpy as np
import pytest

import bayesnet as bn
from bayesnet.compiling import call
from bayesnet.embeddings.neural import overlap
from bayesnet.embeddings.neural.decoders import decode, initial_decoder, roles
from bayesnet.embeddings.neural.encoder import apply_layer, initial_layers
from bayesnet.embeddings.neural.graph import Graph
from bayesnet.embeddings.neural.pair_features import PairFeatures

SIZE, WIDTH = 30, 4
RANDOM = np.random.default_rng(0)
TIES = (RANDOM.random((SIZE, SIZE)) < 0.4) * RANDOM.integers(1, 9, (SIZE, SIZE)) * (1 - np.eye(SIZE))
TIES[0], TIES[:, :2] = 0, 0  # an isolate, and a node that only sends
GRAPH = Graph(bn.Network.from_adjacency(TIES, directed=True))
VISIBLE = RANDOM.random(GRAPH.keys.size) < 0.85
SEEN = np.zeros((SIZE, SIZE))
SEEN[GRAPH.sources, GRAPH.targets] = TIES[TIES > 0] / np.median(TIES[TIES > 0]) * VISIBLE
STATES = RANDOM.normal(size=(SIZE, WIDTH))
ROWS = np.array([7, 0, 1, 29, 7])


def by_hand(name, layer, states):
    def shares(scores):
        return scores / np.maximum(scores.sum(1, keepdims=True), 1e-30)

    def attention(number, weights=0):
        liking = (states @ layer["ends"][:, 2 * number])[:, None] + states @ layer["ends"][:, 2 * number + 1]
        liking = liking + layer["weight"][number] * np.log1p(weights)
        return np.exp(np.where(liking > 0, liking, 0.2 * liking))

    either = (SEEN > 0) * 1.0 + (SEEN.T > 0)
    looped = either + np.eye(SIZE)
    mixing = {
        "AFP": lambda: [
            shares(attention(at, weights) * (weights > 0)) for at, weights in enumerate((SEEN.T, SEEN))
        ],
        "RGCN": lambda: [shares(SEEN.T > 0), shares(SEEN > 0)],
        "GCN": lambda: [looped / np.sqrt(np.outer(looped.sum(1), looped.sum(1)))],
        "GAT": lambda: [shares(attention(0) * looped)],
        "GraphSAGE": lambda: [shares(either)],
    }[name]()
    own = 0 if name in ("GCN", "GAT") else states @ layer["own"]
    return (
        layer["bias"] + own + sum(mix @ states @ w for mix, w in zip(mixing, layer["relations"], strict=True))
    )


def layer_and_slope(encoder, inputs, direction, relations, weights):
    """All rows, some rows, and the derivative of a sum of squares along `direction`."""
    gradient = jax.grad(lambda x: (apply_layer(encoder, *x, relations, weights) ** 2).sum())(inputs)
    slope = sum(map(jax.numpy.vdot, jax.tree.leaves(gradient), jax.tree.leaves(direction), strict=True))
    return *(apply_layer(encoder, *inputs, relations, weights, rows) for rows in (None, ROWS)), slope


@pytest.mark.parametrize("name", ["AFP", "RGCN", "GCN", "GAT", "GraphSAGE"])
def test_a_layer_and_its_gradient_match_dense_algebra(name):
    encoder, random = getattr(bn, name)().recipe().encoder, np.random.default_rng(1)
    relations = GRAPH.relations(encoder.by_direction, encoder.loops)
    shapes = initial_layers(encoder, 1, WIDTH, len(relations), random)["layers"][0], STATES
    inputs, direction = (jax.tree.map(lambda x: random.normal(size=x.shape), shapes) for _ in range(2))
    everyone, some, slope = call(
        layer_and_slope, encoder, inputs, direction, relations, GRAPH.tie_weights(VISIBLE)
    )
    np.testing.assert_allclose(everyone, by_hand(name, *inputs), atol=1e-4)
    np.testing.assert_allclose(some, by_hand(name, *inputs)[ROWS], atol=1e-4)
    moved = [jax.tree.map(lambda x, d, by=by: x + by * d, inputs, direction) for by in (1e-7, -1e-7)]
    above, below = ((by_hand(name, *point) ** 2).sum() for point in moved)
    assert slope == pytest.approx((above - below) / 2e-7, rel=1e-3)


def all_scores(kind, parameters, states):
    return decode(kind, parameters, *roles(kind, parameters, states, states), np.empty((SIZE, SIZE, 0)))


@pytest.mark.parametrize("kind", ["distmult", "complex", "transe"])
def test_decoders_match_their_formulas(kind):
    relation = np.array([0.5, -1.0, 2.0, 0.25])
    nodes, turn = STATES[:, :2] + 1j * STATES[:, 2:], relation[:2] + 1j * relation[2:]
    expected = {
        "distmult": STATES @ np.diag(relation) @ STATES.T,
        "complex": (nodes * turn @ nodes.conj().T).real,
        "transe": -np.linalg.norm(STATES[:, None] + relation - STATES, axis=-1),
    }[kind]
    parameters = initial_decoder(kind, WIDTH, 0, RANDOM) | {"relation": relation}
    np.testing.assert_allclose(call(all_scores, kind, parameters, STATES), expected, atol=1e-4)


@pytest.mark.parametrize("at_once", [50, 10**6])
def test_pair_features_match_matrix_products(at_once, monkeypatch):
    for limit in ("LOOKUPS_AT_ONCE", "PATHS_AT_ONCE"):
        monkeypatch.setattr(overlap, limit, at_once)
    features = PairFeatures(GRAPH, VISIBLE, np.random.default_rng(0))
    found = features.of_rows(np.arange(SIZE))
    sources, targets = np.divmod(np.random.default_rng(0).permutation(SIZE**2), SIZE)
    np.testing.assert_allclose(features.of_pairs(sources, targets), found[sources, targets], atol=1e-5)

    def shares(matrix):
        return matrix / np.maximum(matrix.sum(1, keepdims=True), 1e-9)

    near, soft = 1.0 * (SEEN + SEEN.T > 0), np.log1p(SEEN + SEEN.T)
    root = np.sqrt(soft.sum(1))[1:]
    walked = np.linalg.matrix_power(soft[1:, 1:] / np.outer(root, root) + np.eye(SIZE - 1) / 2, 2)
    walked -= np.outer(root, root @ walked) / (root @ root)
    walked /= np.linalg.norm(walked, axis=1, keepdims=True)
    expected = {
        0: near @ shares(near),
        1: near @ near / 1000,
        2: soft @ shares(soft),
        8: SEEN @ shares(SEEN),
        9: SEEN.T @ shares(SEEN),
        10: SEEN.T,
        11: np.pad(walked @ walked.T, (1, 0)),
    }
    for column, values in expected.items():
        np.testing.assert_allclose(found[..., column], values, atol=1e-3 if column == 11 else 1e-5)
