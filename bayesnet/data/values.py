"""Numbers and attributes as people write them."""

import re

import numpy as np
import pandas as pd

from bayesnet.data.notices import notify
from bayesnet.errors import InputError

MISSING = ("", "NA", "NaN", "nan", "#N/A")
TRUTH = {"true": "1", "false": "0"}
NUMBER = re.compile(r"[-+\u2212]?(?:[0-9][0-9.,'\u2019\u00a0\u202f]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?")
CODE = re.compile(r"0[0-9]{2,}|[0-9]{16,}|[0-9]+(\.[0-9]{1,2}){2}[0-9]*")
SPELLING = str.maketrans({"\u2212": "-"} | dict.fromkeys("'\u2019\u00a0\u202f "))
THOUSANDS_BY = {
    mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+(?:[{point}][0-9]*)?")
    for mark, point in (",.", ".,")
}


def is_number(text: str) -> bool:
    return NUMBER.fullmatch(text) is not None


def is_value(text: str) -> bool:
    """Whether the text could be a weight, known or missing."""
    return text in MISSING or is_number(text) or text.casefold() in TRUTH


def place(cells: pd.Series | pd.DataFrame, position: int) -> str:
    return f"{'line' if cells.index.name == 'line' else 'row'} {cells.index[position]}"


def parse_weights(cells: pd.Series) -> np.ndarray:
    """Floats, with NaN for missing. Errors name the cell's line or row."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(dtype=float, na_value=np.nan)
    codes, distinct = pd.factorize(cells.to_numpy(dtype=object))
    texts = [str(value).strip().translate(SPELLING) for value in distinct]
    grouped = [THOUSANDS_BY[","].fullmatch(text) is not None for text in texts]
    decimal_comma = any("," in text and not fits for text, fits in zip(texts, grouped, strict=True))
    decimal_point = any("." in text or text.count(",") > 1 for text in texts)
    numbers = np.full(len(texts) + 1, np.nan)  # code -1, a missing cell, takes the last
    for code, text in enumerate(texts):
        if text in MISSING:
            continue
        if grouped[code] and not (decimal_comma or decimal_point):
            fault = "may have a decimal comma or a thousands separator. Write the numbers with neither"
        elif (number := _to_float(text, decimal_comma)) is None:
            fault = "is not a number. Leave the cell empty to mark it as unobserved"
        else:
            numbers[code] = number
            continue
        raise InputError(f'{place(cells, int((codes == code).argmax()))}: "{distinct[code]}" {fault}.')
    return numbers[codes]


def _to_float(text: str, decimal_comma: bool) -> float | None:
    mark = "." if decimal_comma else ","
    if THOUSANDS_BY[mark].fullmatch(text):
        text = text.replace(mark, "")
    text = TRUTH.get(text.casefold(), text).replace(",", ".")
    try:
        return float(text) if is_number(text) else None
    except ValueError:
        return None


def whole_if_possible(numbers: np.ndarray) -> np.ndarray:
    whole = (np.abs(numbers) < 2**53).all() and (numbers == np.round(numbers)).all()
    return numbers.astype(np.int64) if whole else numbers


def parse_attribute(cells: pd.Series) -> pd.Series:
    """A column of text as numbers if it holds only numbers. Codes such as 007 and dates stay text."""
    gaps = cells.isin([*MISSING, "n/a", "N/A"])
    filled = cells[~gaps].unique()
    if 2 * sum(map(is_number, filled)) > len(filled) - 1 and not any(map(CODE.fullmatch, filled)):
        try:
            return pd.Series(whole_if_possible(parse_weights(cells.mask(gaps))), index=cells.index)
        except InputError as error:
            notify(f"Column {cells.name!r} is kept as text, because of {error}")
    # Among other short capitals, NA is Namibia or North America.
    abbreviations = all(len(text) <= 4 and text.isupper() for text in filled)
    return cells.mask(cells.isin([""] if abbreviations else ["", "NA", "#N/A"])).infer_objects()
