import csv

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from bayesnet.data import Network, read, write_csv


@pytest.fixture
def net():
    net = Network.from_edges(
        [("b", "Zoë", 2.5), ("Zoë", "007", 1)], directed=True, nodes=["007", "lone", "b", "Zoë"]
    )
    return net.with_node_data(community=np.array([0, 1, 1, 2]), x=[0.5, np.nan, 1, 2], name=list("pqrs"))


def test_networkx(net):
    graph = net.to_networkx()
    assert list(graph.edges(data="weight")) == [("b", "Zoë", 2.5), ("Zoë", "007", 1)]
    assert graph.is_directed() and graph.nodes["lone"] == {"community": 1, "name": "q"}


def test_igraph(net):
    graph = net.to_igraph()
    assert graph.get_edgelist() == [(2, 3), (3, 0)] and graph.es["weight"] == [2.5, 1]
    assert graph.vs["name"] == ["007", "lone", "b", "Zoë"] and graph.vs["name_attribute"] == list("pqrs")


def test_graphml_is_read_by_igraph_and_by_us(net, tmp_path, ties):
    net.to_graphml(path := tmp_path / "a.graphml")
    assert igraph.Graph.Read_GraphML(str(path)).vs["community"] == [0, 1, 1, 2]
    back = read(path)
    assert ties(back) == ties(net)
    pd.testing.assert_frame_equal(back.node_data, net.node_data, check_like=True)


def test_modes_survive_every_export(tmp_path):
    net = Network.from_networkx(nx.complete_bipartite_graph(2, 3))
    net.to_graphml(tmp_path / "a")
    for back in (
        read(tmp_path / "a"),
        Network.from_igraph(net.to_igraph()),
        Network.from_networkx(net.to_networkx()),
    ):
        assert back.modes.tolist() == [False, False, True, True, True]


def saved_rows(table, path):
    write_csv(table, path)
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def test_csv_holds_no_formula_and_keeps_numbers(tmp_path):
    table = pd.DataFrame({"=x": [-0.5, 2], "note": pd.Categorical(["@a", "Zoë"]), "mixed": [-3, "\t+1"]})
    assert saved_rows(table.set_axis(pd.Index(["=1+1", "-b"], name="node")), tmp_path / "a.csv") == [
        ["node", "'=x", "note", "mixed"],
        ["'=1+1", "-0.5", "'@a", "-3"],
        ["'-b", "2.0", "Zoë", "'\t+1"],
    ]


def test_csv_leaves_out_a_bare_row_count(tmp_path):
    assert saved_rows(pd.DataFrame({"a": [1]}), tmp_path / "a.csv") == [["a"], ["1"]]
