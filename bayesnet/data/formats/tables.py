"""Edge lists and matrices in delimited text and spreadsheets, KONECT's and SNAP's among them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bayesnet.data.columns import WEIGHTS, find_column, find_endpoints, plain
from bayesnet.data.edge_table import Choices, edge_records
from bayesnet.data.formats.files import File
from bayesnet.data.formats.grid import Grid, read_grids
from bayesnet.data.formats.matrix_grid import read_matrix
from bayesnet.data.notices import notify
from bayesnet.data.records import Records, choose_network
from bayesnet.data.values import is_number, is_value


def read_table(file: File, choices: Choices) -> Records:
    grids = read_grids(file)
    grid = list(grids.values())[_choose_sheet(grids, choices.network)]
    comments = "\n".join(grid.comments[:50])
    konect = re.match(r"%\s*(sym|asym|bip)\b", comments)
    snap = re.search(r"(?im)^#\s*(un)?directed\b", comments)
    asked = [name for name in choices[:3] if name is not None and not isinstance(name, bool)]
    if not (konect or snap or asked or find_endpoints(grid.top)) and (
        matrix := read_matrix(grid, choices.two_mode)
    ):
        return matrix
    if konect:
        records = edge_records(grid.cells, choices._replace(two_mode=choices.two_mode or konect[1] == "bip"))
        return replace(records, arcs=konect[1] == "asym")
    has_header = any(not str(name).isdecimal() for name in asked) or _has_header(grid)
    table = grid.with_header() if has_header else _with_default_weights(grid)
    if has_header and not asked and grid.top[0] == "" and len(grid.top) > 2:
        table = table.iloc[:, 1:]  # the row numbers that R and pandas write
    records = edge_records(_without_repeated_headers(table), choices)
    return replace(records, arcs=not snap[1]) if snap else records


def _choose_sheet(grids: dict[str, Grid], wanted: str | int | None) -> int:
    edge_lists = [at for at, grid in enumerate(grids.values()) if find_endpoints(grid.top)]
    if wanted is None and len(grids) > 1 and len(edge_lists) == 1:
        notify(f"Read the sheet {list(grids)[edge_lists[0]]!r}. Pass network= (--network) to read another.")
        return edge_lists[0]
    return choose_network(list(grids), wanted)


def _has_header(grid: Grid) -> bool:
    top, body = grid.top, grid.cells.iloc[1:]
    if (
        find_endpoints(top)
        or top[0] == ""
        or find_column(top, WEIGHTS if len(top) > 2 else ["weight"]) is not None
    ):
        return True
    if len(top) < 2 or any(map(is_number, top[:2])):
        return False
    if body.empty:
        return len(top) > 3
    ids = pd.Series(body.iloc[:, :2].to_numpy().ravel())
    if ids.isin(top[:2]).any():
        return False
    for name, column in zip(top, body.iloc[:1000].to_numpy().T, strict=True):
        if not is_value(name) and all(map(is_value, column)) and any(map(is_number, column)):
            return True
    # Names such as person1, person2 are a header, unless the ids are of that pattern too.
    stems = [re.sub(r"(?:[12ab]|one|two)$|^(?:from|to|source|target)", "", plain(name)) for name in top[:2]]
    if stems[0] == stems[1] != "" and not any(plain(node).startswith(stems[0]) for node in ids.iloc[:1000]):
        return True
    if len(body) > 5 and ids.duplicated(keep=False).mean() > 0.5:
        notify(
            f"Line {grid.cells.index[0]} is read as a tie, though {top[0]!r} and {top[1]!r} appear "
            "nowhere else. If it is a header, name the columns with source= and target=."
        )
    return False


def _with_default_weights(grid: Grid) -> pd.DataFrame:
    """In a bare list, a line of two nodes is a plain tie, whatever weights other lines have."""
    table = grid.cells.copy()
    if table.shape[1] > 2:
        table.iloc[grid.lacking == table.shape[1] - 2, 2] = "1"
    return table


def _without_repeated_headers(table: pd.DataFrame) -> pd.DataFrame:
    """Files that were joined end to end repeat their header."""
    if not isinstance(table.columns[0], str):
        return table
    return table[~(table.to_numpy() == np.array(table.columns, dtype=object)).all(axis=1)]
