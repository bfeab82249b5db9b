"""The one rule that says whether a network is directed."""

from typing import NamedTuple

import numpy as np

from bayesnet.data.notices import notify
from bayesnet.data.records import Records
from bayesnet.errors import InputError


class Direction(NamedTuple):
    directed: bool
    reason: str


def stated_direction(records: Records, directed: bool | None) -> Direction | None:
    """The argument wins, then what the data declare. None if both leave it open."""
    if directed is not None:
        if not isinstance(directed, bool | np.bool_):
            raise InputError(f"directed={directed!r} is not understood. Give True, False or None.")
        return Direction(bool(directed), "as requested")
    if records.modes is not None and len(np.unique(records.modes[records.source])) < 2:
        return Direction(False, "two-mode")
    if records.arcs is not None:
        return Direction(bool(np.any(records.arcs)), "as declared")
    return None


def inferred_direction(weight: np.ndarray, returned: np.ndarray) -> Direction:
    """The direction that the ties suggest, from each one's weight and its reverse's (NaN if unobserved)."""
    known = ~np.isnan(returned)
    weight, returned = weight[known], returned[known]
    if not returned.any():
        reason = "no tie is returned"
    elif same_weights(weight, returned):
        reason = "every tie is returned with the same weight"
    elif returned.all():
        return Direction(True, "ties are returned with different weights")
    else:
        return Direction(True, "some ties are returned and some are not")
    if known.size:
        notify(f"Read as undirected, because {reason}. Pass directed=True (--directed) to override.")
    return Direction(False, reason)


def same_weights(first: np.ndarray, second: np.ndarray) -> bool:
    # A computed similarity matrix is symmetric only up to rounding.
    return bool(np.allclose(first, second, rtol=1e-9, atol=0))
