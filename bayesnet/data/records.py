"""What every reader hands over: ties as they were listed, before direction and repeats are settled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bayesnet.data.ids import as_index, check_unique, listing
from bayesnet.errors import InputError


@dataclass(frozen=True, eq=False)
class Records:
    nodes: pd.Index
    source: np.ndarray  # positions in `nodes`
    target: np.ndarray
    weight: np.ndarray | None = None  # NaN is unobserved
    arcs: bool | np.ndarray | None = None  # the declared direction, of all records or, if mixed, of each
    node_data: pd.DataFrame | None = None  # one row a node, by position
    modes: np.ndarray | None = None
    declares_nodes: bool = True  # False where nodes are known only from their ties
    anonymous: bool = False  # True where the ids are only row numbers
    adds_repeats: bool = True  # False where weights only mark ties as present
    notes: tuple[str, ...] = ()  # lines for the summary

    def noting(self, *notes: str) -> Records:
        return replace(self, notes=(*self.notes, *notes))


def declared_arcs(is_arc: np.ndarray) -> bool | np.ndarray | None:
    """`Records.arcs` from one flag a record: the flags themselves only where they are mixed."""
    if not is_arc.size:
        return None
    return is_arc if is_arc.any() != is_arc.all() else bool(is_arc[0])


def join_modes(rows: pd.Index, columns: pd.Index) -> tuple[pd.Index, np.ndarray]:
    """The nodes of a two-mode network, and which are of the second mode."""
    check_unique(rows, "the row names")
    check_unique(columns, "the column names")
    nodes = as_index([*rows, *columns])
    if not nodes.astype(str).is_unique:
        nodes = as_index([*(f"row {node}" for node in rows), *(f"column {node}" for node in columns)])
    return nodes, np.arange(len(nodes)) >= len(rows)


def choose_network(names: Sequence[str], wanted: str | int | None) -> int:
    """The position of the network asked for, by name or by number from 1, among a file's networks."""
    if not names:
        raise InputError("The file holds no network. Check that it is the right one.")
    if wanted is None and len(names) == 1:
        return 0
    matches = [at for at, name in enumerate(names) if name.casefold() == str(wanted).strip().casefold()]
    if wanted is not None and len(matches) == 1:
        return matches[0]
    if str(wanted).isdecimal() and 1 <= int(str(wanted)) <= len(names):
        return int(str(wanted)) - 1
    found = f"holds {len(names)} networks" if wanted is None else f"has no one network called {wanted!r}"
    raise InputError(
        f"The file {found}. Choose with network= (--network), by name or by number from 1: "
        f"{listing(names, 50)}."
    )
