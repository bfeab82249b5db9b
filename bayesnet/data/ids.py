"""Node ids: how they are held, typed and looked up."""

import difflib
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sized
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from bayesnet.data.limits import MAX_NODES, check_size
from bayesnet.data.notices import notify
from bayesnet.errors import InputError

PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")


def as_index(ids: Iterable[Hashable]) -> pd.Index:
    """A flat index, in which a tuple is one id."""
    if isinstance(ids, np.ndarray | pd.Index | pd.Series) and ids.dtype.kind in "iu":
        return pd.Index(np.asarray(ids))
    return pd.Index(list(ids), tupleize_cols=False)


def numbered_ids(count: int, start: int) -> pd.Index:
    check_size(count, MAX_NODES, "nodes")
    return pd.RangeIndex(start, start + count)


def typed_ids(ids: pd.Index) -> pd.Index:
    """A file's ids as integers if every one is written as a plain integer, and otherwise as text."""
    if ids.dtype.kind in "iu":
        return ids
    texts = [str(node) for node in ids.tolist()]
    return as_index(map(int, texts) if all(map(PLAIN_INTEGER.fullmatch, texts)) else texts)


def composed(text: str) -> str:
    """One spelling for each accented letter, which macOS may write as two characters."""
    return unicodedata.normalize("NFC", text)


def point_out_slips(ids: pd.Index) -> None:
    """Ids stay as typed, but some are more likely a typing slip or a sheet's totals than a node."""
    if ids.dtype.kind in "iu":
        return
    loose = pd.Index([unicodedata.normalize("NFKC", node).casefold().rstrip(".") for node in ids.tolist()])
    if (alike := loose.duplicated(keep=False)).any():
        names = ids[alike][loose[alike].argsort()]
        notify(f"{listing(names, 6)} are read as different nodes. Spell them alike if they are the same.")
    if (totals := loose.isin(["total", "totals", "grand total", "sum"])).any():
        notify(f"{listing(ids[totals])} is read as a node. Remove it if it only adds up the others.")


def can_name_nodes(labels: Iterable[Any]) -> bool:
    index = as_index(labels)
    return index.is_unique and not index.hasnans and "" not in index


def check_unique(ids: pd.Index, where: str) -> None:
    if not ids.is_unique:
        raise InputError(
            f"{listing(ids[ids.duplicated()].unique())} is repeated in {where}. Keep one of each."
        )


def listing(values: Any, most: int = 5) -> str:
    """The first few values, for a message."""
    shown = (value.item() if isinstance(value, np.generic) else value for value in islice(values, most))
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(repr, shown)) + rest


def positions(nodes: pd.Index, ids: np.ndarray) -> np.ndarray:
    try:
        found = nodes.get_indexer(pd.Index(ids, dtype=object if ids.dtype.kind not in "iuf" else None))
    except TypeError as error:
        raise InputError(f"A node id must be a number, text or tuple ({error}).") from error
    if (found < 0).any():
        unknown = ids[found < 0][:1]
        raise InputError(f"{listing(unknown)} is not a node of this network. {_hint(nodes, unknown[0])}")
    return found


def _hint(nodes: pd.Index, unknown: Hashable) -> str:
    spelling = str(unknown).strip().casefold()
    by_spelling = {str(node).casefold(): node for node in nodes.tolist()}
    # Fuzzy matching is too slow to try on every node of a large network.
    candidates = [spelling] if spelling in by_spelling else list(islice(by_spelling, 20_000))
    if close := difflib.get_close_matches(spelling, candidates, n=1, cutoff=0.75):
        node = by_spelling[close[0]]
        kind = "" if isinstance(node, str) == isinstance(unknown, str) else f" ({type(node).__name__})"
        return f"Did you mean {node!r}{kind}?"
    return f"Its nodes are {listing(nodes)}."


def pair_columns(pairs: Any) -> tuple[np.ndarray, np.ndarray]:
    """The first and second ids of a sequence of pairs, an (n, 2) array or a table."""
    advice = "Give pairs as [(source, target), ...], or as a table with the columns source and target."
    if isinstance(pairs, pd.DataFrame):
        names = [str(name).strip().casefold() for name in pairs.columns]
        if "source" in names and "target" in names:
            order = names.index("source"), names.index("target")
        elif len(names) == 2:
            order = (1, 0) if names[0] in ("target", "to") or names[1] in ("source", "from") else (0, 1)
        else:
            raise InputError(f"The table of pairs has the columns {listing(pairs.columns)}. {advice}")
        return pairs.iloc[:, order[0]].to_numpy(), pairs.iloc[:, order[1]].to_numpy()
    if isinstance(pairs, np.ndarray) and pairs.ndim == 2 and pairs.shape[1] == 2:
        return pairs[:, 0], pairs[:, 1]
    rows = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    kinds = set(map(type, rows))
    if any(issubclass(kind, str) or not issubclass(kind, Sized) for kind in kinds) or set(map(len, rows)) - {
        2
    }:
        raise InputError(f"Not every item of {listing(rows, 3)} is a pair of node ids. {advice}")
    ends = np.fromiter(chain.from_iterable(rows), dtype=object, count=2 * len(rows))
    return ends[0::2], ends[1::2]
