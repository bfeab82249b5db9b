import igraph
import networkx as nx
import pytest

from bayesnet.data import read
from bayesnet.errors import InputError

EXPECTED = {("Zoë & co", "007"): 2.5, ("007", "NA"): 1}


@pytest.fixture
def graph():
    graph = nx.DiGraph([("Zoë & co", "007", {"weight": 2.5}), ("007", "NA")])
    graph.add_node("lone")
    nx.set_node_attributes(graph, {"007": 40, "NA": 50}, "age")
    return graph


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml, nx.write_gexf])
def test_what_networkx_writes(write, graph, tmp_path, ties):
    write(graph, tmp_path / "a")
    net = read(tmp_path / "a")
    assert net.nodes.tolist() == list(graph) and net.directed
    assert ties(net) == EXPECTED
    assert net.node_data["age"].dropna().to_dict() == {"007": 40, "NA": 50}


@pytest.mark.parametrize("format_name", ["gml", "graphml"])
def test_what_igraph_writes(format_name, tmp_path, ties):
    graph = igraph.Graph.TupleList(
        [(*pair, weight) for pair, weight in EXPECTED.items()], directed=True, weights=True
    )
    graph.write(str(tmp_path / "a"), format=format_name)
    assert ties(read(tmp_path / "a")) == EXPECTED


def test_gml_with_repeats_drawing_and_a_chosen_weight(read_text, ties):
    text = """Creator "x" graph [ directed 1 node [ id 5 graphics [ x 1.0 ] ] node [ id 3 ]
        edge [ source 5 target 3 value 2 km 7 ] edge [ source 5 target 3 value 4 km 1 ] ]"""
    assert ties(read_text(text)) == {(5, 3): 6}
    assert ties(read_text(text, weight="km")) == {(5, 3): 8}


def test_gexf_as_gephi_writes_it(read_text, ties):
    net = read_text("""<?xml version='1.0' encoding='UTF-8'?>
        <gexf xmlns="http://gexf.net/1.3" version="1.3" xmlns:viz="http://gexf.net/1.3/viz">
        <graph defaultedgetype="directed" mode="static">
        <attributes class="node" mode="static"><attribute id="m" title="Class" type="integer"/></attributes>
        <nodes><node id="1" label="Al"><attvalues><attvalue for="m" value="4"/></attvalues>
        <viz:size value="10.0"/></node><node id="0" label="Bo"/></nodes>
        <edges><edge id="0" source="0" target="1" weight="3.0"/></edges></graph></gexf>""")
    assert ties(net) == {(0, 1): 3}
    assert net.node_data.loc[1].to_dict() == {"Class": 4, "label": "Al"}


def test_graphml_defaults_and_several_graphs(read_text, ties):
    text = """<graphml><key id="w" for="edge" attr.name="weight" attr.type="double"><default>2</default></key>
        <graph edgedefault="directed"><node id="a"/></graph>
        <graph edgedefault="undirected"><node id="a"/><node id="b"/><edge source="a" target="b"/></graph>
        </graphml>"""
    with pytest.raises(InputError, match="holds 2 networks"):
        read_text(text)
    assert ties(read_text(text, network=2)) == {("a", "b"): 2}


@pytest.mark.parametrize(
    "text",
    [
        """<graphml><graph edgedefault="directed"><node id="a"/><node id="b"/><node id="c"/>
        <edge source="a" target="b"/><edge source="b" target="c" directed="false"/></graph></graphml>""",
        """<gexf xmlns="http://www.gexf.net/1.2draft"><graph>
        <nodes><node id="a"/><node id="b"/><node id="c"/></nodes>
        <edges><edge source="a" target="b" type="directed"/>
        <edge source="b" target="c"/></edges></graph></gexf>""",
    ],
)
def test_direction_given_edge_by_edge(text, read_text, ties):
    assert set(ties(read_text(text))) == {("a", "b"), ("b", "c"), ("c", "b")}


@pytest.mark.parametrize(
    ("text", "format_name"),
    [
        ("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "GML"),
        ("<graphml><graph>", "GraphML"),
        ("<gexf>", "GEXF"),
    ],
)
def test_broken_files_are_refused(text, format_name, read_text):
    with pytest.raises(InputError, match=f"not valid {format_name}"):
        read_text(text)
