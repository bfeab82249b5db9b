"""Networks and tables, for other programs."""

import csv
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayesnet.data.ids import as_index, check_unique

if TYPE_CHECKING:
    import igraph
    import networkx

    from bayesnet.data.network import Network


def with_results(net: Network, columns: dict[str, pd.Series]) -> Network:
    """The network with these attributes added. Any of its own that has such a name gets a suffix."""
    data, kept = net.node_data, {}
    for name in filter(data.__contains__, columns):
        free = f"{name}_attribute"
        while free in data:
            free += "_"
        kept[free] = data[name].array
    return net.with_node_data(**kept, **{name: column.to_numpy() for name, column in columns.items()})


def to_networkx(net: Network) -> networkx.Graph:
    import networkx

    graph = networkx.DiGraph() if net.directed else networkx.Graph()
    graph.add_nodes_from(net.nodes)
    data = net.node_data if net.modes is None else net.node_data.assign(bipartite=net.modes.astype(int))
    for name, column in data.items():
        networkx.set_node_attributes(graph, column.dropna().to_dict(), name)
    graph.add_weighted_edges_from(net.edges.itertuples(index=False))
    return graph


def to_igraph(net: Network) -> igraph.Graph:
    import igraph

    data = net.node_data.rename(columns={"name": "name_attribute"})
    if net.modes is not None:
        data = data.rename(columns={"type": "type_attribute"}).assign(type=net.modes)
    edges = net.edges
    return igraph.Graph(
        n=net.n_nodes,
        edges=np.column_stack(net.locate(edges)).tolist(),
        directed=net.directed,
        vertex_attrs={"name": net.nodes.tolist()} | {str(name): data[name].tolist() for name in data},
        edge_attrs={"weight": edges["weight"].tolist()},
    )


def to_graphml(net: Network, path: str | PathLike[str]) -> None:
    import networkx

    check_unique(as_index(map(str, net.nodes)), "the ids once they are written as text")
    graph = to_networkx(net)
    for _, attributes in graph.nodes(data=True):
        # GraphML holds only numbers, truth values and text.
        attributes.update(
            {name: str(value) for name, value in attributes.items() if not isinstance(value, int | float)}
        )
    networkx.write_graphml(graph, path, infer_numeric_types=True)


def write_csv(
    table: pd.DataFrame | pd.Series, path: str | PathLike[str], *, index: bool | None = None
) -> None:
    """Write a table that is safe to open in a spreadsheet.

    Text that would run as a formula gets a leading apostrophe. The index is written unless it is an unnamed
    row count, or `index` says otherwise.
    """
    frame = pd.DataFrame(table)
    if index is None:
        index = any(frame.index.names) or frame.index.dtype.kind not in "iu"
    frame = frame.reset_index(drop=not index, allow_duplicates=True)
    for at, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufmM":
            frame.isetitem(at, frame.iloc[:, at].astype(object).map(_defused))
    # The byte-order mark makes Excel read UTF-8. Quotes keep an id whole where `;` is the list separator.
    frame.rename(columns=_defused).to_csv(
        path, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC
    )


def _defused(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
