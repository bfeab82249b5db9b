"""The file of pairs that `predict` takes."""

from pathlib import Path
from typing import Any

import pandas as pd

from bayesnet.data.columns import ENDPOINTS, find_endpoints
from bayesnet.data.formats.files import naming
from bayesnet.data.ids import listing
from bayesnet.data.notices import notify
from bayesnet.data.rating_ids import NEW, find_ids
from bayesnet.data.rating_tables import USUAL_NAMES, choose_columns, read_cells
from bayesnet.errors import InputError
from bayesnet.result import LinkResult


def read_pairs(path: Path, result: Any) -> pd.DataFrame:
    """Two columns of ids, under the names that the result's `predict` knows."""
    with naming(path):
        if not isinstance(result, LinkResult):
            cells = read_cells(path, [*USUAL_NAMES["user"], *USUAL_NAMES["item"]])
            columns = choose_columns(cells.columns.tolist(), user=None, item=None)
            known = {"user": result.ratings.users, "item": result.ratings.items}
            return pd.DataFrame(
                {
                    name: _unguarded(cells.iloc[:, at], known[name])
                    for name, at in zip(known, columns, strict=True)
                }
            )
        nodes = result.network.nodes
        headings = [name for names in ENDPOINTS for name in names]
        cells = _endpoints(read_cells(path, [name for name in headings if name not in nodes]), nodes)
        return pd.DataFrame({name: _nodes(cells[name], result.network) for name in cells})


def _endpoints(cells: pd.DataFrame, nodes: pd.Index) -> pd.DataFrame:
    if cells.shape[1] < 2:
        raise InputError("There is one column. Give a source and a target on each line.")
    columns, headed = find_endpoints(cells.columns), isinstance(cells.columns[0], str)
    if columns is None and headed and cells.shape[1] > 2:
        raise InputError(f"The columns are {listing(cells.columns, 20)}. Call two of them source and target.")
    cells = cells.iloc[:, list(columns or (0, 1))].set_axis(["source", "target"], axis="columns")
    top = cells.iloc[0].tolist() if len(cells) > 1 and not headed else []
    if top and (find_ids(nodes, top) == NEW).all() and not any(cell.isdecimal() for cell in top):
        notify(f"{listing(top)} are not nodes, so line {cells.index[0]} is read as a header.")
        return cells.iloc[1:]
    return cells


def _unguarded(cells: pd.Series, ids: pd.Index) -> pd.Series:
    """The CSV files of a fit put an apostrophe before an id that would run as a formula."""
    bare = cells.map(lambda cell: cell.removeprefix("'"))
    return cells.mask((find_ids(ids, cells) == NEW) & (find_ids(ids, bare) != NEW), bare)


def _nodes(cells: pd.Series, net: Any) -> pd.Index:
    """Text as the network's own ids, whatever their type."""
    found = find_ids(net.nodes, _unguarded(cells, net.nodes))
    if (found == NEW).any():
        at = int((found == NEW).argmax())
        try:
            net.position(cells.iloc[at])
        except InputError as error:
            raise InputError(f"line {cells.index[at]}: {error}") from None
    return net.nodes[found]
