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
from bayesnet.data.ids import as_index, check_unique, composed, listing, typed_ids
from bayesnet.data.notices import notify
from bayesnet.data.records import Records
from bayesnet.data.values import is_number, parse_attribute, place
from bayesnet.errors import InputError


def with_node_table(records: Records, nodes: Any) -> Records:
    """`nodes` is a path, a DataFrame or a sequence of ids. Nodes that only it lists become isolates."""
    if nodes is None:
        return records
    known = _spellings(records.nodes)
    if isinstance(nodes, str | PathLike):
        with naming(nodes):
            cells = read_node_file(File(nodes), known)
            table = _indexed(cells, records, known)
            attributes = {name: parse_attribute(cells[name]).array for name in table}
            return _join(records, pd.DataFrame(attributes, index=typed_ids(table.index)), known)
    if isinstance(nodes, pd.DataFrame):
        return _join(records, _indexed(nodes, records, known), known)
    if not isinstance(nodes, Iterable):
        raise InputError(f"nodes={nodes!r} is not understood. Give a path, a table or a list of ids.")
    table = pd.DataFrame(index=as_index(nodes))
    if records.anonymous and len(table) == len(known):
        check_unique(table.index, "nodes")
        return replace(records, nodes=table.index, anonymous=False)
    return _join(records, table, known)


def _spellings(ids: Iterable[Any]) -> pd.Index:
    # Ids are matched as written, since one side may come from a file and the other from memory.
    return pd.Index([composed(str(node)) for node in as_index(ids).tolist()], dtype=object)


def _indexed(table: pd.DataFrame, records: Records, known: pd.Index) -> pd.DataFrame:
    """The table with its ids as the index."""
    at = _id_column(table, records, known)
    if at is None:
        return table.set_axis(
            pd.RangeIndex(len(table)) if table.index.name == "line" else as_index(table.index)
        )
    ids = as_index(table.iloc[:, at])
    if (blank := ids.isna() | (ids == "")).any():
        raise InputError(f"{place(table, int(blank.argmax()))}: this node has no id. Complete or remove it.")
    return table.iloc[:, [other for other in range(table.shape[1]) if other != at]].set_axis(ids)


def _id_column(table: pd.DataFrame, records: Records, known: pd.Index) -> int | None:
    """The likeliest column to hold ids among those that name most of the nodes. None is the index."""
    from_file = table.index.name == "line"
    has_index = not (from_file or table.index.equals(pd.RangeIndex(len(table))))
    named = [at for name in NODE_IDS if (at := find_column(table.columns, [name])) is not None]
    marked: list[int | None] = [*named, *([None] if has_index else [])]
    # An attribute may hold some ids by chance, so other columns count only if all their values differ.
    distinct = [at for at in range(table.shape[1]) if table.iloc[:, at].astype(str).is_unique]
    if records.anonymous:
        first = _spellings(table.iloc[:, 0]) if distinct[:1] == [0] else None
        names_rows = first is not None and (_row_order(first) is not None or not any(map(is_number, first)))
        return marked[0] if marked else 0 if names_rows else None
    if table.columns[:1].tolist() == ["column_0"]:  # under a blank heading, R and pandas write row numbers
        distinct = distinct[1:] + distinct[:1]

    def coverage(at: int | None) -> float:
        return float(known.isin(_spellings(table.index if at is None else table.iloc[:, at])).mean())

    tiers: list[list[int | None]] = [marked, [*distinct], [] if from_file or marked else [None]]
    for tier in filter(None, tiers):
        if len(known) and coverage(best := max(tier, key=coverage)) > 0.5:
            return best
    return marked[0] if marked else 0 if table.shape[1] else None


def _row_order(ids: pd.Index) -> np.ndarray | None:
    """What sorts the ids, if they are the numbers from 0 or 1 in some order."""
    numbers = pd.to_numeric(_spellings(ids), errors="coerce")
    counting = any(set(numbers) == set(range(start, start + len(ids))) for start in (0, 1))
    return np.argsort(numbers) if counting else None


def _join(records: Records, table: pd.DataFrame, known: pd.Index) -> Records:
    if not len(table):
        raise InputError("The node table has no rows. Check that it is the right one.")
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
    if len(added):
        joined = joined.noting(f"only in the node table: {listing(table.index[added])}")
    return _reordered(joined, np.argsort(np.where(rows < 0, len(table), rows), kind="stable"))


def _named_by_table(records: Records, ids: pd.Index) -> Records:
    """A matrix without names takes the table's: by number if they count from 0 or 1, else row by row."""
    size = len(records.nodes)
    if len(ids) != size:
        if ids.isin(records.nodes).all() and records.nodes[0] == 1:
            return records
        raise InputError(f"The node table has {len(ids)} rows for {size} unnamed nodes. Give one row a node.")
    order = _row_order(ids)
    return replace(records, nodes=ids if order is None else ids[order], anonymous=False)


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
