from itertools import permutations

import igraph
import numpy as np
import pytest

import bayesnet as bn
from bayesnet.diagnostics.statistics import Measurer
from bayesnet.models.ties import Ties


def measured(net, family=None):
    family = family or bn.Bernoulli()
    ties = Ties.of(net, family)
    return Measurer(ties, family.outcome)(ties.outcome)


@pytest.mark.parametrize(("size", "rate"), [(9, 0.4), (64, 0.03), (150, 0.015)])
@pytest.mark.parametrize("directed", [True, False])
def test_statistics_are_igraphs(size, rate, directed):
    ties = np.random.default_rng(size).random((size, size)) < rate
    net = bn.Network.from_adjacency(ties.astype(int), directed=directed)
    graph, (numbers, histograms) = net.to_igraph(), measured(net)
    expected = {
        "density": graph.density(),
        "isolates": graph.degree().count(0),
        "mean path length": graph.average_path_length(),
        "reachable pairs": (np.isfinite(graph.distances()).sum() - size) / (size * (size - 1)),
    }
    if directed:
        expected |= {"reciprocity": graph.reciprocity(), "in-degree spread": np.std(graph.indegree())}
        np.testing.assert_array_equal(histograms["out-degree"], np.bincount(graph.outdegree()))
    else:
        expected |= {"transitivity": graph.transitivity_undirected(), "degree spread": np.std(graph.degree())}
        assert numbers["mean shared partners"] * net.n_edges == pytest.approx(3 * len(graph.list_triangles()))
    assert {name: numbers[name] for name in expected} == pytest.approx(expected)
    lengths = [count for *_, count in graph.path_length_hist().bins()]
    assert histograms["path length"].tolist() == [0, *lengths]


def test_unobserved_pairs_count_neither_for_nor_against():
    random = np.random.default_rng(1)
    matrix = np.where(random.random((9, 9)) < 0.3, np.nan, random.random((9, 9)) < 0.5)
    numbers = measured(bn.Network.from_adjacency(matrix, directed=True)).numbers
    pairs, triples = list(permutations(range(9), 2)), list(permutations(range(9), 3))
    closing = [matrix[i, j] for i, k, j in triples if matrix[i, k] == matrix[k, j] == 1]
    assert numbers["density"] == pytest.approx(np.nanmean([matrix[pair] for pair in pairs]))
    assert numbers["reciprocity"] == pytest.approx(
        np.nanmean([matrix[j, i] for i, j in pairs if matrix[i, j] == 1])
    )
    assert numbers["transitivity"] == pytest.approx(np.nanmean(closing))


def test_two_modes_are_measured_apart():
    net = bn.datasets.southern_women()
    numbers, graph = measured(net).numbers, net.to_igraph()
    shared = [weight for side in igraph.Graph.bipartite_projection(graph) for weight in side.es["weight"]]
    assert numbers["density"] == pytest.approx(89 / (18 * 14))
    assert numbers["second-mode degree spread"] == pytest.approx(np.std(graph.degree()[18:]))
    assert numbers["mean shared partners"] == pytest.approx(np.mean(shared))
    assert "transitivity" not in numbers


def test_weights_are_measured_over_observed_pairs():
    matrix = np.array([[np.nan, 4, 0], [np.nan, np.nan, 9], [1, 2, np.nan]])
    numbers = measured(bn.Network.from_adjacency(matrix, directed=True), bn.Poisson()).numbers
    assert (numbers["mean weight"], numbers["largest weight"], numbers["density"]) == (3.2, 9, 0.8)
    assert numbers["out-strength spread"] == pytest.approx(np.std([2, 9, 1.5]))
