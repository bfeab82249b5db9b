"""Node tables in delimited text and spreadsheets."""

import pandas as pd

from bayesnet.data.columns import NODE_IDS, find_column, find_endpoints
from bayesnet.data.formats.files import File
from bayesnet.data.formats.grid import Grid, read_grids
from bayesnet.data.ids import listing
from bayesnet.data.values import is_number, is_value
from bayesnet.errors import InputError


def read_node_file(file: File, known: pd.Index) -> pd.DataFrame:
    """The table's cells, as text. Without a header, the columns are `id`, `column_1`, `column_2`..."""
    grids = read_grids(file)
    sheets = [name for name, grid in grids.items() if len(grids) == 1 or not find_endpoints(grid.top)]
    usual = [name for name in sheets if name.casefold() in ("nodes", "vertices", "attributes")]
    if len(usual or sheets) != 1:
        raise InputError(f"The node table could be any of the sheets {listing(grids)}. Call its sheet Nodes.")
    grid = grids[(usual or sheets)[0]]
    if _has_header(grid, known):
        names = [name or f"column_{at}" for at, name in enumerate(grid.top)]
        if len(set(names)) < len(names):
            raise InputError(f"line {grid.cells.index[0]}: two columns have the same name. Rename one.")
        return grid.with_header().set_axis(names, axis="columns")
    return grid.cells.rename(columns=lambda at: f"column_{at}" if at else "id")


def _has_header(grid: Grid, known: pd.Index) -> bool:
    top, body = grid.top, grid.cells.iloc[1:]
    if top[0] in known or is_number(top[0]):
        return False
    if top[0] == "" or find_column(top, NODE_IDS) is not None:
        return True
    # What is left is a header of unusual names, or the row of a node without ties.
    for name, column in zip(top, body.to_numpy().T, strict=True):
        if name in known or (name in column and not is_value(name)):
            return False
    return not any(map(is_number, top))
