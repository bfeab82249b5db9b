import pickle
import subprocess
import sys

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesnet.data import Network, as_network
from bayesnet.errors import DataNotice, InputError

EDGES = [("b", "a", 2), ("a", "b", 3), ("a", "c", 5)]
MATRIX = np.array([[0, 2, 0], [3, 0, 5], [0, 0, 0]])


@pytest.fixture
def net():
    return Network.from_edges(EDGES)


def test_nodes_come_in_order_of_appearance_and_rows_send_to_columns(net):
    assert net.nodes.tolist() == ["b", "a", "c"]
    assert (net.adjacency().toarray() == MATRIX).all()
    assert net.directed and net.weighted


def test_repeats_loops_zeros_and_gaps_are_counted(ties):
    edges = [(1, 2, 1), (1, 2, 4), (3, 3, 1), (2, 4, 0), (4, 1, np.nan)]
    net = Network.from_edges(edges, directed=True, nodes=[5, 4, 3, 2, 1])
    assert net.nodes.tolist() == [5, 4, 3, 2, 1]
    assert ties(net) == {(1, 2): 5}
    for line in ("isolates: 3", "repeats merged: 1", "loops set aside: 1", "unobserved pairs: 1"):
        assert line in repr(net)


def test_repeats_without_weights_stay_unweighted():
    assert not Network.from_edges([(1, 2), (1, 2), (2, 1), (2, 3)], directed=False).weighted


def test_weights_that_cancel_are_reported():
    with pytest.warns(DataNotice, match="add up to zero"):
        assert Network.from_edges([(1, 2, 1), (1, 2, -1), (2, 3, 1)], directed=True).n_edges == 1


@pytest.mark.parametrize(
    ("edges", "reason", "expected"),
    [
        ([(1, 2), (2, 3)], "no tie is returned", {(1, 2): 1, (2, 3): 1}),
        ([(1, 2, 4), (2, 1, 4), (3, 3, 1)], "every tie is returned", {(1, 2): 4}),
    ],
)
def test_an_inferred_undirected_network_says_why_from_the_callers_line(edges, reason, expected, ties):
    with pytest.warns(DataNotice, match=f"{reason}.*directed=True") as notices:
        net = Network.from_edges(edges)
    assert [notice.filename for notice in notices] == [__file__]
    assert not net.directed and ties(net) == expected
    assert Network.from_edges(edges, directed=True).directed


@pytest.mark.parametrize("edges", [[(1, 2), (2, 1), (2, 3)], [(1, 2, 1), (2, 1, 2)]])
def test_ties_returned_in_part_or_unequally_are_directed(edges):
    assert Network.from_edges(edges).directed


def test_unequal_directions_add_up_when_made_undirected(ties):
    assert ties(Network.from_edges(EDGES, directed=False)) == {("b", "a"): 5, ("a", "c"): 5}


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(1, 9)), min_size=1))
def test_merging_agrees_with_networkx(edges):
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from(edges)
    expected = nx.to_numpy_array(graph)
    np.fill_diagonal(expected, 0)
    net = Network.from_edges(edges, directed=True)
    assert net.nodes.tolist() == list(graph)
    assert (net.adjacency().toarray() == expected).all()
    folded = Network.from_edges(edges, directed=False).adjacency().toarray()
    assert ((folded > 0) == (expected + expected.T > 0)).all()


@pytest.mark.parametrize(
    "data",
    [
        MATRIX,
        MATRIX.tolist(),
        scipy.sparse.csc_matrix(MATRIX),
        pd.DataFrame(MATRIX),
        pd.DataFrame(MATRIX)[[2, 0, 1]],
        pd.DataFrame(MATRIX, index=list("xyz"), columns=list("xyz"))[list("zxy")],
        pd.DataFrame(MATRIX, index=[7, 8, 9], columns=["7", "8", "9"]),
        pd.DataFrame({"Target": [1, 0, 2], "weight": [2, 3, 5], "Source": [0, 1, 1]}),
        EDGES,
        nx.from_numpy_array(MATRIX, create_using=nx.DiGraph),
        igraph.Graph.Weighted_Adjacency(MATRIX.tolist()),
    ],
)
def test_everything_in_memory_gives_the_same_network(data):
    assert (as_network(data).adjacency().toarray() == MATRIX).all()


def test_nan_is_unobserved_and_an_observed_mirror_wins_when_undirected():
    matrix = np.array([[0, 1, np.nan], [0, np.nan, np.nan], [0, np.nan, 0]])
    assert np.argwhere(Network.from_adjacency(matrix, directed=True).observed()).tolist() == [
        [0, 1],
        [1, 0],
        [2, 0],
    ]
    assert Network.from_adjacency(matrix, directed=False).unobserved.to_numpy().tolist() == [[1, 2]]


