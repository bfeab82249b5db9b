from bayesnet import datasets


def test_les_miserables():
    net = datasets.les_miserables()
    assert (net.n_nodes, net.n_edges, net.directed) == (77, 254, False)
    assert net.adjacency()[net.position("Valjean"), net.position("Cosette")] == 31


def test_karate_club():
    net = datasets.karate_club()
    assert net.n_edges == 78
    assert net.node_data["club"].value_counts().to_dict() == {"Mr. Hi": 17, "Officer": 17}


def test_southern_women():
    net = datasets.southern_women()
    assert (net.n_nodes, net.modes.sum(), net.n_edges) == (32, 14, 89)
    assert net.observed().sum() == 2 * 18 * 14
