"""The few columns of a click log that matter, from files or from a DataFrame."""

import glob
from collections.abc import Hashable, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from bayesnet.data.columns import named_column
from bayesnet.data.formats.files import File, naming
from bayesnet.data.formats.grid import Grid, read_grids
from bayesnet.data.ids import listing
from bayesnet.data.times import parse_times
from bayesnet.errors import InputError

type Columns = Mapping[str, Hashable]  # the user's name or position, by role: user, item, time, session


def click_table(paths: Any, columns: Columns, time_format: str | None) -> pd.DataFrame:
    """One row a click and one column a role, with the times parsed."""
    if isinstance(paths, pd.DataFrame):
        parts = [_chosen(paths, columns, time_format)]
    else:
        parts = [_read_file(path, columns, time_format) for path in _files(paths)]
    parts = [part for part in parts if len(part)]
    if not parts:
        raise InputError("The log holds no clicks. Check that it is the right one.")
    if len({part["time"].dtype for part in parts}) > 1:
        raise InputError("Some files give times as dates and others as numbers. Write them all in one way.")
    return pd.concat(parts, ignore_index=True)


def _files(paths: Any) -> Iterator[Path]:
    """Each file once, with folders and patterns such as `logs/*.csv` spelt out."""
    many = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
    seen = set()
    for given in paths if many else [paths]:
        if not isinstance(given, str | PathLike):
            raise InputError(
                f"A {type(given).__name__} is not a path. Give one path, a list, or one DataFrame."
            )
        path = Path(given).expanduser()
        if path.is_dir():
            found = [file for file in path.iterdir() if file.is_file() and not file.name.startswith(".")]
        else:
            found = [] if path.exists() else [Path(name) for name in glob.glob(str(path))]  # noqa: PTH207
        for file in sorted(found) or [path]:
            if file.resolve() not in seen:
                seen.add(file.resolve())
                yield file


def _read_file(path: Path, columns: Columns, time_format: str | None) -> pd.DataFrame:
    with naming(path):
        grids = list(read_grids(File(path)).values())
        fitting = [grid for grid in grids if _names(grid, columns["item"])] or grids[:1]
        return pd.concat([_chosen(_with_names(grid, columns), columns, time_format) for grid in fitting])


def _names(grid: Grid, column: Hashable) -> bool:
    return str(column).strip().casefold() in map(str.casefold, grid.top)


def _with_names(grid: Grid, columns: Columns) -> pd.DataFrame:
    """Columns given by position need no header: a time always has a digit, and its column's name seldom."""
    if all(str(column).isdecimal() for column in columns.values()):
        cells = grid.cells.set_axis(range(len(grid.top)), axis="columns")
        first_time = grid.top[named_column(list(cells.columns), columns["time"], "time")]
        return cells if any(map(str.isdigit, first_time)) else cells.iloc[1:]
    table = grid.with_header()
    at = named_column(grid.top, columns["time"], "time")
    return table[table.iloc[:, at] != grid.top[at]]  # files that were joined repeat their header


def _chosen(table: pd.DataFrame, columns: Columns, time_format: str | None) -> pd.DataFrame:
    names = list(table.columns)
    at = {role: named_column(names, column, role) for role, column in columns.items()}
    for role in ("item", "time"):
        if shared := [other for other in at if other != role and at[other] == at[role]]:
            raise InputError(
                f"{role}= and {shared[0]}= both name {listing([names[at[role]]])}. Give each its own."
            )
    chosen = table.iloc[:, list(at.values())].set_axis(list(at), axis="columns")
    return chosen.assign(time=parse_times(chosen["time"], time_format)) if len(chosen) else chosen
