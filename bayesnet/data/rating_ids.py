"""Looking up users and items, any of which may be new."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from bayesnet.data.ids import as_index, composed, listing, pair_columns
from bayesnet.data.notices import notify
from bayesnet.data.rating_tables import choose_columns, is_blank
from bayesnet.errors import InputError

NEW = -1  # so that a table with one more row, at its end, serves new ids too


def find_ids(known: pd.Index, ids: Any) -> np.ndarray:
    """The position of each id, or NEW. 196 and "196" find each other, since files lose the difference."""
    wanted = as_index(ids)
    try:
        found = known.get_indexer(wanted)
    except TypeError as error:
        raise InputError(f"An id must be a number, text or tuple ({error}).") from error
    lost = np.flatnonzero(found == NEW)
    if lost.size and not (known.dtype.kind in "iu" and wanted.dtype.kind in "iu"):
        by_spelling = {_spelling(name): at for at, name in enumerate(known.tolist())}
        found[lost] = [by_spelling.get(_spelling(name), NEW) for name in wanted[lost].tolist()]
    return found


def _spelling(name: Hashable) -> str:
    return str(int(name)) if isinstance(name, float) and name.is_integer() else composed(str(name)).strip()


def locate_pairs(users: pd.Index, items: pd.Index, pairs: Any) -> tuple[np.ndarray, np.ndarray]:
    """The positions of `(user, item)` pairs. New ids are allowed, but not passed over where they look wrong."""
    if isinstance(pairs, pd.DataFrame):
        pairs = pairs.iloc[:, choose_columns(pairs.columns.tolist(), user=None, item=None)]
        pairs = pairs.set_axis(["source", "target"], axis="columns")
    first, second = pair_columns(pairs)
    for role, ids in (("user", first), ("item", second)):
        if (blank := is_blank(pd.Series(ids))).any():
            raise InputError(f"Pair {blank.argmax() + 1} has no {role}. Complete or remove it.")
    user, item = find_ids(users, first), find_ids(items, second)
    cold = (user == NEW) | (item == NEW)
    if not cold.any():
        return user, item
    cold_if_swapped = (find_ids(users, second) == NEW) | (find_ids(items, first) == NEW)
    if (user == NEW).all() and (item == NEW).all() and not cold_if_swapped.all():
        raise InputError("These pairs are (item, user). Swap them, or name the columns user and item.")
    role, ids, known = (
        ("user", first[user == NEW], users) if NEW in user else ("item", second[item == NEW], items)
    )
    if 2 * cold_if_swapped.sum() < cold.sum() and len(cold) > 1:
        notify(
            f"{cold.sum():,} pairs have a new user or item, and {cold_if_swapped.sum():,} would if they were "
            "swapped. Check that each is (user, item)."
        )
    elif cold.all():
        point_out_new(role, ids, known)
    return user, item


def point_out_new(role: str, ids: Any, known: pd.Index) -> None:
    notify(
        f"Every prediction is for a new user or item, such as the {role} {listing(ids[:1])}. "
        f"If that is not meant, spell ids as the data do: {listing(known, 3)}."
    )
