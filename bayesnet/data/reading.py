"""The two doors into the package: a file, or whatever the user has in hand."""

from collections.abc import Hashable
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from bayesnet.data.columns import find_endpoints
from bayesnet.data.edge_table import Choices
from bayesnet.data.formats.detect import read_records
from bayesnet.data.formats.files import File, naming
from bayesnet.data.ids import as_index, point_out_slips, typed_ids
from bayesnet.data.matrix import column_positions, is_sparse
from bayesnet.data.network import Network
from bayesnet.data.node_table import with_node_table
from bayesnet.errors import InputError


def read(
    path: str | PathLike[str],
    *,
    directed: bool | None = None,
    nodes: Any = None,
    network: str | int | None = None,
    source: Hashable = None,
    target: Hashable = None,
    weight: Hashable = None,
    two_mode: bool = False,
) -> Network:
    """A network from a file, plain or compressed, whose format is told from its content.

    Args:
        path: An edge list or matrix (text or xlsx), or a Pajek, GML, GraphML, GEXF, UCINET DL, Matrix Market
            or MATLAB file.
        directed: Overrides what the file declares or its ties suggest.
        nodes: A node table (a path or a DataFrame), or a list of ids.
        network: One of several networks or sheets in the file, by name or by number from 1.
        source: The edge list's column of senders, by name or by position from 0.
        target: Its column of receivers.
        weight: Its column of weights, or a graph's edge attribute. False ignores weights.
        two_mode: Whether an edge list's two columns, or a matrix's rows and columns, are different nodes.
    """
    with naming(path):
        records = read_records(File(path), Choices(source, target, weight, two_mode, network))
    records = with_node_table(records, nodes)
    ids = typed_ids(records.nodes)
    point_out_slips(ids)
    with naming(path):
        return Network.from_records(replace(records, nodes=ids), directed)


def as_network(data: Any) -> Network:
    """A Network, path, NetworkX or igraph graph, adjacency matrix or table of edges, as a Network."""
    if isinstance(data, Network):
        return data
    if isinstance(data, str | PathLike):
        return read(data)
    # Told by their classes' modules, so that neither library is imported to find out.
    libraries = {kind.__module__.partition(".")[0] for kind in type(data).__mro__ if kind.__name__ == "Graph"}
    if "networkx" in libraries:
        return Network.from_networkx(data)
    if "igraph" in libraries:
        return Network.from_igraph(data)
    if isinstance(data, pd.DataFrame):
        return Network.from_adjacency(data) if _is_adjacency(data) else Network.from_edges(data)
    if isinstance(data, list | tuple) and data and all(isinstance(row, tuple) for row in data):
        return Network.from_edges(data)
    if is_sparse(data) or hasattr(data, "__array__") or isinstance(data, list):
        return Network.from_adjacency(data)
    raise InputError(
        f"A {type(data).__name__} is not a network. Give a Network, a path, a NetworkX or igraph graph, "
        "an adjacency matrix or a table of edges."
    )


def _is_adjacency(table: pd.DataFrame) -> bool:
    if find_endpoints(table.columns) or not all(map(pd.api.types.is_numeric_dtype, table.dtypes)):
        return False
    if table.shape[1] > 3 or table.index.dtype.kind not in "iu":
        return True
    square = table.shape[0] == table.shape[1]
    return square and (
        bool((column_positions(as_index(table.index), as_index(table.columns)) >= 0).all())
        or not table.to_numpy().diagonal().any()
    )
