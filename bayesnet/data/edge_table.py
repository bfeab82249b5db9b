"""Records from a table with one row a tie."""

from collections.abc import Hashable, Iterable, Sized
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data.columns import NOT_WEIGHTS, WEIGHTS, find_column, find_endpoints, named_column, plain
from bayesnet.data.ids import as_index, listing
from bayesnet.data.notices import notify
from bayesnet.data.records import Records, declared_arcs, join_modes
from bayesnet.data.values import is_value, parse_weights, place
from bayesnet.errors import InputError


class Choices(NamedTuple):
    """What the user said about their data. `weight=False` ignores weights."""

    source: Hashable = None
    target: Hashable = None
    weight: Hashable = None
    two_mode: bool = False
    network: str | int | None = None


def as_edge_table(edges: Any) -> pd.DataFrame:
    if isinstance(edges, pd.DataFrame):
        return edges
    if isinstance(edges, np.ndarray) and edges.ndim == 2:
        return pd.DataFrame(edges)
    rows = list(edges) if isinstance(edges, Iterable) else [edges]
    for row in rows:
        if isinstance(row, str) or not isinstance(row, Sized) or len(row) < 2:
            raise InputError(f"{row!r} is not a tie. Give (source, target) or (source, target, weight).")
    table = pd.DataFrame(rows, dtype=object) if rows else pd.DataFrame(columns=range(2))
    if table.shape[1] == 3:
        table.iloc[[len(row) == 2 for row in rows], 2] = 1
    return table


def edge_records(table: pd.DataFrame, choices: Choices) -> Records:
    names = table.columns.tolist()
    ends = _endpoint_columns(names, choices)
    others = [at for at in range(len(names)) if at not in ends]
    ids = np.column_stack([_ids(table.iloc[:, at]) for at in ends])
    if choices.two_mode:
        (source, rows), (target, columns) = pd.factorize(ids[:, 0]), pd.factorize(ids[:, 1])
        nodes, modes = join_modes(as_index(rows), as_index(columns))
        target = target + len(rows)
    else:
        codes, distinct = pd.factorize(ids.ravel())
        nodes, modes, source, target = as_index(distinct), None, codes[0::2], codes[1::2]
    weight, arcs, notes = None, None, []
    if (at := weight_column(table, others, choices.weight)) is not None:
        weight = parse_weights(table.iloc[:, at])
        notes.append(f"weights: column {names[at]!r}")
        others.remove(at)
    if (at := find_column(names, ["type"])) in others and at is not None:
        kinds = table.iloc[:, at].astype(str).str.strip().str.casefold()  # as Gephi writes direction
        if kinds.isin(["directed", "undirected"]).all():
            arcs = declared_arcs((kinds == "directed").to_numpy())
            others.remove(at)
    if others:
        notes.append(f"tie columns not used: {listing([names[at] for at in others], 10)}")
    return Records(nodes, source, target, weight, arcs, modes=modes, declares_nodes=False).noting(*notes)


def _endpoint_columns(names: list[Hashable], choices: Choices) -> tuple[int, int]:
    if len(names) < 2:
        raise InputError(f"An edge list needs two columns of nodes, and this has {len(names)}.")
    asked = {
        end: named_column(names, wanted, end)
        for end, wanted in (("source", choices.source), ("target", choices.target))
        if wanted is not None
    }
    weight = find_column(names, WEIGHTS) if len(names) > 2 else None
    usual = find_endpoints(names) or [at for at in range(len(names)) if at != weight]
    free = (at for at in usual if at not in asked.values())
    source, target = (asked[end] if end in asked else next(free) for end in ("source", "target"))
    if source == target:
        raise InputError(f"source and target are both the column {names[source]!r}. Name two columns.")
    if len(names) == 2 and not asked and find_column(names, ["weight"]) is not None:
        raise InputError(f"An edge list needs two columns of nodes, and this has only {listing(names)}.")
    if len(names) > 2 and len(asked) < 2 and not find_endpoints(names) and isinstance(names[0], str):
        notify(
            f"Ties are read from column {names[source]!r} to {names[target]!r}. "
            "Pass source= and target= to choose others."
        )
    return source, target


def _ids(column: pd.Series) -> np.ndarray:
    ids = column.to_numpy(dtype=None if column.dtype.kind == "i" and not column.hasnans else object)
    blank = pd.isna(ids) | (column == "").to_numpy(dtype=bool, na_value=True)
    if blank.any():
        raise InputError(
            f"{place(column, int(blank.argmax()))}: a tie needs two nodes, and column {column.name!r} is "
            "empty. Complete or remove it; nodes without ties go in a node table (nodes=)."
        )
    # An array with real weights turns its integer ids into floats.
    return ids.astype(np.int64) if column.dtype.kind == "f" and (column % 1 == 0).all() else ids


def weight_column(table: pd.DataFrame, among: list[int], wanted: Hashable) -> int | None:
    """The column asked for, else one named like a weight, else a lone column of numbers."""
    names = table.columns.tolist()
    if wanted is False:
        return None
    if wanted is not None and wanted is not True:
        return named_column(names, wanted, "weight")
    if (at := find_column([names[at] for at in among], WEIGHTS)) is not None:
        return among[at]
    if not among or plain(names[among[0]]) in NOT_WEIGHTS:
        return None
    named = isinstance(names[among[0]], str)
    texts = [text for text in table.iloc[:1000, among[0]].dropna().astype(str) if text]
    if (named and len(among) > 1) or 2 * sum(map(is_value, texts)) <= len(texts):
        return None
    if all(text.isdecimal() and len(text) in (10, 13) and text[0] == "1" for text in texts):
        notify(f"Column {names[among[0]]!r} looks like Unix times. Pass weight= if it holds weights.")
        return None
    return among[0]
