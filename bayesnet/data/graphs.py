"""Records from NetworkX and igraph graphs."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayesnet.data.columns import WEIGHTS, find_column, named_column
from bayesnet.data.ids import as_index, can_name_nodes, listing, numbered_ids
from bayesnet.data.records import Records
from bayesnet.data.values import parse_weights


def networkx_records(graph: Any, weight: Hashable = None) -> Records:
    position = {node: at for at, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    ends = [(position[source], position[target]) for source, target, _ in edges]
    attributes = pd.DataFrame([data for _, _, data in edges])
    if (at := _weight_attribute(attributes, weight)) is not None:
        # As in NetworkX, an edge without the attribute weighs 1; an explicit NaN is unobserved.
        name = attributes.columns[at]
        attributes[name] = [data.get(name, 1) for _, _, data in edges]
    node_data = pd.DataFrame([data for _, data in graph.nodes(data=True)], index=range(len(position)))
    records = _graph_records(as_index(graph), ends, attributes, node_data, graph.is_directed(), weight)
    return with_modes(records, "bipartite")


def igraph_records(graph: Any, weight: Hashable = None) -> Records:
    node_data, attributes = (
        pd.DataFrame({name: items[name] for name in items.attributes()}, index=range(len(items)))
        for items in (graph.vs, graph.es)
    )
    if (at := _weight_attribute(attributes, weight)) is not None:
        name = attributes.columns[at]
        attributes[name] = [1 if value is None else value for value in graph.es[name]]
    nodes = numbered_ids(graph.vcount(), 0)
    records = _graph_records(nodes, graph.get_edgelist(), attributes, node_data, graph.is_directed(), weight)
    return with_modes(named_by(records, ["name", "_nx_name"]), "type")


def named_by(records: Records, attributes: Sequence[str]) -> Records:
    """Take the ids from the first of these attributes that tells every node apart."""
    data = records.node_data
    for name in attributes:
        if data is not None and name in data and can_name_nodes(data[name]):
            return replace(records, nodes=as_index(data[name]), node_data=data.drop(columns=name))
    return records


def _weight_attribute(attributes: pd.DataFrame, wanted: Hashable) -> int | None:
    if wanted is False:
        return None
    if wanted is None or wanted is True:
        return find_column(attributes.columns, WEIGHTS)
    return named_column(attributes.columns.tolist(), wanted, "weight")


def _graph_records(
    nodes: pd.Index,
    ends: list[tuple[int, int]],
    attributes: pd.DataFrame,
    node_data: pd.DataFrame,
    directed: bool,
    weight: Hashable,
) -> Records:
    source, target = np.array(ends, dtype=np.int64).reshape(-1, 2).T
    records = Records(nodes, source, target, arcs=directed, node_data=node_data)
    unused = attributes.columns.tolist()
    if (at := _weight_attribute(attributes, weight)) is not None:
        records = replace(records, weight=parse_weights(attributes.iloc[:, at]))
        records = records.noting(f"weights: attribute {unused.pop(at)!r}")
    return records.noting(f"tie attributes not used: {listing(unused, 10)}") if unused else records


def with_modes(records: Records, attribute: str) -> Records:
    """Both libraries mark a two-mode graph with a 0/1 node attribute, which every tie must cross."""
    data = records.node_data
    if data is None or attribute not in data or not data[attribute].isin([0, 1, False, True]).all():
        return records
    modes = data[attribute].to_numpy(dtype=bool)
    if modes.any() == modes.all() or (modes[records.source] == modes[records.target]).any():
        return records
    return replace(records, modes=modes, node_data=data.drop(columns=attribute))
