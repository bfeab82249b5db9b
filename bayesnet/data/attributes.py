"""One attribute of the nodes, complete, as numbers or as categories."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bayesnet.data.ids import listing
from bayesnet.errors import InputError

if TYPE_CHECKING:
    from bayesnet.data.network import Network

MOST_CODES = 10
NODES_NAMED = 20


def attribute(net: Network, column: Hashable, holders: np.ndarray | None = None) -> pd.Series:
    """The column's values at `holders`, or at all nodes. A gap is an error."""
    data = net.node_data
    if list(data.columns).count(column) != 1:
        known = f"Its attributes are {listing(data.columns, 20)}." if data.shape[1] else "It has none."
        raise InputError(
            f"The network has no one node attribute called {column!r}. {known} "
            "Add one with read(..., nodes=table) or net.with_node_data(...)."
        )
    values = data[column] if holders is None else data[column][holders]
    gaps = values.isna().to_numpy() | values.isin(["", np.inf, -np.inf]).to_numpy(bool)
    if gaps.any():
        raise InputError(
            f"The covariate {column!r} is missing for {listing(values.index[gaps], NODES_NAMED)}. "
            "Fill in their values, or leave the covariate out."
        )
    return values.infer_objects()


def is_numeric(values: pd.Series) -> bool:
    return values.dtype.kind in "biuf"


def as_numbers(values: pd.Series) -> np.ndarray:
    return values.to_numpy(float)


def as_categories(values: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each node's level by number, and the levels: in a Categorical's own order, or else sorted."""
    try:
        return pd.factorize(values, sort=True)
    except TypeError:  # levels that have no order, or cannot be hashed
        return pd.factorize(values.map(repr), sort=True)


def holds_codes(values: pd.Series) -> bool:
    """Whether numbers look like the codes of categories: a few whole ones, each shared by several nodes."""
    levels = np.unique(as_numbers(values))
    return len(levels) <= min(MOST_CODES, max(2, len(values) // 2)) and bool((levels % 1 == 0).all())
