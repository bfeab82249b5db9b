"""A number for each pair of a network's nodes, from a matrix, a table or another network."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from bayesnet.data.ids import as_index, listing, pair_columns
from bayesnet.data.network import Network
from bayesnet.errors import InputError

SHAPES = "a matrix, a table of source, target and value, or a Network, such as bn.read(path)"


def check_pair_values(values: Any, fill: Any) -> None:
    """Refuse what cannot be right for any network."""
    if not isinstance(values, Network | pd.DataFrame | pd.Series | np.ndarray | list) and not (
        sparse.issparse(values) or hasattr(values, "__array__")
    ):
        raise InputError(f"A pair covariate takes {SHAPES}, and not a {type(values).__name__}.")
    if fill is not None and not (isinstance(fill, Real) and np.isfinite(float(fill))):
        raise InputError(f"fill must be a finite number, not {fill!r}.")


def value_name(values: Any) -> str | None:
    """What a table of pairs calls its values."""
    if isinstance(values, pd.DataFrame) and _is_long(values):
        values = values.loc[:, ~_ends(values)].squeeze(axis=1)
    return values.name if isinstance(values, pd.Series) and isinstance(values.name, str) else None


def pair_matrix(net: Network, values: Any, fill: float | None, what: str) -> np.ndarray:
    """N x N by node position, with a value for every possible pair and 0 elsewhere. `what` names it."""
    if isinstance(values, pd.Series):
        values = values.reset_index(allow_duplicates=True)
    try:
        matrix = _as_given(net, values, what)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold numbers ({error}). Give {SHAPES}.") from error
    possible = net.possible()
    given = possible & ~np.isnan(matrix)
    # One triangle stands for both, unless `fill` says what the pairs that are left out have.
    if not net.directed or (fill is None and not (given & given.T).any()):
        matrix = np.where(given, matrix, matrix.T)
    if fill is not None:
        matrix[np.isnan(matrix)] = fill
    advice = "Give every pair a finite value, or say with fill= what the others have."
    _refuse(net, possible & ~np.isfinite(matrix), f"{what} is missing for", advice)
    matrix[~possible] = 0
    if not net.directed:
        advice = "The network is undirected, so give one value a pair."
        lopsided = ~np.isclose(matrix, matrix.T, rtol=1e-6, atol=1e-9 * np.abs(matrix).max())
        _refuse(net, lopsided, f"{what} differs between the two ways of", advice)
        matrix = (matrix + matrix.T) / 2
    return matrix


def _as_given(net: Network, values: Any, what: str) -> np.ndarray:
    """N x N, with NaN where nothing is said."""
    if isinstance(values, Network):
        weights = np.where(values.observed(), values.adjacency().toarray(), np.nan)
        return _labelled(net, weights, values.nodes, values.nodes, what)
    if isinstance(values, pd.DataFrame):
        if _is_long(values):
            return _listed(net, values, what)
        if not all(labels.equals(pd.RangeIndex(len(labels))) for labels in values.axes):
            numbers = values.to_numpy(float, na_value=np.nan)
            return _labelled(net, numbers, values.index, values.columns, what)
    array = np.array(values.toarray() if sparse.issparse(values) else values, dtype=float)
    if array.shape == (net.n_nodes,) * 2:
        by_id = isinstance(values, pd.DataFrame) and net.nodes.isin(values.index).all()
        return _labelled(net, array, values.index, values.columns, what) if by_id else array
    if net.modes is not None and array.shape == ((~net.modes).sum(), net.modes.sum()):
        return _labelled(net, array, net.nodes[~net.modes], net.nodes[net.modes], what)
    raise InputError(
        f"{what} has the shape {array.shape}, and the network has {net.n_nodes} nodes. Give a matrix "
        "in the order of net.nodes, a DataFrame labelled by id, or one of source, target and value."
    )


def _is_long(table: pd.DataFrame) -> bool:
    named = {"source", "target"} <= {str(name).strip().casefold() for name in table.columns}
    numbered = table.index.dtype.kind in "iu" and table.index.name is None
    return named or (table.shape[1] == 3 and numbered and set(table.columns) != set(table.index))


def _ends(table: pd.DataFrame) -> np.ndarray:
    """True for the two columns of ids."""
    named = np.array([str(name).strip().casefold() in ("source", "target") for name in table.columns])
    return named if named.sum() == 2 else np.arange(named.size) < 2


def _listed(net: Network, table: pd.DataFrame, what: str) -> np.ndarray:
    is_end = _ends(table)
    if (~is_end).sum() != 1:
        raise InputError(
            f"{what} has the columns {listing(table.columns)}. Keep source, target and one more."
        )
    sources, targets = (_positions(net, ids, what) for ids in pair_columns(table.loc[:, is_end]))
    inside = (sources >= 0) & (targets >= 0)
    ends_inside = sources[inside], targets[inside]
    numbers = table.loc[:, ~is_end].to_numpy(float, na_value=np.nan)[inside, 0]
    matrix, clashes = np.full((net.n_nodes,) * 2, np.nan), np.zeros((net.n_nodes,) * 2, bool)
    matrix[ends_inside] = numbers
    np.logical_or.at(clashes, ends_inside, (matrix[ends_inside] != numbers) & ~np.isnan(numbers))
    _refuse(net, clashes, f"{what} has more than one value for", "Keep one row a pair.")
    return matrix


def _labelled(net: Network, array: np.ndarray, rows: pd.Index, columns: pd.Index, what: str) -> np.ndarray:
    if not (rows.is_unique and columns.is_unique):
        raise InputError(f"{what} has two rows or two columns with one name. Keep one of each.")
    sources, targets = _positions(net, rows, what), _positions(net, columns, what)
    matrix = np.full((net.n_nodes,) * 2, np.nan)
    matrix[np.ix_(sources[sources >= 0], targets[targets >= 0])] = array[np.ix_(sources >= 0, targets >= 0)]
    return matrix


def _positions(net: Network, ids: Any, what: str) -> np.ndarray:
    """-1 for ids from outside the network. A file's header gives 7 as "7", so spelling counts too."""
    index, spellings = as_index(ids), net.nodes.map(str)
    found = net.nodes.get_indexer(index)
    if spellings.is_unique and (found < 0).any():
        found[found < 0] = spellings.get_indexer(index[found < 0].map(str))
    if (found < 0).all():
        raise InputError(
            f"{what} is about {listing(index.unique(), 3)}, but the network's nodes are "
            f"{listing(net.nodes, 3)}. Label it with those, or give a plain matrix in their order."
        )
    return found


def _refuse(net: Network, faulty: np.ndarray, fault: str, advice: str) -> None:
    if count := int(faulty.sum()):
        sources, targets = np.divmod(np.flatnonzero(faulty)[:5], net.n_nodes)
        pairs = list(zip(net.nodes[sources].tolist(), net.nodes[targets].tolist(), strict=True))
        more = f" and {count - len(pairs):,} more" if count > len(pairs) else ""
        raise InputError(f"{fault} {listing(pairs)}{more}. {advice}")