def test_tuples_are_ids():
    net = Network.from_networkx(nx.grid_2d_graph(2, 3))
    assert net.position((1, 0)) == 3
    assert [ends.tolist() for ends in net.locate([((0, 1), (1, 2))])] == [[1], [5]]
    assert net.hide(net.edges.iloc[:2]).n_edges == 5
    assert set(net.to_networkx().edges) == set(nx.grid_2d_graph(2, 3).edges)
    assert Network.from_edges([((0, 1), (1, 2))]).nodes.tolist() == [(0, 1), (1, 2)]


@pytest.mark.parametrize(
    "pairs",
    [
        [("a", "c"), ["c", "b"]],
        np.array([["a", "c"], ["c", "b"]]),
        zip("ac", "cb", strict=True),
        pd.DataFrame({"x": ["a", "c"], "y": ["c", "b"]}),
        pd.DataFrame({"TARGET": ["c", "b"], "note": 0, "Source": ["a", "c"]}),
    ],
)
def test_locate(net, pairs):
    assert [ends.tolist() for ends in net.locate(pairs)] == [[1, 2], [2, 0]]


def test_no_pairs_are_no_positions(net):
    assert net.hide([]).n_edges == 3


def test_an_unknown_id_is_named_with_a_hint():
    with pytest.raises(InputError, match=r"'7' is not a node.*mean 7 \(int\)"):
        Network.from_edges([(7, 8)]).locate([("7", 8)])
    with pytest.raises(InputError, match="mean 'Brazil'"):
        Network.from_edges([("Brazil", "Japan")]).position("Brasil")


@pytest.mark.parametrize("pairs", [("ab", "ca"), [("a", "b", "c")], [1, 2], 3, pd.DataFrame(MATRIX)])
def test_what_is_not_pairs_is_refused(net, pairs):
    with pytest.raises(InputError, match="Give pairs as"):
        net.locate(pairs)


@pytest.mark.parametrize("directed", [True, False])
def test_hidden_values_leave_no_trace(directed):
    first = Network.from_edges([(0, 1, 2), (1, 2, 9), (1, 2, 1)], directed=directed, nodes=range(4))
    second = Network.from_edges([(0, 1, 2), (2, 0, 4)], directed=directed, nodes=range(4))
    pairs = [(1, 2), (2, 0)]
    hidden, other = first.hide(pairs), second.hide(pairs)
    pd.testing.assert_frame_equal(hidden.edges, other.edges)
    assert hidden.summary().splitlines()[:7] == other.summary().splitlines()[:7]
    assert not hidden.observed()[1, 2] and hidden.observed()[2, 1] == directed
    assert first.n_edges == 2


def test_two_mode_networks_have_only_cross_pairs():
    net = Network.from_edges([(1, 1), (2, 1), (2, 3)], two_mode=True)
    assert net.nodes.tolist() == ["row 1", "row 2", "column 1", "column 3"]
    assert net.modes.tolist() == [False, False, True, True]
    assert net.n_edges == 3 and net.observed().sum() == 8 and not net.directed


def test_node_data_follow_ids_and_leave_the_original_alone(net):
    more = net.with_node_data(age=pd.Series({"c": 3, "a": 1, "b": 2}), team={"a": "x"}, rank=[7, 8, 9])
    assert more.node_data.loc["a"].tolist() == [1, "x", 8]
    assert more.node_data["team"].isna().sum() == 2
    assert net.node_data.empty
    with pytest.raises(InputError, match="2 values for 3 nodes"):
        net.with_node_data(age=[1, 2])


def test_a_network_cannot_be_changed_and_survives_pickling(net, ties):
    before = ties(net)
    edges, data = net.edges, net.node_data
    edges.loc[0, "weight"] = data["new"] = net.adjacency().data[:] = 99
    with pytest.raises(AttributeError):
        net.directed = False
    assert ties(pickle.loads(pickle.dumps(net))) == before and net.node_data.empty


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (np.ones((3, 4)), "3 rows and 4 columns"),
        (np.ones(3), "shape"),
        ([[0, 1], [1]], "rows of one length"),
        (np.array([[0, np.inf], [0, 0]]), "infinite"),
        (pd.DataFrame(MATRIX, index=list("abc"), columns=list("abd")), "no row of that name: 'd'"),
        (pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}), "row 1: a tie needs two nodes"),
        (nx.Graph(), "no nodes"),
        ({"a": "b"}, "dict is not a network"),
    ],
)
def test_bad_data_are_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        as_network(data)


def test_reading_an_edge_list_imports_no_heavy_library(saved):
    heavy = {"jax", "networkx", "igraph", "scipy.io", "openpyxl"}
    code = f"import sys, bayesnet.data as d; d.read(sys.argv[1]); print({heavy} & set(sys.modules))"
    result = subprocess.run([sys.executable, "-c", code, saved("1 2")], capture_output=True, text=True)
    assert result.stdout.strip() == "set()"


def test_degrees_count_ties_sent_and_received():
    net = Network.from_edges([("b", "a"), ("a", "b"), ("c", "a")], nodes=["c", "a", "lone", "b"])
    assert net.degrees.to_dict() == dict(net.to_networkx().degree) == {"c": 1, "a": 3, "lone": 0, "b": 2}
