"""Pajek networks and projects. Neither igraph nor NetworkX reads projects, relations or time marks."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data.edge_table import Choices
from bayesnet.data.formats.blocks import Block, check_numbers
from bayesnet.data.formats.files import File
from bayesnet.data.ids import as_index, can_name_nodes, numbered_ids
from bayesnet.data.records import Records, choose_network, declared_arcs
from bayesnet.data.values import whole_if_possible
from bayesnet.errors import InputError

HEADING = re.compile(r"\n[ \t]*\*([A-Za-z]+)([^\n]*)")
VERTEX = re.compile(r'\s*([0-9]{1,18})(?:\s+(?:"((?:\\"|[^"])*)"|(\S+))(.*))?\s*')
RELATION = re.compile(r'\s*:\s*([0-9]+)\s*(?:"(.*)")?')
TIE_SECTIONS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
MISSING_FROM = 9_999_998


class Section(NamedTuple):
    keyword: str
    title: str
    body: Block


class Links(NamedTuple):
    source: np.ndarray  # numbered from 1
    target: np.ndarray
    weight: np.ndarray | None
    arcs: bool | None


@dataclass
class Item:
    """A network, partition or vector of a project."""

    kind: str
    name: str
    vertices: Section | None = None
    ties: list[Section] = field(default_factory=list)

    @property
    def sizes(self) -> tuple[int, int]:
        """The number of vertices, and how many are in the first of two modes (else 0)."""
        assert self.vertices is not None
        found = re.match(r"\s*([0-9]{1,30})(?:\s+([0-9]{1,30}))?", self.vertices.title)
        if not found or int(found[2] or 0) > int(found[1]):
            raise InputError(
                f"line {self.vertices.body.line}: write *Vertices and then the number of vertices."
            )
        return int(found[1]), int(found[2] or 0) % max(int(found[1]), 1)


def read_pajek(file: File, choices: Choices) -> Records:
    items = _items(file.text)
    options = [
        (name, item, sections)
        for item in items
        if item.kind == "network"
        for name, sections in _relations(item).items()
    ]
    name, network, sections = options[choose_network([option[0] for option in options], choices.network)]
    size, first_mode = network.sizes
    nodes, node_data = _vertices(network)
    for item in items:
        if item.kind in ("partition", "vector") and item.sizes[0] in (size, first_mode, size - first_mode):
            _add_attribute(node_data, item, first_mode)
    links = [_links(section, size, first_mode) for section in sections]
    nothing = np.zeros(0, dtype=np.int64)
    links = [part for part in links if len(part.source)] or [Links(nothing, nothing, None, None)]
    weighted = any(part.weight is not None for part in links)
    weights = [np.ones(len(part.source)) if part.weight is None else part.weight for part in links]
    is_arc = np.concatenate([np.full(len(part.source), part.arcs is not False) for part in links])
    return Records(
        nodes,
        np.concatenate([part.source for part in links]) - 1,
        np.concatenate([part.target for part in links]) - 1,
        np.concatenate(weights) if weighted else None,
        arcs=None if all(part.arcs is None for part in links) else declared_arcs(is_arc),
        node_data=node_data,
        modes=np.arange(size) >= first_mode if first_mode else None,
        notes=(f"network: {name}",) if name else (),
    )


def _items(text: str) -> list[Item]:
    _, *parts = pieces = HEADING.split("\n" + text)
    line = pieces[0].count("\n")
    items: list[Item] = []
    for keyword, title, body in zip(parts[0::3], parts[1::3], parts[2::3], strict=True):
        line += 1
        uncommented = re.sub(r"\n[ \t]*%.*", "\n", body) if "%" in body else body
        section = Section(keyword.lower(), title.strip(), Block(uncommented, line))
        if section.keyword == "vertices":
            if not items or items[-1].vertices is not None:
                items.append(Item("network", ""))
            items[-1].vertices = section
        elif section.keyword in TIE_SECTIONS:
            if not items or items[-1].vertices is None:
                raise InputError(
                    f"line {line}: *{keyword} comes before *Vertices. Declare the vertices first."
                )
            items[-1].ties.append(section)
        elif section.keyword in ("network", "partition", "vector", "permutation", "cluster", "hierarchy"):
            items.append(Item(section.keyword, section.title.strip('"')))
        elif section.keyword not in ("description", "end"):
            raise InputError(
                f"line {line}: *{keyword} is not a section that bayesnet reads. Correct or remove it."
            )
        line += body.count("\n")
    return [item for item in items if item.vertices is not None]


def _relations(network: Item) -> dict[str, list[Section]]:
    """The sections of each relation, which is marked on a heading (`*Arcs :2`) or on each line (`2: 1 5`)."""
    titles: dict[str, str] = {}
    groups: dict[str, list[Section]] = {}
    for section in network.ties:
        text, number = section.body.text, ""
        if heading := RELATION.match(section.title):
            number = heading[1]
            titles[number] = heading[2] or titles.get(number, "")
        if ":" not in text or not re.search(r"\n[ \t]*[0-9]+:", text):
            if text.strip():
                groups.setdefault(number, []).append(section)
            continue
        marked: dict[str, list[tuple[int, str]]] = {}
        for line, content in section.body.lines():
            mark = re.match(r"\s*([0-9]+):(.*)", content)
            marked.setdefault(mark[1] if mark else number, []).append((line, mark[2] if mark else content))
        for relation, lines in marked.items():
            body = Block("\n".join(content for _, content in lines), lines[0][0], [line for line, _ in lines])
            groups.setdefault(relation, []).append(section._replace(body=body))
    if len(groups) < 2:
        return {network.name: next(iter(groups.values()), [])}
    names = {
        number: titles.get(number) or f"{network.name or 'relation'} {number}".strip() for number in groups
    }
    distinct = len(set(names.values())) == len(names)
    return {names[number] + ("" if distinct else f" {number}"): group for number, group in groups.items()}


def _vertices(network: Item) -> tuple[pd.Index, pd.DataFrame]:
    assert network.vertices is not None
    numbers = numbered_ids(network.sizes[0], 1)
    labels: dict[int, str] = {}
    coordinates: dict[int, tuple[float, float]] = {}
    for line, text in network.vertices.body.lines():
        found = VERTEX.fullmatch(text)
        if not found or int(found[1]) not in numbers or int(found[1]) in labels:
            raise InputError(
                f"line {line}: a vertex line must start with a number of its own, 1 to {len(numbers)}."
            )
        labels[int(found[1])] = (found[2] or found[3] or "").replace('\\"', '"').strip() or found[1]
        if place := re.match(r"\s+(-?[0-9]*\.[0-9]+)\s+(-?[0-9]*\.[0-9]+)(?!\S)", found[4] or ""):
            coordinates[int(found[1])] = float(place[1]), float(place[2])
    data = pd.DataFrame(index=numbers)
    if coordinates:
        data = pd.DataFrame(list(coordinates.values()), index=list(coordinates), columns=["x", "y"]).reindex(
            numbers
        )
    if not labels:
        return numbers, data
    names = [labels.get(number, str(number)) for number in numbers]
    return (as_index(names), data) if can_name_nodes(names) else (numbers, data.assign(label=names))


def _add_attribute(node_data: pd.DataFrame, item: Item, first_mode: int) -> None:
    assert item.vertices is not None
    size = item.sizes[0]
    values = item.vertices.body.numbers(size)
    column = np.full(len(node_data), np.nan)
    start = 0 if size in (len(node_data), first_mode) else first_mode
    # A vector may hold real quantities above the missing-value code.
    missing = (
        values >= MISSING_FROM if item.kind == "partition" else np.isin(values, [MISSING_FROM, 999_999_998])
    )
    column[start : start + size] = np.where(missing, np.nan, values)
    name = re.sub(r"\.(clu|vec)$", "", item.name, flags=re.IGNORECASE) or item.kind
    if name in node_data:
        name = f"{name}_{len(node_data.columns) + 1}"
    node_data[name] = whole_if_possible(column)


def _links(section: Section, size: int, first_mode: int) -> Links:
    body, arcs = section.body, section.keyword.startswith("arcs")
    if section.keyword == "matrix":
        shape = (first_mode or size, size - first_mode)
        matrix = body.numbers(shape[0] * shape[1]).reshape(shape)
        source, target = np.nonzero(matrix)
        return Links(source + 1, target + 1 + first_mode, matrix[source, target], None)
    if section.keyword.endswith("list"):
        source, target = body.adjacency_lists()
        weight = None
    else:
        source, target, weight = body.weighted_pairs()
    return Links(check_numbers(source, size, body), check_numbers(target, size, body), weight, arcs)
