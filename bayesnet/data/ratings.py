"""Users' ratings of items, with what else is known of both."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from bayesnet.data.edge_table import as_edge_table
from bayesnet.data.formats.files import naming
from bayesnet.data.ids import listing
from bayesnet.data.network import Network
from bayesnet.data.notices import notify
from bayesnet.data.rating_ids import locate_pairs
from bayesnet.data.rating_tables import USUAL_NAMES, choose_columns, code_ids, read_cells
from bayesnet.data.relations import Relation, add_relations
from bayesnet.data.values import parse_weights, place
from bayesnet.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_LEVELS = 21
MAX_RATING = 1e8  # Unix times, taken for ratings by mistake, are above this

type Links = Mapping[str, Any] | None


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Ratings and named relations. Make one with `read_ratings` or `from_frame`; it never changes."""

    users: pd.Index
    items: pd.Index
    user_positions: np.ndarray
    item_positions: np.ndarray
    values: np.ndarray
    relations: tuple[Relation, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.values.size:
            raise InputError("There are no ratings. Check that these are the right data.")
        for array in (self.user_positions, self.item_positions, self.values):
            array.setflags(write=False)

    @classmethod
    def from_frame(
        cls,
        table: Any,
        *,
        user_links: Links = None,
        item_links: Links = None,
        user: Hashable = None,
        item: Hashable = None,
        rating: Hashable = None,
    ) -> Self:
        """From a DataFrame, or a sequence of `(user, item, rating)`. The rest is as in `read_ratings`."""
        table = as_edge_table(table)
        columns = choose_columns(table.columns.tolist(), user=user, item=item, rating=rating)
        (user_at, users), (item_at, items) = (
            code_ids(table.iloc[:, at], role) for at, role in zip(columns, ("user", "item"), strict=False)
        )
        values = _parse_ratings(table.iloc[:, columns[2]])
        rated = np.flatnonzero(~np.isnan(values))
        kept = rated[~pd.Index((user_at * len(items) + item_at)[rated]).duplicated(keep="last")]
        dropped = {
            "rows without a rating": len(table) - rated.size,
            "earlier ratings of a pair": rated.size - kept.size,
        }
        notes = tuple(f"{what} set aside: {count:,}" for what, count in dropped.items() if count)
        ratings = cls(
            users.rename("user"), items.rename("item"), user_at[kept], item_at[kept], values[kept], (), notes
        )
        _point_out_strays(ratings.values)
        return ratings.with_links(user_links=user_links, item_links=item_links)

    def with_links(self, *, user_links: Links = None, item_links: Links = None) -> Self:
        """A copy with more relations. Users and items that only these list are known by their attributes."""
        users, of_users = add_relations(self.users, "user", user_links)
        items, of_items = add_relations(self.items, "item", item_links)
        relations = (*self.relations, *of_users, *of_items)
        names = pd.Index([relation.name for relation in relations])
        if not names.is_unique:
            raise InputError(f"Two relations are called {listing(names[names.duplicated()])}. Rename one.")
        return replace(self, users=users.rename("user"), items=items.rename("item"), relations=relations)

    def take(self, rows: Any) -> Self:
        """A copy with only these rows of `table`, given as positions or a mask. Ids and relations stay."""
        rows = rows if isinstance(rows, slice) else np.asarray(rows)
        try:
            rows = np.arange(len(self))[rows]
        except IndexError as error:
            raise InputError(f"rows must be positions below {len(self):,}, or a mask that long.") from error
        if np.bincount(rows, minlength=1).max() > 1:
            raise InputError("A pair has one rating, so a row can be taken once. Leave out the repeats.")
        user, item = self.user_positions[rows], self.item_positions[rows]
        return replace(self, user_positions=user, item_positions=item, values=self.values[rows], notes=())

    def __len__(self) -> int:
        return self.values.size

    @property
    def table(self) -> pd.DataFrame:
        """`user, item, rating`, in the order given."""
        ends = {"user": self.users[self.user_positions], "item": self.items[self.item_positions]}
        return pd.DataFrame(ends | {"rating": self.values.copy()})

    @cached_property
    def levels(self) -> np.ndarray:
        """The scale: the distinct ratings in order or, if they are many, even steps from least to greatest."""
        distinct = np.unique(self.values)
        return distinct if distinct.size <= MAX_LEVELS else np.linspace(distinct[0], distinct[-1], MAX_LEVELS)

    def nearest_level(self, values: np.ndarray) -> np.ndarray:
        """Positions in `levels`."""
        return np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, values)

    def rated(self) -> csr_array:
        """Ones at the rated pairs. A last row and column, both empty, stand for a new user and a new item."""
        from scipy.sparse import csr_array

        shape = len(self.users) + 1, len(self.items) + 1
        return csr_array((np.ones(len(self)), (self.user_positions, self.item_positions)), shape=shape)

    def locate(self, pairs: Any) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the users and of the items of id pairs or a table; -1 for a new one."""
        return locate_pairs(self.users, self.items, pairs)

    def summary(self) -> str:
        """What the data hold, and what was set aside on the way in."""
        levels = self.levels
        steps = f"{levels.size} levels" if np.isin(self.values, levels).all() else "continuous"
        users, items = len(self.users), len(self.items)
        unrated = users - np.unique(self.user_positions).size, items - np.unique(self.item_positions).size
        lines = [
            f"{len(self):,} ratings, {users:,} users, {items:,} items",
            f"scale: {levels[0]:g} to {levels[-1]:g}, {steps}, mean {self.values.mean():.3g}",
            "without a rating: {:,} users, {:,} items".format(*unrated),
        ]
        return "\n  ".join([*lines, *(relation.summary() for relation in self.relations), *self.notes])

    def __repr__(self) -> str:
        return f"Ratings: {self.summary()}"


def read_ratings(
    path: str | PathLike[str],
    *,
    user_links: Links = None,
    item_links: Links = None,
    user: Hashable = None,
    item: Hashable = None,
    rating: Hashable = None,
) -> Ratings:
    """Ratings from delimited text or a workbook, plain or compressed. A repeated pair keeps its last rating.

    Args:
        path: A table of users, items and ratings. Without a header they are its first three columns.
        user_links: Relations by name, each a path, a table, a Series or a dict that gives users their values.
        item_links: The same for items, such as `{"genre": "genres.csv"}`.
        user: The column of users, by name or by position from 0.
        item: The column of items.
        rating: The column of ratings.
    """
    if not isinstance(path, str | PathLike):
        raise InputError(
            f"A {type(path).__name__} is not a path. For data in memory, use Ratings.from_frame."
        )
    with naming(path):
        cells = read_cells(path, [name for names in USUAL_NAMES.values() for name in names])
        ratings = Ratings.from_frame(cells, user=user, item=item, rating=rating)
    return ratings.with_links(user_links=user_links, item_links=item_links)


def as_ratings(data: Any) -> Ratings:
    """Ratings, a path, a table, or a network whose weights are ratings, as Ratings."""
    if isinstance(data, Ratings):
        return data
    if isinstance(data, str | PathLike):
        return read_ratings(data)
    if isinstance(data, Network) and data.weighted and (data.directed or data.modes is not None):
        edges = data.edges
        if data.modes is not None:  # an undirected tie is listed in node order, and users are the first mode
            backwards = data.modes[data.locate(edges)[0]]
            source, target = edges["source"], edges["target"]
            edges = edges.assign(source=source.mask(backwards, target), target=target.mask(backwards, source))
        return Ratings.from_frame(edges)
    if isinstance(data, pd.DataFrame | np.ndarray | list | tuple):
        return Ratings.from_frame(data)
    raise InputError(
        f"This {type(data).__name__} does not hold ratings. Give bn.read_ratings(path), or a table of "
        "user, item and rating."
    )


def _parse_ratings(cells: pd.Series) -> np.ndarray:
    values = parse_weights(cells)
    if (huge := np.abs(values) > MAX_RATING).any():
        at = int(huge.argmax())
        raise InputError(
            f"{place(cells, at)}: {cells.iloc[at]} is too large for a rating. "
            "Correct it, or choose the column of ratings with rating=."
        )
    return values


def _point_out_strays(values: np.ndarray) -> None:
    """A code for "not rated", such as 99, would stretch the scale."""
    distinct = np.unique(values)
    if distinct.size > 3:
        for stray, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
            if np.abs(rest - stray).min() > 3 * np.ptp(rest):
                notify(
                    f"The rating {stray:g} lies far from the others, which run from {rest[0]:g} to "
                    f"{rest[-1]:g}. If it stands for no rating, leave those cells empty."
                )
