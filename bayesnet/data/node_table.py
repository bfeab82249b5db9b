"""Joining a table of nodes and their attributes to a network's records."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from bayesnet.data.columns import NODE_IDS, find_column
from bayesnet.data.formats.files import File, naming
from bayesnet.data.formats.node_file import read_node_file
from bayesnet.data.ids import as_index, check_unique, listing, typed_ids
from bayesnet.data.notices import notify
from bayesnet.data.records import Records
from bayesnet.data.values import parse_attribute
from bayesnet.errors import InputError


def with_node_table(records: Records, nodes: Any) -> Records:
    """`nodes` is a path, a DataFrame or a sequence of ids. Nodes that only it lists become isolates."""
    if nodes is None:
        return records
    known = _spellings(records.nodes)
    if isinstance(nodes, str | PathLike):
        with naming(nodes):
            cells = read_node_file(File(nodes), known)
            table = _indexed(cells, known)
            attributes = {name: parse_attribute(cells[name]).array for name in table}
            return _join(records, pd.DataFrame(attributes, index=typed_ids(table.index)), known)
    if isinstance(nodes, pd.DataFrame):
        return _join(records, _indexed(nodes, known), known)
    if not isinstance(nodes, Iterable):
        raise InputError(f"nodes={nodes!r} is not understood. Give a path, a table or a list of ids.")
    table = pd.DataFrame(index=as_index(nodes))
    if records.anonymous and len(table) == len(known):
        check_unique(table.index, "nodes")
        return replace(records, nodes=table.index, anonymous=False)
    return _join(records, table, known)


def _spellings(ids: Iterable[Any]) -> pd.Index:
    # Ids are matched as written, since one side may come from a file and the other from memory.
    return pd.Index([str(node) for node in as_index(ids).tolist()], dtype=object)


def _indexed(table: pd.DataFrame, known: pd.Index) -> pd.DataFrame:
    """The table by id: the candidate column that names most of the network's nodes."""
    has_index = not isinstance(table.index, pd.RangeIndex) and table.index.name != "line"
    named = [at for name in NODE_IDS if (at := find_column(table.columns, [name])) is not None]
    candidates: list[int | None] = [*([None] if has_index else []), *named, *range(table.shape[1])]

    def ids(at: int | None) -> pd.Index:
        return as_index(table.index if at is None else table.iloc[:, at])

    def coverage(at: int | None) -> int:
        # An attribute such as age may hold some ids by chance, so unnamed columns count only if all distinct.
        trusted = at is None or at in named or (at == 0 and not named) or ids(at).is_unique
        return int(known.isin(_spellings(ids(at))).sum()) if trusted else -1

    if not has_index and not named and table.index.name != "line":
        candidates.insert(0, None)
    first = candidates[0]
    best = max(candidates, key=coverage)
    if coverage(best) < len(known) and 2 * coverage(first) >= coverage(best):
        best = first
    if best is not None:
        table = table.iloc[:, [at for at in range(table.shape[1]) if at != best]].set_axis(ids(best))
    if table.index.hasnans or "" in table.index:
        raise InputError("A row of the node table has no id. Complete or remove it.")
    return table.set_axis(as_index(table.index))


def _join(records: Records, table: pd.DataFrame, known: pd.Index) -> Records:
    check_unique(table.index, "the node table")
    if records.anonymous:
        records = _named_by_table(records, table.index)
        known = _spellings(records.nodes)
    listed = _spellings(table.index)
    exact = not (listed.is_unique and known.is_unique)
    rows = table.index.get_indexer(records.nodes) if exact else listed.get_indexer(known)
    if len(rows) and (rows < 0).all():
        raise InputError(
            f"The node table lists {listing(table.index, 3)}, but the network's nodes are "
            f"{listing(records.nodes, 3)}. Give the table a column named id that holds those."
        )
    if (rows < 0).any():
        notify(
            f"The node table has no row for {listing(records.nodes[rows < 0])}. They are kept without one."
        )
    added = np.setdiff1d(np.arange(len(table)), rows)
    if len(added) and records.modes is not None:
        raise InputError(
            f"The mode of {listing(table.index[added])} is unknown. Remove them from the node table."
        )
    if len(added) and records.declares_nodes:
        notify(f"Only the node table lists {listing(table.index[added])}. They are added without ties.")
    nodes, rows = as_index([*records.nodes, *table.index[added]]), np.append(rows, added)
    data = table.reset_index(drop=True).reindex(rows).reset_index(drop=True)
    if records.node_data is not None:
        own = records.node_data.reset_index(drop=True).reindex(data.index)
        data = own.join(data, lsuffix="_network")
    joined = replace(records, nodes=nodes, node_data=data)
    if records.declares_nodes:
        return joined
    return _reordered(joined, np.argsort(np.where(rows < 0, len(table), rows), kind="stable"))


def _named_by_table(records: Records, ids: pd.Index) -> Records:
    """A matrix without names takes the table's: by number if they count from 0 or 1, else row by row."""
    size = len(records.nodes)
    if len(ids) != size:
        if ids.isin(records.nodes).all() and records.nodes[0] == 1:
            return records
        raise InputError(f"The node table has {len(ids)} rows for {size} unnamed nodes. Give one row a node.")
    numbers = pd.to_numeric(_spellings(ids), errors="coerce")
    if any(set(numbers) == set(range(start, start + size)) for start in (0, 1)):
        ids = ids[np.argsort(numbers)]
    return replace(records, nodes=ids, anonymous=False)


def _reordered(records: Records, order: np.ndarray) -> Records:
    position = np.argsort(order)
    return replace(
        records,
        nodes=records.nodes[order],
        source=position[records.source],
        target=position[records.target],
        node_data=None if records.node_data is None else records.node_data.iloc[order],
        modes=None if records.modes is None else records.modes[order],
    )
