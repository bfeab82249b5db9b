"""The rows of delimited text."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from bayesnet.data.columns import find_endpoints
from bayesnet.data.formats.rows import SAMPLE_LINES, Row, Sheet, filled_rows
from bayesnet.errors import InputError

# `#metoo` is an id, so a comment's mark is followed by a space, another mark or nothing.
COMMENT = re.compile(r"[ \t]*[#%](?:[ #%]|\s*$|\t+(?:\S+ ))")
ONLY_NUMBERS = re.compile(r"[-+0-9.eE\s]*")


def text_sheet(text: str) -> Sheet:
    lines = _without_attribute_dicts(text).split("\n")
    if excel_hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE):
        lines[0] = ""
    sample = _sample(line for line in lines if not line.startswith(("#", "%")))
    numeric = bool(sample) and all(map(ONLY_NUMBERS.fullmatch, sample))
    comments = []
    for at, line in enumerate(lines):
        if ("#" in line or "%" in line) and (COMMENT.match(line) or (numeric and line[0] in "#%")):
            comments.append(line.strip())
            lines[at] = ""
    spaced = numeric and any(re.search(r"[0-9] +[-+.0-9]", line) for line in sample)
    separator = excel_hint[1] if excel_hint else " " if spaced else _separator(_sample(lines))
    rows = filled_rows(_split(lines, separator))
    for comment in comments[:20]:  # a header behind a comment mark, as SNAP and NumPy write it
        names = [name.strip() for name in comment.lstrip("#% \t").split(separator.strip() or None)]
        if (
            rows
            and len(names) == len(rows[0][1])
            and find_endpoints(names)
            and not find_endpoints(rows[0][1])
        ):
            rows.insert(0, (0, names))
    return Sheet(rows, tuple(comments))


def _without_attribute_dicts(text: str) -> str:
    """NetworkX ends each line of an edge list with a dict, of which only the weight is kept."""
    if not re.search(r"(?m) \{(?:'.*)?\}$", text[:10_000]):
        return text
    text, weighted = re.subn(r"(?m) \{.*?'weight': (?:np\.\w+\()?([^,})]+).*\}$", r" \1", text)
    return re.sub(r"(?m) \{.*\}$", " 1" if weighted else "", text)


def _sample(lines: Iterable[str]) -> list[str]:
    return list(islice(filter(str.strip, lines), SAMPLE_LINES))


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
