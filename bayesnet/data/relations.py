"""Named relations that tie users or items to attributes, or to others of their kind."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data.columns import NODE_IDS, WEIGHTS, find_column, plain
from bayesnet.data.edge_table import as_edge_table
from bayesnet.data.formats.files import naming
from bayesnet.data.ids import as_index, listing
from bayesnet.data.notices import notify
from bayesnet.data.rating_ids import NEW, find_ids
from bayesnet.data.rating_tables import USUAL_NAMES, code_ids, is_blank, read_cells
from bayesnet.errors import InputError

SOCIAL_NAMES = ("friend", "friends", "friendship", "trust", "trusts", "follows", "social")


class Relation(NamedTuple):
    name: str
    side: str  # "user" or "item"
    links: np.ndarray  # (links, 2) distinct positions: on that side, and among `values`
    values: pd.Index | None  # None where the links join two users, or two items

    def summary(self) -> str:
        ends = f"other {self.side}s" if self.values is None else f"{len(self.values):,} values"
        holders = np.unique(self.links[:, 0]).size
        return f"{self.name}: {len(self.links):,} links from {holders:,} {self.side}s to {ends}"


def add_relations(ids: pd.Index, side: str, sources: Any) -> tuple[pd.Index, list[Relation]]:
    """One side's relations, and its ids followed by those that only a relation lists."""
    if sources is None:
        return ids, []
    if not isinstance(sources, Mapping):
        raise InputError(
            f'{side}_links must name each relation, as in {side}_links={{"group": path_or_table}}.'
        )
    relations = []
    for name, source in sources.items():
        if not isinstance(name, str) or not name.strip() or "-" in name or name in ("user", "item"):
            raise InputError(
                f'{name!r} cannot name a relation. Use text without "-", other than "user" and "item".'
            )
        from_file = isinstance(source, str | PathLike)
        with naming(source if from_file else f"{side}_links[{name!r}]"):
            headings = (*USUAL_NAMES[side], "id", plain(name), plain(name) + "s")
            table = read_cells(source, headings) if from_file else _as_table(source)
            ids, relation = _relation(ids, side, name, *_link_columns(table, side, name))
        relations.append(relation)
    return ids, relations


def _as_table(source: Any) -> pd.DataFrame:
    if isinstance(source, Mapping):
        return pd.DataFrame(list(source.items()), columns=[0, 1], dtype=object)
    if isinstance(source, pd.Series):
        return pd.DataFrame({0: as_index(source.index), 1: source.array})
    table = as_edge_table(source)
    labelled = table.index.name is not None and find_column(table.columns, [plain(table.index.name)]) is None
    return table.reset_index() if labelled or table.shape[1] == 1 else table


def _link_columns(table: pd.DataFrame, side: str, name: str) -> tuple[pd.Series, pd.Series]:
    """The holders and their values, one link a row."""
    names = table.columns.tolist()
    if len(names) < 2:
        raise InputError(f"A relation needs two columns: the {side}, and its {name}.")
    value = find_column(names, [plain(name), plain(name) + "s", plain(name).removesuffix("s")])
    holder = find_column(names, (*USUAL_NAMES[side], *NODE_IDS))
    if holder is None or holder == value:
        holder = int(value == 0)
    if value is None:
        others = [at for at in range(len(names)) if at != holder and plain(names[at]) not in WEIGHTS]
        if len(others) > 1 and isinstance(names[0], str):
            raise InputError(
                f"No column is called {name!r}. Name the relation after one of {listing(names, 20)}."
            )
        if any(table.iloc[:, at].astype(str).nunique() > 1 for at in others[1:]):
            notify(
                f"{name!r} is read from the second of {len(names)} columns. Add a header to choose another."
            )
        value = others[0] if others else int(holder == 0)
    links = table.iloc[:, [holder, value]].set_axis(["holder", "value"], axis="columns")
    if links["value"].dtype.kind == "O":  # several values in a cell: a list, or "Action|Comedy"
        links = links.assign(value=links["value"].astype(object).map(_several)).explode("value")
    links = links[~is_blank(links["value"])]
    if links.empty:
        raise InputError("There are no links. Check that these are the right data.")
    return links["holder"], links["value"]


def _several(cell: Any) -> Any:
    if isinstance(cell, set | frozenset):
        return sorted(cell, key=str)
    return [part.strip() for part in cell.split("|")] if isinstance(cell, str) and "|" in cell else cell


def _relation(
    ids: pd.Index, side: str, name: str, holders: pd.Series, values: pd.Series
) -> tuple[pd.Index, Relation]:
    (holder, holder_ids), (value, value_ids) = code_ids(holders, side), code_ids(values, name)
    if (find_ids(ids, holder_ids) == NEW).all():
        raise InputError(
            f"None of {listing(holder_ids, 3)} is among the {side}s, which are {listing(ids, 3)}. "
            f"Put the {side} in the first column, spelt as in the ratings."
        )
    ids, holder_at = _extended(ids, holder_ids)
    holder = holder_at[holder]
    if not _joins_peers(name, holder, find_ids(ids, value_ids)[value], values):
        return ids, Relation(name, side, _distinct(holder, value), value_ids)
    ids, value_at = _extended(ids, value_ids)
    other = value_at[value]
    apart = holder != other
    return ids, Relation(
        name, side, _distinct(np.r_[holder[apart], other[apart]], np.r_[other[apart], holder[apart]]), None
    )


def _extended(ids: pd.Index, more: pd.Index) -> tuple[pd.Index, np.ndarray]:
    at = find_ids(ids, more)
    new = at == NEW
    at[new] = len(ids) + np.arange(new.sum())
    added = more[new].astype(str) if ids.inferred_type == "string" else more[new]
    return as_index([*ids, *added]) if new.any() else ids, at


def _joins_peers(name: str, holder: np.ndarray, peer: np.ndarray, values: pd.Series) -> bool:
    """Whether the values are users (or items) too. Numbered attributes share their ids, so that is no proof."""
    known = peer != NEW
    if 2 * known.sum() <= known.size:
        return False
    if name.casefold() in SOCIAL_NAMES or not values.iloc[:1000].astype(str).str.isdecimal().any():
        return bool((holder != peer).any())
    apart = known & (holder != peer)
    size = max(holder.max(), peer.max()) + 1
    returned = np.isin(holder[apart] * size + peer[apart], peer[apart] * size + holder[apart])
    return 2 * returned.sum() > known.size


def _distinct(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    size = second.max() + 1
    return np.column_stack(np.divmod(np.unique(first * size + second), size))
