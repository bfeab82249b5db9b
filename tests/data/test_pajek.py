import igraph
import networkx as nx
import pytest

from bayesnet.data import read
from bayesnet.errors import InputError

PROJECT = """% a comment
*partition Team.clu
*vertices 3
1
% another
9999998
2
*Network Work
*Vertices 3
 2 "Bo  " 0.1 0.2 0.5 ic Red
 1 "Al Li" [1-*]
*Arcs :1 "advice"
1 2 2.5 c Blue
2 3 [2-4]
3 1 c Red
*Edges :2 "lunch"
1 3

*Network Small
*Vertices 2
*Matrix
0 4
1 0
*Vector Income
*Vertices 3
1.5
20000000
3
"""


def test_a_project_names_its_networks(read_text):
    with pytest.raises(InputError, match=r"holds 3 networks.*'advice', 'lunch', 'Small'"):
        read_text(PROJECT)
    with pytest.raises(InputError, match="no one network called 'dinner'"):
        read_text(PROJECT, network="dinner")


def test_relations_partitions_and_vectors(read_text, ties):
    advice, lunch, small = (read_text(PROJECT, network=name) for name in ("Advice", 2, "3"))
    assert ties(advice) == {("Al Li", "Bo"): 2.5, ("Bo", "3"): 1, ("3", "Al Li"): 1} and advice.directed
    assert ties(lunch) == {("Al Li", "3"): 1} and not lunch.directed
    assert advice.node_data["Team"].fillna(-1).tolist() == [1, -1, 2]
    assert advice.node_data.loc["Bo", ["x", "y", "Income"]].tolist() == [0.1, 0.2, 2e7]
    assert ties(small) == {(1, 2): 4, (2, 1): 1} and small.node_data.empty


def test_relations_marked_on_each_line(read_text, ties):
    text = '*Vertices 3\n*Arcs :1 "likes"\n*Arcs :2 "fears"\n*Arcs\n1: 1 2 3\n2: 3 1\n1: 2 3 4\n'
    assert ties(read_text(text, network="likes")) == {(1, 2): 3, (2, 3): 4}
    assert ties(read_text(text, network="fears")) == {(3, 1): 1}


def test_lists_and_edges_among_arcs(read_text, ties):
    net = read_text("*Vertices 5\n*Arcslist\n1 2 3\n\n4\n3 2\n*Edgeslist\n4 1")
    assert set(ties(net)) == {(1, 2), (1, 3), (3, 2), (4, 1), (1, 4)} and net.n_nodes == 5


@pytest.mark.parametrize(
    "section", ["*Edges\n1 3\n1 5\n2 4", "*Arcs\n1 3\n1 5\n2 4", "*Matrix\n1 0 1\n0 1 0"]
)
def test_two_mode(section, saved, ties):
    net = read(saved(f"*Vertices 5 2\n{section}\n*Partition p\n*Vertices 3\n7\n8\n9", "davis [1].net"))
    assert set(ties(net)) == {(1, 3), (1, 5), (2, 4)} and not net.directed
    assert net.observed().sum() == 12
    assert net.node_data["p"].fillna(0).tolist() == [0, 0, 7, 8, 9]


def test_repeated_labels_are_kept_as_an_attribute(read_text):
    net = read_text('*Vertices 2\n1 "Li"\n2 "Li"\n*Edges\n1 2')
    assert net.node_data["label"].to_dict() == {1: "Li", 2: "Li"}


def test_what_other_libraries_write(tmp_path, ties):
    expected = {("a b", "c"): 2, ("c", "d"): 0.5}
    graph = nx.DiGraph((*pair, {"weight": weight}) for pair, weight in expected.items())
    nx.write_pajek(graph, tmp_path / "a.net")
    assert ties(read(tmp_path / "a.net")) == expected
    other = igraph.Graph.from_networkx(graph)
    other.vs["name"] = other.vs["id"] = list(graph)
    other.write_pajek(str(tmp_path / "b.net"))
    assert ties(read(tmp_path / "b.net")) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("*Vertices 1000000000\n*Arcs\n1 2", "1,000,000,000 nodes is more than the limit"),
        ("*Vertices many", "line 1: write"),
        ("*Vertices 2\n*Arcs\n1 2\n1 3", "line 4: there is no node 3"),
        ("*Vertices 2\n*Arcs\n0 1", "line 3: there is no node 0"),
        ("*Vertices 2\n*Arcs\n1 2\n1", "line 4: a tie needs two"),
        ("*Vertices 2\n*Arcs\n1 2 heavy", 'line 3: "heavy" is not a number'),
        ("*Vertices 2\n*Arcslist\n1 x", "line 3: .* not a list"),
        ('*Vertices 2\n1 "a"\n1 "b"', "line 3: a vertex line"),
        ("*Vertices 2\n*Matrix\n0 1 1", "4 values should follow, and 3 do"),
        ("*Vertices 2\n*Arks\n1 2", r"line 2: \*Arks"),
        ("*Vertices 3 2\n*Edges\n1 2", "within one mode"),
        ("*Vertices 2\n1\n2\n2", "line 4"),
    ],
)
def test_bad_files_are_refused_with_the_cause(text, cause, read_text):
    with pytest.raises(InputError, match=cause):
        read_text(text)
