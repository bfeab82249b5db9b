"""Pieces of HTML. All text goes through the templates, which escape it."""

from numbers import Integral, Real
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

TEMPLATES = Environment(loader=PackageLoader("bayesnet.report"), autoescape=True, undefined=StrictUndefined)
parts: Any = TEMPLATES.get_template("parts.html").module

IDS = ("node", "source", "target", "user", "item")  # columns shown as typed, even if they are numbers
TITLES = {
    "p_value": "p-value",
    "auc": "AUC",
    "nmi": "NMI",
    "rmse": "RMSE",
    "mae": "MAE",
    "se": "SE",
    "sd": "SD",
}


def verdict(text: str, good: bool | None = None) -> Markup:
    """The first line stands out, and the rest are its reasons."""
    headline, *details = text.splitlines()
    return parts.verdict(
        headline, [line.strip() for line in details], {True: "good", False: "bad", None: ""}[good]
    )


def table(frame: pd.DataFrame, marked: Any = None, digits: int = 3) -> Markup:
    """The columns of a table, without its index. Rows are highlighted where `marked` is true."""
    titles = [TITLES.get(name, str(name)[:1].upper() + str(name)[1:].replace("_", " ")) for name in frame]
    numeric = [column.dtype.kind in "iuf" and name not in IDS for name, column in frame.items()]
    columns = [
        [str(value) if name in IDS else cell(value, digits) for value in column.tolist()]
        for name, column in frame.items()
    ]
    marked = [False] * len(frame) if marked is None else list(marked)
    return parts.table(titles, numeric, list(zip(*columns, strict=True)), marked)


def cell(value: Any, digits: int = 3) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if pd.isna(value) is True:
        return ""
    if isinstance(value, Integral):
        return f"{value:,}"
    if not isinstance(value, Real):
        return str(value)
    number = float(value)
    if abs(number) >= 1e9 or abs(number) < 10 ** (1 - digits):
        return f"{number:.{min(digits, 3)}g}"
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.{digits if abs(number) < 10 else 1}f}"


def some(names: Any, most: int) -> str:
    shown = ", ".join(map(str, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
