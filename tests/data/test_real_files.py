"""Counts published with each data set, less its loops."""

import igraph
import pytest

from bayesnet.data import read

FILES = [
    # path, network, nodes, ties, loops, directed
    ("world_trade/world_trade.paj", None, 80, 998, 0, True),
    ("sampson/SAMPSON.DAT", "SAMPLK2", 18, 57, 0, True),
    ("sampson/Sampson.paj", "Sampson_T4", 18, 33, 0, True),
    ("lazega/ELadv.dat", None, 71, 892, 0, True),
    ("lazega/ELfriend.dat", None, 71, 575, 0, True),
    ("lazega/ELwork.dat", None, 71, 378, 0, False),
    ("polblogs/polblogs.gml.gz", None, 1490, 19022, 3, True),
    ("email_eu_core/email-Eu-core.txt", None, 1005, 24929, 642, True),
    ("celegans/celegansneural.gml", None, 297, 2345, 0, True),
    ("foodweb_baydry/baydry.paj", None, 128, 2137, 0, True),
    ("coleman/out.moreno_highschool_highschool", None, 70, 366, 0, True),
    ("eies/EIES.paj", "Messages", 32, 440, 20, True),
    ("eies/EIES.paj", 1, 48, 695, 0, True),
    ("eies/EIES.paj", 2, 48, 830, 0, True),
    ("cora/cora.cites", None, 2708, 5429, 0, True),
    ("cora/cora_edgelist.txt", None, 2708, 5429, 0, True),
    ("wiki/Wiki_edgelist.txt", None, 2405, 15358, 1165, True),
    ("wiki_pos/wikipedia.ungraph.gz", None, 4777, 92295, 222, False),
    ("facebook/facebook_combined.txt.gz", None, 4039, 88234, 0, False),
    ("dblp_come/Dblp.mat.gz", None, 13184, 47937, 81, False),
    ("blogcatalog/blogcatalog.mat.gz", None, 10312, 333983, 0, False),
    ("nd_www/NDwww.zip", None, 325729, 1469679, 27455, True),
    ("formats/USAir97.net", None, 332, 2126, 0, False),
    ("formats/kansas.net", None, 20, 148, 0, True),
    ("formats/PRISON.DAT", None, 67, 182, 0, True),
    ("formats/Freeman_EIES_network_48actors_Messages.dl", None, 32, 440, 20, True),
    ("formats/lesmis.gml", None, 77, 254, 0, False),
    ("formats/quakers-network.graphml", None, 96, 162, 0, False),
    ("formats/Ragusa16.mtx", None, 24, 71, 10, True),
    ("formats/karate.mtx", None, 34, 78, 0, False),
    ("formats/sorority_matrix_wmissingdata.csv", None, 72, 157, 0, True),
    ("formats/asoiaf-book1-edges.csv", None, 187, 684, 0, False),
    ("formats/dining [Edges].csv", None, 26, 52, 0, True),
    ("formats/wiki-Vote.txt.gz", None, 7115, 103689, 0, True),
    ("formats/foodweb-baydry.konect", None, 128, 2137, 0, True),
]


@pytest.mark.parametrize(("path", "network", "n_nodes", "n_edges", "loops", "directed"), FILES)
def test_counts(shared_data, path, network, n_nodes, n_edges, loops, directed):
    net = read(shared_data / path, network=network)
    assert (net.n_nodes, net.n_edges, net.directed) == (n_nodes, n_edges, directed)
    assert f"loops set aside: {loops:,}\n" in net.summary()


def test_world_trade_runs_from_exporter_to_importer(shared_data):
    net = read(shared_data / "world_trade/world_trade.paj")
    assert net.edges.nlargest(1, "weight").iloc[0, :2].tolist() == ["United States", "Canada"]
    assert net.node_data["Continent"].value_counts().sort_index().tolist() == [9, 17, 27, 9, 3, 15]
    assert net.node_data["World_system_1980"].isna().sum() == 28


def test_weights_agree_with_igraph(shared_data):
    path = shared_data / "formats/USAir97.net"
    expected = igraph.Graph.Read_Pajek(str(path)).get_adjacency_sparse("weight")
    assert (read(path).adjacency() != expected).nnz == 0


def test_the_sororitys_silent_members_are_unobserved(shared_data):
    observed = read(shared_data / "formats/sorority_matrix_wmissingdata.csv").observed()
    assert (~observed.any(axis=1)).sum() == 14


@pytest.mark.parametrize(
    ("path", "nodes", "column", "sizes"),
    [
        ("lazega/ELadv.dat", "lazega/ELattr.dat", "column_3", [48, 19, 4]),
        ("dblp_come/Dblp.mat.gz", "dblp_come/Dblp.labels", "column_1", [2098, 2167, 1973, 5019, 1927]),
        ("formats/dining [Edges].csv", "formats/dining [Nodes].csv", "Label", [1] * 26),
    ],
)
def test_node_tables(shared_data, path, nodes, column, sizes):
    data = read(shared_data / path, nodes=shared_data / nodes).node_data
    assert data[column].value_counts(dropna=False).sort_index().tolist() == sizes
