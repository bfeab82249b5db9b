"""What the columns of edge and node tables are commonly called."""

import re
from collections.abc import Hashable, Iterable, Sequence

from bayesnet.data.ids import listing
from bayesnet.errors import InputError

ENDPOINTS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("src", "trg"),
    ("source", "destination"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("ego", "alter"),
    ("exporter", "importer"),
    ("citing", "cited"),
    ("follower", "followee"),
)
WEIGHTS = ("weight", "weights", "value", "count", "strength", "frequency", "freq")
NOT_WEIGHTS = ("id", "key", "label", "type", "time", "timestamp", "date", "year", "wave", "layer", "")
NODE_IDS = ("id", "node", "vertex", "name", "label")


def plain(name: Hashable) -> str:
    """A column's name without case, punctuation or filler: `From Node Id` is `from`."""
    letters = re.sub(r"[\W_]", "", str(name).casefold())
    return re.sub(r"(?<=.)(nodeid|node|id)$", "", letters)


def find_column(names: Iterable[Hashable], choices: Iterable[str]) -> int | None:
    plain_names = [plain(name) for name in names]
    return next((plain_names.index(choice) for choice in choices if choice in plain_names), None)


def find_endpoints(names: Iterable[Hashable]) -> tuple[int, int] | None:
    plain_names = [plain(name) for name in names]
    for source, target in ENDPOINTS:
        if source in plain_names and target in plain_names:
            return plain_names.index(source), plain_names.index(target)
    return None


def named_column(names: Sequence[Hashable], wanted: Hashable, argument: str) -> int:
    """The position of the column that the user asked for, by name or by position from 0."""
    if wanted in names:
        return names.index(wanted)
    spellings = [str(name).strip().casefold() for name in names]
    if (spelling := str(wanted).strip().casefold()) in spellings:
        return spellings.index(spelling)
    if spelling.isdecimal() and int(spelling) < len(names):
        return int(spelling)
    raise InputError(f"{argument}={wanted!r} is not among the columns. Choose from {listing(names, 20)}.")
