"""Delimited text and spreadsheets as a grid of text cells, with nothing yet made of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data.columns import find_endpoints
from bayesnet.data.formats.delimited import text_sheet
from bayesnet.data.formats.files import File
from bayesnet.data.formats.rows import SAMPLE_LINES, Row, Sheet
from bayesnet.data.formats.workbook import workbook_sheets
from bayesnet.data.limits import MAX_CELLS, check_size
from bayesnet.data.notices import notify
from bayesnet.data.values import is_number
from bayesnet.errors import InputError

TITLE_LINES = 20


class Grid(NamedTuple):
    cells: pd.DataFrame  # text, "" where empty, indexed by line number
    comments: tuple[str, ...]
    lacking: np.ndarray  # how many cells each line falls short by

    @property
    def top(self) -> list[str]:
        return self.cells.iloc[0].tolist()

    def with_header(self) -> pd.DataFrame:
        return self.cells.iloc[1:].set_axis(self.top, axis="columns")


def read_grids(file: File) -> dict[str, Grid]:
    """The grid of each sheet that is not empty. A text file is one sheet without a name."""
    sheets = workbook_sheets(file) if file.is_workbook else {"": text_sheet(file.text)}
    grids = {name: _grid(sheet) for name, sheet in sheets.items() if sheet.rows}
    if not grids:
        raise InputError("The file is empty. Check that it is the right one.")
    return grids


def _grid(sheet: Sheet) -> Grid:
    rows = _below_title(sheet.rows)
    if _lacks_corner(rows):
        rows[0] = rows[0][0], ["", *rows[0][1]]
    lengths = np.array([len(cells) for _, cells in rows])
    check_size(len(rows) * int(lengths.max()), MAX_CELLS, "cells")
    lines = pd.Index([line for line, _ in rows], name="line")
    cells = np.full((len(rows), lengths.max()), "", dtype=object)
    cells[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(
        (cell for _, row in rows for cell in row), dtype=object
    )
    filled = cells != ""
    width = int(lengths[0])
    if not find_endpoints(rows[0][1]):  # without a header, the first line may lack what others have
        width = max(width, _commonest(lengths[:SAMPLE_LINES].tolist()), 3)
    if (too_long := filled[:, width:].any(axis=1)).any():
        at = too_long.argmax()
        raise InputError(
            f"line {lines[at]}: {lengths[at]} cells, where line {lines[0]} has {lengths[0]}. "
            "Put quotes around names and numbers that hold the separator."
        )
    used = np.flatnonzero(filled.any(axis=0))
    lacking = np.zeros_like(lengths) if sheet.aligned else np.maximum(used[-1] + 1 - lengths, 0)
    return Grid(pd.DataFrame(cells[:, used], index=lines, dtype=object), sheet.comments, lacking)


def _commonest(counts: Iterable[int]) -> int:
    """Of equally common counts, the last, since titles come first."""
    return Counter(reversed(list(counts))).most_common(1)[0][0]


def _lacks_corner(rows: list[Row]) -> bool:
    """R leaves out the header's cell above the row names."""
    header, body = rows[0][1], rows[1:]
    if len(body) < 2 or not all(len(cells) == len(header) + 1 for _, cells in body):
        return False
    names = [cells[0] for _, cells in body]
    if not any(cells[-1] for _, cells in body) or len(set(names)) < len(names):
        return False
    return len(header) == len(body) or not any(map(is_number, header))


def _below_title(rows: list[Row]) -> list[Row]:
    """Leave out the lines above the table: those above a known header, or that do not fit its width."""
    head = [cells for _, cells in rows[:SAMPLE_LINES]]
    width = _commonest(map(len, head))
    filled = _commonest(sum(map(bool, cells)) for cells in head)
    top = list(enumerate(head[:TITLE_LINES]))
    headers = (at for at, cells in top if len(cells) <= width + 1 and find_endpoints(cells))
    fitting = (at for at, cells in top if not _is_title(cells, width, filled))
    start = next(headers, next(fitting, 0))
    if start:
        title = " ".join(head[0]).strip()[:60]
        notify(f'The table starts on line {rows[start][0]}. "{title}" above it is taken as a title.')
    return rows[start:]


def _is_title(cells: Sequence[str], usual_width: int, usual_filled: int) -> bool:
    words = [cell for cell in cells if cell]
    if is_number(words[0]):
        return False
    if len(words) == 1:
        return usual_filled > 1 and list(cells) != ["", words[0]]
    return (
        (len(words) == 2 and usual_filled > 3) or len(cells) < usual_width - 1 or len(words) > usual_width + 1
    )
