"""Metapaths, such as "user-item-genre-item-user": ways round the kinds of node in `Ratings`."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from bayesnet.data.ratings import Ratings
from bayesnet.errors import InputError

type Steps = list[tuple[str, csr_array]]  # the kind of node that each step leaves, and its links


def derive_metapaths(ratings: Ratings) -> tuple[str, ...]:
    """The shortest ways back to a user or an item: through the ratings, and through each relation."""
    related = (f"{relation.side}-{relation.name}-{relation.side}" for relation in ratings.relations)
    return ("user-item-user", "item-user-item", *related)


def metapath_steps(ratings: Ratings, metapath: str) -> Steps:
    """A relation's name stands between two users or two items, and is one step if it joins them directly."""
    rated, names = ratings.rated(), [name.strip() for name in metapath.split("-")]
    sizes = {"user": rated.shape[0], "item": rated.shape[1]}
    moves: dict[tuple[str, str], Steps] = {
        ("user", "item"): [("user", rated)],
        ("item", "user"): [("item", rated.T.tocsr())],
    }
    for name, side, links, values in ratings.relations:
        if name in names:
            shape = sizes[side], sizes[side] if values is None else len(values)
            matrix = csr_array((np.ones(len(links)), tuple(links.T)), shape=shape)
            moves[side, name] = [(side, matrix)]
            moves[name, side] = [] if values is None else [(name, matrix.T.tocsr())]
    if len(names) < 3 or names[0] not in sizes or names[0] != names[-1] or set(pairwise(names)) - set(moves):
        other = {"user": "item", "item": "user"}
        longer = (f"{other[side]}-{side}-{name}-{side}-{other[side]}" for name, side, *_ in ratings.relations)
        raise InputError(
            f"The metapath {metapath!r} does not fit these data. These do, as do chains of them that end where "
            f"they start: {', '.join([*derive_metapaths(ratings), *longer])}."
        )
    return [step for move in pairwise(names) for step in moves[move]]
