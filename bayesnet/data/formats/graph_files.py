"""GML, GraphML and GEXF, through igraph's and NetworkX's readers."""

import copy
import html
import io
import re
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from bayesnet.data.edge_table import Choices
from bayesnet.data.formats.files import File, parsing
from bayesnet.data.graphs import igraph_records, named_by, networkx_records, with_modes
from bayesnet.data.records import Records, choose_network
from bayesnet.data.values import whole_if_possible
from bayesnet.process import ignoring


def read_gml(file: File, choices: Choices) -> Records:
    import igraph  # NetworkX refuses repeated edges and text outside ASCII

    choose_network([""], choices.network)
    # igraph warns of drawing attributes and entities.
    with tempfile.TemporaryDirectory() as folder, parsing("GML"), ignoring(category=RuntimeWarning):
        path = Path(folder, "network.gml")
        # igraph decodes a few entities only, so all are shielded from it and decoded below.
        path.write_text(file.text.replace("&", "&amp;"), encoding="utf-8")
        graph = igraph.Graph.Read_GML(str(path))
    for name in graph.vs.attributes():
        values = graph.vs[name]
        if all(isinstance(value, str) for value in values):
            graph.vs[name] = [
                re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value) or None for value in values
            ]
        else:
            graph.vs[name] = whole_if_possible(np.array(values, dtype=float)).tolist()
    for name in graph.es.attributes():
        # igraph gives NaN for a number that an edge leaves out.
        graph.es[name] = [None if value != value else value for value in graph.es[name]]
    records = igraph_records(graph, choices.weight)
    return named_by(records, ["label", "id"]) if isinstance(records.nodes, pd.RangeIndex) else records


def read_graphml(file: File, choices: Choices) -> Records:
    from networkx.readwrite.graphml import GraphMLReader

    with parsing("GraphML"), ignoring(module="networkx"):  # about ports and untyped keys
        data = _uniform_xml(file, GraphMLReader.NS_GRAPHML, "edgedefault", "directed")
        graphs = list(GraphMLReader(force_multigraph=True)(string=data))
    names = [str(graph.graph.get("name", f"graph {at}")) for at, graph in enumerate(graphs, 1)]
    graph = graphs[choose_network(names, choices.network)]
    for items, defaults in ((graph.nodes, "node_default"), (graph.edges, "edge_default")):
        for attributes in items.values():
            attributes.update(graph.graph.get(defaults, {}) | attributes)
    records = with_modes(networkx_records(graph, choices.weight), "type")
    # igraph and yEd number the nodes n0, n1... and keep their names in an attribute.
    generated = all(re.fullmatch(r"n[0-9]+", node) for node in records.nodes)
    return named_by(records, ["name", "label"]) if generated else records


def read_gexf(file: File, choices: Choices) -> Records:
    import networkx

    choose_network([""], choices.network)
    with parsing("GEXF"):
        data = _uniform_xml(file, "http://www.gexf.net/1.2draft", "defaultedgetype", "type")
        graph = networkx.read_gexf(io.BytesIO(data))
    for attributes in graph.nodes.values():
        attributes.pop("viz", None)
    if all(label in (node, None) for node, label in graph.nodes(data="label")):
        for attributes in graph.nodes.values():
            attributes.pop("label", None)
    return networkx_records(graph, choices.weight)


def _uniform_xml(file: File, namespace: str, graph_direction: str, edge_direction: str) -> bytes:
    """The document as NetworkX needs it: in the namespace it knows, with one direction for all edges."""
    root = ElementTree.fromstring(file.data.lstrip())
    own = root.tag.rpartition("}")[0]
    for element in root.iter():
        prefix, _, name = element.tag.rpartition("}")
        if prefix == own:
            element.tag = f"{{{namespace}}}{name}"
    for graph in root.findall("{*}graph"):
        default = graph.get(graph_direction, "undirected")
        edges = [(parent, edge) for parent in graph.iter() for edge in parent.findall("{*}edge")]
        arcs = [edge.attrib.pop(edge_direction, default) in ("directed", "true", "1") for _, edge in edges]
        if edges:
            graph.set(graph_direction, "directed" if any(arcs) else "undirected")
        for (parent, edge), is_arc in zip(edges, arcs, strict=True) if any(arcs) else ():
            if not is_arc:
                parent.append(reverse := copy.deepcopy(edge))
                reverse.attrib.update(source=edge.attrib["target"], target=edge.attrib["source"])
    return ElementTree.tostring(root)
