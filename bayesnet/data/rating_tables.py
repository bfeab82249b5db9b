"""Tables of ratings and of attributes: how they are read, and which column is which."""

import re
from collections.abc import Hashable, Sequence
from os import PathLike

import numpy as np
import pandas as pd

from bayesnet.data.columns import find_column, named_column
from bayesnet.data.formats.files import File
from bayesnet.data.formats.grid import Grid, read_grids
from bayesnet.data.ids import as_index, listing, point_out_slips, typed_ids
from bayesnet.data.notices import notify
from bayesnet.data.values import is_number, is_value, place
from bayesnet.errors import InputError

USUAL_NAMES = {
    "user": ("user", "u", "username", "customer", "reviewer", "rater", "reader", "member", "source", "from"),
    "item": ("item", "i", "movie", "film", "product", "business", "book", "isbn", "asin", "target", "to"),
    "rating": ("rating", "ratings", "bookrating", "stars", "overall", "score", "vote", "value", "weight"),
}


def read_cells(path: str | PathLike[str], headings: Sequence[str]) -> pd.DataFrame:
    """A file's table, as text. Without a header, which `headings` help to spot, columns are numbered."""
    file = File(path)
    if not file.is_workbook and re.match(r"[^\s,;]+::", file.text):
        file.text = file.text.replace("::", "\t")  # as the larger MovieLens sets are written
    grids = read_grids(file)
    named = [grid for grid in grids.values() if find_column(grid.top, headings) is not None]
    if len(grids) > 1 and len(named) != 1:
        raise InputError(f"The table could be any of the sheets {listing(grids)}. Save it as its own file.")
    grid = (named or list(grids.values()))[0]
    if not _has_header(grid, headings):
        return grid.cells.set_axis(range(grid.cells.shape[1]), axis="columns")
    table = grid.with_header()
    table = table[~(table.to_numpy() == np.array(grid.top, dtype=object)).all(axis=1)]  # files joined up
    return table.iloc[:, 1:] if grid.top[0] == "" and len(grid.top) > 2 else table  # R's row numbers


def _has_header(grid: Grid, headings: Sequence[str]) -> bool:
    top, body = grid.top, grid.cells.iloc[1:1000].to_numpy().T
    if any(map(is_number, top)):
        return top == ["", *map(str, range(len(top) - 1))]  # pandas' own header for unnamed columns
    # Of short headings such as "u", one alone may well be an id.
    if top[0] == "" or find_column(top, [name for name in headings if len(name) > 1]) is not None:
        return True
    return any(
        not is_value(name) and all(map(is_value, column)) and any(map(is_number, column))
        for name, column in zip(top, body, strict=True)
    )


def choose_columns(names: list[Hashable], **asked: Hashable) -> list[int]:
    """The position of each role's column: the one asked for, else one with a usual name, else the next."""
    found = {role: named_column(names, name, role) for role, name in asked.items() if name is not None}
    if len(set(found.values())) < len(found):
        raise InputError(
            f"{' and '.join(found)} must be different columns. Choose from {listing(names, 20)}."
        )
    for role in asked:
        if role not in found and (at := find_column(names, USUAL_NAMES[role])) not in (None, *found.values()):
            found[role] = at  # type: ignore[assignment]
    missing = [role for role in asked if role not in found]
    free = [at for at in range(len(names)) if at not in found.values()]
    headed = any(isinstance(name, str) for name in names)
    if len(free) < len(missing) or (headed and missing and len(free) > len(missing)):
        raise InputError(
            f"No column is known to hold the {' or the '.join(missing)}; the columns are {listing(names, 20)}. "
            f"Give a table with the columns {', '.join(asked)}."
            + (" For other names, pass user=, item= and rating=." if "rating" in asked else "")
        )
    guessed = dict(zip(missing, free, strict=False))
    if headed and guessed and "rating" in asked:
        choices = " and ".join(f"{role}={names[at]!r}" for role, at in guessed.items())
        notify(f"The columns are read as {choices}. Pass user=, item= and rating= to choose others.")
    return [(found | guessed)[role] for role in asked]


def is_blank(column: pd.Series) -> np.ndarray:
    return (column.isna() | column.isin([""])).to_numpy(dtype=bool)


def code_ids(column: pd.Series, role: str) -> tuple[np.ndarray, pd.Index]:
    """Each row's position among the column's distinct ids, and those ids."""
    if (blank := is_blank(column)).any():
        raise InputError(f"{place(column, int(blank.argmax()))}: the {role} is empty. Complete or remove it.")
    if column.dtype.kind == "f" and (column % 1 == 0).all():  # an array of ratings makes its ids floats
        column = column.astype(np.int64)
    try:
        codes, distinct = pd.factorize(column)
    except TypeError as error:
        raise InputError(f"Each {role} must be a number, text or tuple ({error}).") from error
    ids = as_index(distinct)
    if column.index.name == "line":
        ids = typed_ids(ids)
        point_out_slips(ids)
    return codes, ids
