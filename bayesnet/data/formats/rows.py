"""Rows of text cells with their line numbers, as delimited text and workbooks both give them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

type Row = tuple[int, Sequence[str]]

SAMPLE_LINES = 200  # how many lines decide a table's layout


class Sheet(NamedTuple):
    rows: list[Row]
    comments: tuple[str, ...] = ()
    aligned: bool = False  # True where a short row is known to end in empty cells


def filled_rows(rows: Iterable[Row]) -> list[Row]:
    # Tuples of text cost the garbage collector nothing, unlike a million lists.
    stripped = ((line, tuple(map(str.strip, cells))) for line, cells in rows)
    return [row for row in stripped if any(row[1])]
