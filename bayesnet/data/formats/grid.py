"""Delimited text and spreadsheets as a grid of text cells, with nothing yet made of them."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data.columns import find_endpoints
from bayesnet.data.formats.files import File, parsing
from bayesnet.data.limits import MAX_BYTES, MAX_CELLS, check_size
from bayesnet.data.notices import notify
from bayesnet.errors import InputError

Row = tuple[int, list[str]]

# `#metoo` is an id, so a comment's mark is followed by a space, another mark or nothing.
COMMENT = re.compile(r"[ \t]*[#%](?:[\s#%]|$)")
ONLY_NUMBERS = re.compile(r"[-+0-9.eE\s]*")
SAMPLE_LINES = 200


class Grid(NamedTuple):
    cells: pd.DataFrame  # text, "" where empty, indexed by line number
    comments: list[str]

    @property
    def top(self) -> list[str]:
        return self.cells.iloc[0].tolist()

    def with_header(self) -> pd.DataFrame:
        return self.cells.iloc[1:].set_axis(self.top, axis="columns")


def read_grids(file: File) -> dict[str, Grid]:
    """The grid of each sheet that is not empty. A text file is one sheet without a name."""
    sheets = _workbook_rows(file) if file.is_workbook else {"": _text_rows(file.text)}
    grids = {name: _grid(rows, comments) for name, (rows, comments) in sheets.items() if rows}
    if not grids:
        raise InputError("The file is empty. Check that it is the right one.")
    return grids


def _workbook_rows(file: File) -> dict[str, tuple[list[Row], list[str]]]:
    import openpyxl

    with parsing("xlsx"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes")
        sheets = {}
        for sheet in openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers declare them wrongly
            rows = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
            sheets[sheet.title] = _filled(enumerate(rows, 1)), list[str]()
        return sheets


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # the id 007, as the sheet shows it
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _filled(rows: Iterable[Row]) -> list[Row]:
    stripped = ((line, list(map(str.strip, cells))) for line, cells in rows)
    return [row for row in stripped if any(row[1])]


def _text_rows(text: str) -> tuple[list[Row], list[str]]:
    if re.search(r" \{(?:'.*)?\}$", text[:10_000], re.MULTILINE):  # as NetworkX writes edge attributes
        text = re.sub(r"(?m) \{.*?'weight': (?:np\.\w+\()?([^,})]+).*\}$", r" \1", text)
        text = re.sub(r"(?m) \{.*\}$", " 1" if re.search(r"(?m)^\S+ \S+ [^{\s]+$", text) else "", text)
    lines = text.split("\n")
    hint = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)  # Excel's
    if hint:
        lines[0] = ""
    sample = list(islice((line for line in lines if line.strip() and line[0] not in "#%"), SAMPLE_LINES))
    numeric = bool(sample) and all(map(ONLY_NUMBERS.fullmatch, sample))
    comments = []
    for at, line in enumerate(lines):
        if ("#" in line or "%" in line) and (COMMENT.match(line) or (numeric and line[0] in "#%")):
            comments.append(line.strip())
            lines[at] = ""
    sample = list(islice(filter(str.strip, lines), SAMPLE_LINES))
    spaced = numeric and any(re.search(r"[0-9] +[0-9]", line) for line in sample)
    separator = hint[1] if hint else " " if spaced else _separator(sample)
    rows = _filled(_split(lines, separator))
    for comment in comments[:20]:  # a header behind a comment mark, as SNAP and NumPy write it
        names = [name.strip() for name in comment.lstrip("#% \t").split(separator.strip() or None)]
        if (
            rows
            and len(names) == len(rows[0][1])
            and find_endpoints(names)
            and not find_endpoints(rows[0][1])
        ):
            rows.insert(0, (0, names))
    return rows, comments


def _separator(sample: list[str]) -> str:
    """The mark that splits most lines. Spaces come last, since names hold them."""
    lines = [re.sub(r'"[^"]*"', "x", line) for line in sample]
    without_decimals = [re.sub(r"(?<=[0-9]),(?=[0-9])", "", line) for line in lines]
    marks = [mark for mark in "\t;|," if 2 * sum(mark in line for line in lines) >= max(len(lines), 1)]
    if not marks and lines and 2 * sum(len(line.split()) < 2 for line in lines) > len(lines):
        marks = [mark for mark in "\t;|," if any(mark in line for line in lines)]
    if marks == [","] and all(re.match(r"\s*[^\s,]+\s+[^\s,]+\s", line) for line in lines):
        return "," if any("," in line for line in without_decimals) else " "
    return max(marks, key=lambda mark: sum(mark in line for line in without_decimals), default=" ")


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    # Strict about quotes, since one left open would swallow the rest of the file.
    tidied = (
        re.sub(rf'" +(?=[{separator}]|$)', '"', line) if '" ' in line and separator != " " else line
        for line in lines
    )
    reader = csv.reader(
        (line + "\n" for line in tidied), delimiter=separator, skipinitialspace=True, strict=True
    )
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {start}: the cells cannot be told apart ({error}). Check its quotes."
        ) from error


def _grid(rows: list[Row], comments: list[str]) -> Grid:
    rows = _below_title(rows)
    check_size(len(rows) * max(len(cells) for _, cells in rows), MAX_CELLS, "cells")
    lines = pd.Index([line for line, _ in rows], name="line")
    cells = pd.DataFrame([cells for _, cells in rows], dtype=object).to_numpy(copy=True)
    lengths = np.array([len(cells) for _, cells in rows])
    cells[np.arange(cells.shape[1]) >= lengths[:, None]] = ""
    filled = cells != ""
    if len(rows) > 2 and lengths[0] + 1 == lengths[1:].min() == lengths.max() and filled[1:, -1].all():
        if not any(map(ONLY_NUMBERS.fullmatch, rows[0][1][1:])) or lengths[0] == len(rows) - 1:
            if len(set(cells[1:, 0])) == len(rows) - 1:  # R leaves out the header's cell above row names
                cells[0], filled[0] = np.roll(cells[0], 1), np.roll(filled[0], 1)
                lengths[0] += 1
    usual = max(
        lengths[0],
        Counter(lengths[:SAMPLE_LINES].tolist()).most_common(1)[0][0],
        3 * (not find_endpoints(rows[0][1])),
    )
    if (too_long := filled[:, usual:].any(axis=1)).any():
        raise InputError(
            f"line {lines[too_long.argmax()]}: {lengths[too_long.argmax()]} cells, where other lines have "
            f"{lengths[0]}. Put quotes around names and numbers that hold the separator."
        )
    return Grid(pd.DataFrame(cells[:, filled.any(axis=0)], index=lines, dtype=object), comments)


def _below_title(rows: list[Row]) -> list[Row]:
    """Leave out the lines above the table: those above a known header, or that do not fit its width."""
    head = [cells for _, cells in rows[:SAMPLE_LINES]]
    start = next(
        (
            at
            for at, cells in enumerate(head[:20])
            if find_endpoints(cells) and len(cells) == len(head[min(at + 1, len(head) - 1)])
        ),
        None,
    )
    if start is None:
        width = Counter(map(len, reversed(head))).most_common(1)[0][0]
        filled = Counter(sum(map(bool, cells)) for cells in reversed(head)).most_common(1)[0][0]

        def is_title(cells: list[str]) -> bool:
            if sum(map(bool, cells)) == 1:
                return filled > 1 and not (width == 2 and cells[0] == "")
            wordy = not any(map(ONLY_NUMBERS.fullmatch, filter(None, cells[:1])))
            return wordy and (
                len(cells) < width - 1
                or (len(cells) > width + 1 and all(cells))
                or (width > 4 and sum(map(bool, cells)) == 2 and filled > 3)
            )

        start = next((at for at, cells in enumerate(head[:20]) if not is_title(cells)), 0)
    if start:
        notify(
            f'The table starts on line {rows[start][0]}. "{" ".join(head[0]).strip()[:60]}" is taken as a title.'
        )
    return rows[start:]
