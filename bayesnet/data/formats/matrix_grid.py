"""Telling a matrix from an edge list in a grid of cells, and finding its row and column names."""

import numpy as np
import pandas as pd

from bayesnet.data.formats.grid import Grid
from bayesnet.data.ids import as_index, listing
from bayesnet.data.matrix import column_positions, matrix_records
from bayesnet.data.notices import notify
from bayesnet.data.records import Records
from bayesnet.data.values import is_number, is_value, parse_weights
from bayesnet.errors import InputError

# Up to this many columns, a grid may as well be source, target, weight and time.
EDGE_LIST_WIDTH = 4
NO_SELF_TIE = ("", "0", "0.0", "NA", "-", "x", "X", "\u2013", "\u2014")


def read_matrix(grid: Grid, two_mode: bool) -> Records | None:
    """The grid's records if it is a matrix, and None if it is not."""
    cells = _names_first(grid.cells.to_numpy())
    layout = _layout(cells, two_mode)
    if layout is None:
        return None
    has_header, has_row_names = layout
    _check_row_lengths(grid, int(has_header))
    body = cells[int(has_header) :, int(has_row_names) :].copy()
    rows = as_index(cells[int(has_header) :, 0]) if has_row_names else None
    columns = as_index(cells[0, int(has_row_names) :]) if has_header else None
    diagonal = np.arange(body.shape[1])
    if rows is not None and columns is not None:
        diagonal = column_positions(rows, columns)
        if (diagonal < 0).all() and not two_mode:
            notify("Read as a two-mode network, because no column has the name of a row.")
            two_mode = True
    if not two_mode and body.shape[0] == body.shape[1]:
        for column, row in enumerate(diagonal):
            if row >= 0 and body[row, column] in NO_SELF_TIE:
                body[row, column] = "NA"
    lines = grid.cells.index[int(has_header) :].repeat(body.shape[1])
    matrix = parse_weights(pd.Series(body.ravel(), index=lines, dtype=object)).reshape(body.shape)
    if (body == "").any() and not (matrix == 0).any():
        notify("The matrix has no zeros, so its empty cells are read as no tie. Write NA for unobserved.")
        matrix[body == ""] = 0
    return matrix_records(matrix, rows, columns, two_mode=two_mode)


def _check_row_lengths(grid: Grid, first_row: int) -> None:
    """Only the rows of a lower triangle may stop early."""
    lacking = grid.lacking[first_row:]
    if lacking.any() and (np.diff(lacking) != -1).any():
        raise InputError(
            f"line {grid.cells.index[first_row + lacking.astype(bool).argmax()]}: this row of the matrix is "
            "cut short. Complete it, or name the columns with source= and target= if this is an edge list."
        )


def _names_first(cells: np.ndarray) -> np.ndarray:
    """Bring forward row names that stand in a later column, and leave out columns of remarks."""
    header, body = cells[0], cells[1:]
    if not 2 < len(body) < len(header):
        return cells
    names = set(header)
    name_columns = [at for at, column in enumerate(body.T) if column[0] in names and names.issuperset(column)]
    name_column = next((at for at in name_columns if len(set(body[:, at])) == len(body)), None)
    if name_column is None or is_number(header[name_column]):
        return cells
    rows = set(body[:, name_column])
    others = [at for at in range(len(header)) if at != name_column]
    remarks = [at for at in others if header[at] not in rows and not _mostly_values(body[:, at])]
    if len(others) - len(remarks) != len(body):
        return cells
    if remarks:
        notify(f"The matrix's columns {listing(header[remarks])} name no node, and are not used.")
    return cells[:, [name_column, *(at for at in others if at not in remarks)]]


def _layout(cells: np.ndarray, two_mode: bool) -> tuple[bool, bool] | None:
    """Whether the matrix has a header and whether it has row names. None if it is no matrix."""
    height, width = cells.shape
    if height < 2 or width < 2 or not _mostly_values(cells[1:, 1:]):
        return None
    wide = width > EDGE_LIST_WIDTH
    corner, top, side = cells[0, 0], cells[0, 1:], cells[1:, 0]
    text_top, text_side = not _mostly_values(top), not _mostly_values(side)
    distinct = len(set(top)) == len(top) and len(set(side)) == len(side)
    square = _looks_square(cells[1:, 1:])
    incidence = distinct and width > 3 and _is_binary(cells[1:, 1:])
    if width > 2 and distinct and set(top) == set(side) and (not is_number(corner) or (wide and incidence)):
        return True, True
    if corner == "" and all(top) and (text_top or distinct):
        return (True, True) if wide or square or incidence or not _counts_up(side) else None
    if text_top and text_side:
        return (True, True) if wide or square or incidence else None
    if text_side:
        return (False, True) if wide or _looks_square(cells[:, 1:]) else None
    if height == width + 1 and (text_top or (width > 2 and _counts_up(cells[0]))):
        return (True, False) if wide or _looks_square(cells[1:]) else None
    if text_top:
        return (True, incidence) if wide and (incidence or _is_binary(cells[1:])) else None
    binary = (width > 3 or (two_mode and width > 2)) and _is_binary(cells)
    return (False, False) if wide or binary or _looks_square(cells) else None


def _counts_up(cells: np.ndarray) -> bool:
    return cells[0] in ("0", "1") and all(cell == str(at) for at, cell in enumerate(cells, int(cells[0])))


def _mostly_values(cells: np.ndarray) -> bool:
    sample = cells[:200].ravel()[:20_000]
    return 2 * sum(map(is_value, sample)) > len(sample)


def _is_binary(cells: np.ndarray) -> bool:
    return set(cells[:1000].ravel()) <= {"0", "1", "", "NA"}


def _looks_square(cells: np.ndarray) -> bool:
    """Square, and unlike a short edge list in having an empty diagonal or only ones and zeros."""
    if cells.shape[0] != cells.shape[1] or len(cells) < 2:
        return False
    empty = all(
        text in NO_SELF_TIE or (is_number(text) and not text.lower().split("e")[0].strip("0.,"))
        for text in cells.diagonal()
    )
    return empty or _is_binary(cells)
