"""The flags that say how to read a network, a click log or ratings."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import bayesnet as bn
from bayesnet.errors import InputError
from bayesnet.method import Method

NETWORK, CLICKS, RATINGS = "a network", "a click log", "ratings"
FLAGS = {
    NETWORK: ("directed", "nodes", "network", "source", "target", "weight", "two_mode"),
    CLICKS: ("user", "item", "time", "session", "idle", "sites", "unit", "time_format"),
    RATINGS: ("ratings", "user", "item", "rating", "user_links", "item_links"),
}
DEFAULT_MODELS = {NETWORK: "auto", CLICKS: "afp", RATINGS: "hnps"}

FOR_NETWORKS = Parameter(group="Reading a network")
FOR_LOGS = Parameter(group="Reading a click log or ratings")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Reading:
    directed: Annotated[bool | None, FOR_NETWORKS, Parameter(negative="--undirected")] = None
    """Override the direction that the file declares or suggests."""
    nodes: Annotated[Path | None, FOR_NETWORKS] = None
    """A node table, which adds isolates and attributes."""
    network: Annotated[str | None, FOR_NETWORKS] = None
    """Which network to read, by name or number, if the file holds several."""
    source: Annotated[str | None, FOR_NETWORKS] = None
    """The column of senders in an edge list."""
    target: Annotated[str | None, FOR_NETWORKS] = None
    """The column of receivers."""
    weight: Annotated[str | None, FOR_NETWORKS] = None
    """The column of weights."""
    two_mode: Annotated[bool | None, FOR_NETWORKS] = None
    """Sources and targets are different kinds of node."""

    user: Annotated[str | None, FOR_LOGS] = None
    """The column of users."""
    item: Annotated[str | None, FOR_LOGS] = None
    """The column of pages or products."""
    time: Annotated[str | None, FOR_LOGS] = None
    """The column of times, which makes the file a click log."""
    session: Annotated[str | None, FOR_LOGS] = None
    """The column of visits."""
    idle: Annotated[str | None, FOR_LOGS] = None
    """The pause that ends a visit; 30min if not given."""
    sites: Annotated[bool | None, FOR_LOGS] = None
    """Reduce each item, a URL, to its site."""
    unit: Annotated[str | None, FOR_LOGS] = None
    """What numeric times count, such as s or ms."""
    time_format: Annotated[str | None, FOR_LOGS] = None
    """A strptime format for the dates."""
    ratings: Annotated[bool | None, FOR_LOGS] = None
    """The file holds users, items and ratings."""
    rating: Annotated[str | None, FOR_LOGS] = None
    """The column of ratings."""
    user_links: Annotated[tuple[str, ...] | None, FOR_LOGS] = None
    """NAME=FILE, a table of users and their values of an attribute. Repeat it for more."""
    item_links: Annotated[tuple[str, ...] | None, FOR_LOGS] = None
    """The same for items, such as genre=genres.csv."""

    @property
    def kind(self) -> str:
        """The kind of data that takes the most of the flags given."""
        given = given_flags(self).keys()
        return max((NETWORK, RATINGS, CLICKS), key=lambda kind: len(given & set(FLAGS[kind])))

    @property
    def side_files(self) -> list[Path]:
        """The node table and the tables of attributes."""
        links = [*_named_files(self.user_links or ()).values(), *_named_files(self.item_links or ()).values()]
        return [*filter(None, [self.nodes]), *map(Path, links)]

    def read(self, files: Sequence[Path], models: Sequence[Any] = ()) -> Any:
        """With no flag to tell, a model that reads its own kind of data reads the file."""
        given, kind = given_flags(self), self.kind
        for name in sorted(given.keys() - set(FLAGS[kind])):
            raise InputError(
                f"The other flags read {kind}, to which {flag(name)} does not apply. Leave it out."
            )
        if not files:
            raise InputError("Give the file to read, as in: bayesnet info edges.csv")
        if kind == CLICKS:
            for name in sorted({"item", "time"} - given.keys()):
                raise InputError(f"A click log needs {flag(name)}, with the name of that column.")
            return bn.read_clicks(list(files), **given)
        if len(files) > 1:
            raise InputError(
                f"Only a click log can come in several files, and there are {len(files)}. Give one."
            )
        if kind == RATINGS:
            given.pop("ratings", None)
            for name in given.keys() & {"user_links", "item_links"}:
                given[name] = _named_files(given[name])
            return bn.read_ratings(files[0], **given)
        if not given and models and isinstance(models[0], Method):
            return models[0].accept(files[0])
        return bn.read(files[0], **given)


def given_flags(flags: Any) -> dict[str, Any]:
    return {field.name: value for field in fields(flags) if (value := getattr(flags, field.name)) is not None}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _named_files(entries: Sequence[str]) -> dict[str, str]:
    """A file given without a name goes by its own."""
    parts = [entry.split("=", 1) if "=" in entry else (Path(entry).stem, entry) for entry in entries]
    files = {part[0]: part[1] for part in parts}
    if len(files) < len(parts):
        raise InputError(f"Two of {', '.join(entries)} have the same name. Give each its own, as NAME=FILE.")
    return files
