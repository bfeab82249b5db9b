"""Telling a matrix from an edge list in a grid of cells, and finding its row and column names."""

import numpy as np
import pandas as pd

from bayesnet.data.formats.grid import Grid
from bayesnet.data.ids import as_index
from bayesnet.data.matrix import column_positions, matrix_records
from bayesnet.data.notices import notify
from bayesnet.data.records import Records
from bayesnet.data.values import is_number, is_value, parse_weights

# Up to this many columns, a grid may as well be source, target, weight and time.
EDGE_LIST_WIDTH = 4
NO_SELF_TIE = ("", "0", "0.0", "NA", "-", "x", "X", "\u2013", "\u2014")


def read_matrix(grid: Grid, two_mode: bool) -> Records | None:
    """The grid's records if it is a matrix, and None if it is not."""
    cells = grid.cells.to_numpy()
    layout = _layout(cells, two_mode)
    if layout is None:
        return None
    has_header, has_row_names = layout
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
        notify(
            "The matrix has empty cells and no zeros, so an empty cell is read as no tie. Write NA for unobserved."
        )
        matrix[body == ""] = 0
    return matrix_records(matrix, rows, columns, two_mode=two_mode)


def _layout(cells: np.ndarray, two_mode: bool) -> tuple[bool, bool] | None:
    """Whether the matrix has a header and whether it has row names."""
    height, width = cells.shape
    if height < 2 or width < 2 or not _mostly_values(cells[1:, 1:]):
        return None
    wide = width > EDGE_LIST_WIDTH
    top, side = cells[0, 1:], cells[1:, 0]
    text_top, text_side = not _mostly_values(top), not _mostly_values(side)
    distinct_names = len(set(top)) == len(top) and len(set(side)) == len(side)
    small_matrix = _looks_square(cells[1:, 1:]) and (
        text_top or not is_number(cells[0, 0]) or set(top) == set(side)
    )
    if cells[0, 0] == "" and (text_top or len(set(top)) == len(top)) and all(top):
        counted = side.tolist() in ([str(row + start) for row in range(height - 1)] for start in (0, 1))
        return (True, True) if wide or small_matrix or not counted or set(top) == set(side) else None
    if distinct_names and set(top) == set(side) and (wide or small_matrix or text_top):
        return True, True
    if text_top and text_side:
        return (
            (True, True) if wide or small_matrix or (distinct_names and _is_binary(cells[1:, 1:])) else None
        )
    if text_side:
        return (False, True) if wide or _looks_square(cells[:, 1:]) else None
    counted_top = cells[0].tolist() in ([str(column + start) for column in range(width)] for start in (0, 1))
    if text_top or (counted_top and height == width + 1 and width > 2):
        if wide and height != width + 1 and distinct_names and _is_binary(cells[1:, 1:]):
            return True, True
        square = height == width + 1 and (wide or _looks_square(cells[1:]))
        return (True, False) if square or (wide and _is_binary(cells[1:])) else None
    return (
        (False, False)
        if wide
        or _looks_square(cells)
        or (width > 2 and height > 2 and _is_binary(cells) and (width > 3 or two_mode))
        else None
    )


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
