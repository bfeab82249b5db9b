"""UCINET's DL format, of which igraph reads no stacked, valued or two-mode matrix."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bayesnet.data.edge_table import Choices
from bayesnet.data.formats.blocks import Block
from bayesnet.data.formats.files import File
from bayesnet.data.ids import as_index, check_unique, numbered_ids
from bayesnet.data.limits import MAX_NODES, check_size
from bayesnet.data.matrix import matrix_records
from bayesnet.data.records import Records, choose_network, join_modes
from bayesnet.data.values import parse_weights
from bayesnet.errors import InputError

WORD = re.compile(r'"([^"\n]*)"|([^\s,]+)')
LABELS = re.compile(r"\b(?:(row|col|column|level|matrix)\s+)?labels\s*(:|[=\s]*embedded\s*:?)", re.IGNORECASE)
SETTING = re.compile(
    r"\b(?:format\s*=?\s*[a-z]+[12]?|diagonal\s*=?\s*(?:absent|present)|n[rcm]?\s*=\s*[0-9]+)\b",
    re.IGNORECASE,
)
FORMATS = {
    "fullmatrix": "fm",
    "upperhalf": "uh",
    "lowerhalf": "lh",
    "edgelist1": "el1",
    "edgelist2": "el2",
    "nodelist1": "nl1",
    "nodelist2": "nl2",
}


@dataclass
class Header:
    shape: tuple[int, int]
    levels: int
    layout: str
    two_mode: bool
    has_diagonal: bool
    labels: dict[str, list[str]]  # of "row", "col" and "level"
    embedded: set[str]  # the axes whose labels are among the data


def read_ucinet(file: File, choices: Choices) -> Records:
    start = re.search(r"\bdata\s*:", file.text, re.IGNORECASE)
    if not start:
        raise InputError('The DL header does not end. Put a line "data:" before the values.')
    header = _header(file.text[: start.start()], choices.two_mode)
    data = Block(file.text[start.end() :], file.text.count("\n", 0, start.end()) + 1)
    check_size(header.levels, max(len(data.text), 1), "matrices in a file of this size")
    names = header.labels.get("level") or [f"matrix {level + 1}" for level in range(header.levels)]
    level = choose_network(names, choices.network)
    records = (_listed if "list" in header.layout else _matrix)(header, data, level)
    return records.noting(f"network: {names[level]}") if header.levels > 1 else records


def _words(text: str) -> list[str]:
    return [quoted.strip() or bare for quoted, bare in WORD.findall(text)]


def _labels(text: str, count: int, axis: str) -> list[str]:
    words, lines = _words(text), [line.strip(' \t",') for line in text.split("\n") if line.strip()]
    if count not in (len(words), len(lines)):
        raise InputError(
            f"The DL header has {len(words)} {axis} labels where it declares {count}. "
            "Correct the size, or put quotes around labels that hold spaces."
        )
    return words if len(words) == count else lines


def _header(text: str, two_mode: bool) -> Header:
    settings, *parts = LABELS.split(text)
    written_labels: dict[str, str] = {}
    embedded: set[str] = set()
    for axis, mark, rest in zip(parts[0::3], parts[1::3], parts[2::3], strict=True):
        name = (axis or "").lower()
        axes = ["level"] if name in ("level", "matrix") else [name[:3]] if name else ["row", "col"]
        if mark == ":":
            written_labels |= dict.fromkeys(axes, SETTING.sub(" ", rest))
            settings += " " + " ".join(SETTING.findall(rest))
        else:
            embedded.update(axes)
            settings += " " + rest
    settings = settings.lower()
    sizes = {key: int(size) for key, size in re.findall(r"\b(n[rcm]?)[\s=,]+([0-9]{1,30})", settings)}
    if "n" not in sizes and not {"nr", "nc"} <= sizes.keys():
        raise InputError("The DL header gives no size. Add N=, or NR= and NC=.")
    height, width = (sizes.get(key, sizes.get("n", 0)) for key in ("nr", "nc"))
    check_size(max(height, width), MAX_NODES, "nodes")
    written = found[1] if (found := re.search(r"format[\s=]*(\w+)", settings)) else "fullmatrix"
    layout = next(
        (name for name, short in FORMATS.items() if written == short or name.startswith(written)), None
    )
    if layout is None:
        raise InputError(f"The DL format {written} is not read. Export it as one of {', '.join(FORMATS)}.")
    levels = sizes.get("nm", 1)
    counts = {"row": height, "col": width, "level": levels}
    labels = {axis: _labels(text, counts[axis], axis) for axis, text in written_labels.items()}
    disjoint = {"row", "col"} <= labels.keys() and set(labels["row"]).isdisjoint(labels["col"])
    two_mode = two_mode or height != width or layout.endswith("2") or disjoint
    has_diagonal = not re.search(r"diagonal[\s=]*absent", settings)
    return Header((height, width), levels, layout, two_mode, has_diagonal, labels, embedded)


def _matrix(header: Header, data: Block, level: int) -> Records:
    height, width = header.shape
    if height * width > 4 * len(data.text) + 4:
        raise InputError(
            f"The header declares {height:,} x {width:,} values, more than the file holds. Check the size."
        )
    written = np.ones(header.shape, dtype=bool)
    if header.layout != "fullmatrix":
        written = np.tril(written) if header.layout == "lowerhalf" else np.triu(written)
    if not header.has_diagonal:
        np.fill_diagonal(written, False)
    # The words of one level: the column labels, then each row's label and values.
    is_word = np.block([[np.array([[False]]), np.full((1, width), "col" in header.embedded)],
                        [np.full((height, 1), "row" in header.embedded), written]])  # fmt: skip
    words = [(line, word) for line, text in data.lines() for word in _words(text) if word != "!"]
    count = int(is_word.sum())
    if len(words) != count * header.levels:
        raise InputError(
            f"line {data.line}: {count * header.levels:,} values should follow, and {len(words):,} do. "
            "Check the declared size, and that the file is whole."
        )
    lines, texts = zip(*words[level * count : (level + 1) * count], strict=True) if count else ((), ())
    cells, line_of = np.full(is_word.shape, "0", dtype=object), np.zeros(is_word.shape, dtype=int)
    cells[is_word], line_of[is_word] = texts, lines
    values = pd.Series(
        cells[1:, 1:].ravel(), index=pd.Index(line_of[1:, 1:].ravel(), name="line"), dtype=object
    )
    matrix = parse_weights(values.mask(values == ".", "")).reshape(header.shape)
    matrix[matrix >= 1e37] = np.nan  # UCINET's missing value
    rows, columns = (
        as_index(among_data)
        if axis in header.embedded
        else as_index(header.labels[axis])
        if axis in header.labels
        else None
        for axis, among_data in (("row", cells[1:, 0]), ("col", cells[0, 1:]))
    )
    if header.layout == "fullmatrix":
        return matrix_records(matrix, rows, columns, two_mode=header.two_mode, first_id=1)
    matrix = np.where(written, matrix, matrix.T)
    return replace(matrix_records(matrix, rows, columns, first_id=1), arcs=False)


def _listed(header: Header, data: Block, level: int) -> Records:
    levels: list[list[tuple[int, list[str]]]] = [[]]
    for line, text in data.lines():
        if text.strip() == "!":
            levels.append([])
        elif words := _words(text):
            levels[-1].append((line, words))
    if len(levels) < header.levels or any(levels[header.levels :]):
        raise InputError(
            f"The data are not the {header.levels} list(s) declared by NM. End each with a line holding '!'."
        )
    row_axis = _Axis(header, "row")
    column_axis = _Axis(header, "col") if header.two_mode else row_axis
    ties: list[tuple[int, int, int, str]] = []
    for at, rows in enumerate(levels):  # every level, so that all give the same nodes
        for line, (sender, *rest) in rows:
            source, weights = row_axis.position(sender, line), ["1"]
            if header.layout.startswith("edge"):
                if len(rest) > 2:
                    raise InputError(
                        f"line {line}: more than two nodes and a weight. Put quotes around labels."
                    )
                rest, weights = rest[:1], rest[1:] or weights
            found = [(line, source, column_axis.position(word, line), weights[0]) for word in rest]
            ties += found if at == level else []
    table = pd.DataFrame(ties, columns=["line", "source", "target", "weight"]).set_index("line")
    source, target = (table[end].to_numpy(dtype=np.int64) for end in ("source", "target"))
    weight = parse_weights(table["weight"])
    records = Records(row_axis.nodes(), source, target, weight, adds_repeats=bool((weight != 1).any()))
    if not header.two_mode:
        return records
    nodes, modes = join_modes(records.nodes, column_axis.nodes())
    return replace(records, nodes=nodes, target=target + len(records.nodes), modes=modes)


class _Axis:
    """The rows or the columns of a list, which its lines give by number or by label."""

    def __init__(self, header: Header, axis: str) -> None:
        self.size = header.shape[axis == "col"]
        self.embedded = axis in header.embedded
        self.labels = list(header.labels.get(axis, []))
        self.positions = {label: at for at, label in enumerate(self.labels)}
        check_unique(as_index(self.labels), "the labels")

    def position(self, word: str, line: int) -> int:
        if not self.embedded and word.isdecimal() and 1 <= int(word) <= self.size:
            return int(word) - 1
        if self.embedded and word not in self.positions and len(self.labels) < self.size:
            self.positions[word] = len(self.labels)
            self.labels.append(word)
        if word not in self.positions:
            raise InputError(
                f'line {line}: "{word}" is not one of the {self.size} nodes declared. '
                'Correct the size, or add "labels embedded" to the header if nodes are given by name.'
            )
        return self.positions[word]

    def nodes(self) -> pd.Index:
        if not self.labels:
            return numbered_ids(self.size, 1)
        return as_index([*self.labels, *(f"unnamed {at + 1}" for at in range(len(self.labels), self.size))])
