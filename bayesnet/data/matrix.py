"""Records from a matrix whose rows send to its columns."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayesnet.data.ids import as_index, check_unique, listing, numbered_ids
from bayesnet.data.records import Records, join_modes
from bayesnet.errors import InputError


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocoo")


def matrix_records(
    matrix: Any,
    rows: pd.Index | None = None,
    columns: pd.Index | None = None,
    *,
    two_mode: bool = False,
    first_id: int = 0,
) -> Records:
    """Columns are matched to rows by name. Without names, nodes are numbered from `first_id`."""
    if isinstance(matrix, pd.DataFrame):
        rows, columns = _frame_names(matrix)
    matrix = _numeric(matrix)
    height, width = matrix.shape
    if two_mode:
        nodes, modes = join_modes(
            numbered_ids(height, first_id) if rows is None else rows,
            numbered_ids(width, first_id) if columns is None else columns,
        )
        source, target, weight = _entries(matrix)
        return Records(nodes, source, target + height, weight, modes=modes)
    if height != width:
        odd = [] if rows is None or columns is None else rows.symmetric_difference(columns, sort=False)
        raise InputError(
            f"The matrix has {height} rows and {width} columns, and an adjacency matrix must be square. "
            + (f"Only one side has {listing(odd)}. " if len(odd) else "")
            + "If rows and columns are different kinds of node, pass two_mode=True; if this is an edge list, "
            "name its columns with source= and target=."
        )
    names = rows if rows is not None else columns
    nodes = numbered_ids(height, first_id) if names is None else names
    check_unique(nodes, "the matrix's names")
    source, target, weight = _entries(matrix)
    if rows is not None and columns is not None:
        target = _match_columns(rows, columns)[target]
    return _with_observed_zeros(Records(nodes, source, target, weight, anonymous=names is None))


def _frame_names(frame: pd.DataFrame) -> tuple[pd.Index | None, pd.Index | None]:
    rows, columns = (
        None if isinstance(axis, pd.RangeIndex) and axis.equals(pd.RangeIndex(len(axis))) else as_index(axis)
        for axis in frame.axes
    )
    # Beside a default axis, the same numbers in another order still name the nodes.
    if rows is None and columns is not None and set(columns) == set(frame.index):
        rows = frame.index
    if columns is None and rows is not None and set(rows) == set(frame.columns):
        columns = frame.columns
    return rows, columns


def _numeric(matrix: Any) -> Any:
    try:
        if isinstance(matrix, pd.DataFrame):
            matrix = matrix.to_numpy(dtype=float, na_value=np.nan)
        elif np.ma.isMaskedArray(matrix):
            matrix = matrix.astype(float).filled(np.nan)
        elif not is_sparse(matrix):
            matrix = np.asarray(matrix)
            matrix = matrix if matrix.dtype.kind in "biufc" else matrix.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"An adjacency matrix holds only numbers, in rows of one length ({error}). "
            "Put node names in a DataFrame's index, or pass them as nodes=."
        ) from error
    if matrix.ndim != 2 or matrix.dtype.kind == "c":
        raise InputError(f"Found {matrix.dtype} values of shape {matrix.shape}. Give a real N x N matrix.")
    return matrix


def _entries(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if is_sparse(matrix):
        entries = matrix.tocoo()
        return entries.row.astype(np.int64), entries.col.astype(np.int64), entries.data.astype(float)
    source, target = np.nonzero(matrix)
    return source, target, matrix[source, target].astype(float)


def _with_observed_zeros(records: Records) -> Records:
    """List the zeros that face missing cells, which an undirected network takes as observed."""
    assert records.weight is not None
    missing = np.isnan(records.weight)
    if not missing.any():
        return records
    source, target, size = records.target[missing], records.source[missing], len(records.nodes)
    zero = ~np.isin(source * size + target, records.source * size + records.target)
    return replace(
        records,
        source=np.append(records.source, source[zero]),
        target=np.append(records.target, target[zero]),
        weight=np.append(records.weight, np.zeros(zero.sum())),
    )


def column_positions(rows: pd.Index, columns: pd.Index) -> np.ndarray:
    """The row that each column names, or -1. R writes the column of node `7 up` as `X7.up`, or as `V3`."""
    if columns.tolist() == [f"V{at + 1}" for at in range(len(rows))] and set(rows) != set(columns):
        return np.arange(len(rows))
    texts = [str(row) for row in rows]
    in_r = (re.sub(r"^(?=[\d_])", "X", re.sub(r"[^\w.]", ".", text)) for text in texts)
    lookup: dict[Any, int] = {}
    for spellings in (in_r, map(str.casefold, texts), texts, rows):
        lookup.update((spelling, at) for at, spelling in enumerate(spellings))
    return np.array(
        [lookup.get(name, lookup.get(str(name), lookup.get(str(name).casefold(), -1))) for name in columns]
    )


def _match_columns(rows: pd.Index, columns: pd.Index) -> np.ndarray:
    check_unique(columns, "the column names")
    found = column_positions(rows, columns)
    unmatched = (found < 0) | pd.Index(found).duplicated()
    if unmatched.any():
        raise InputError(
            f"The matrix has columns with no row of that name: {listing(columns[unmatched])}. Spell them as "
            "the rows are, or pass two_mode=True if rows and columns are different kinds of node."
        )
    return found
