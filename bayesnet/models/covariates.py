"""Covariates by name: what a user writes, and the columns that it stands for in one network."""

from collections.abc import Hashable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from bayesnet.data import Network
from bayesnet.data.attributes import as_categories, as_numbers, attribute, holds_codes, is_numeric
from bayesnet.data.ids import check_unique, listing
from bayesnet.data.pair_values import check_pair_values, pair_matrix, value_name
from bayesnet.errors import InputError
from bayesnet.models.design import Column

MOST_LEVELS = 30  # of a category with an effect for each


class Covariate:
    def columns(self, net: Network) -> list[Column]:
        raise NotImplementedError


@dataclass(frozen=True, repr=False)
class NodeCovariate(Covariate):
    """Made from one column of `net.node_data`."""

    column: Hashable

    def __post_init__(self) -> None:
        if not isinstance(self.column, Hashable):
            raise InputError(
                f"{type(self).__name__} takes the name of a column of net.node_data, not its values. "
                "Add them with net.with_node_data(age=values)."
            )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.column!r})"


class Sender(NodeCovariate):
    """The sender's value or, for a category, an effect for each level but the first.

    Without direction it counts at both ends of a pair; with two modes, it is the first mode's value.
    """

    end: ClassVar[str] = "sender"

    def columns(self, net: Network) -> list[Column]:
        holders = np.ones(net.n_nodes, bool)
        if net.modes is not None and not net.directed:
            holders = net.modes == (self.end == "receiver")
        found = attribute(net, self.column, holders)
        if is_numeric(found):
            named = {f"{self.column}": as_numbers(found)}
        else:
            codes, levels = as_categories(found)
            if not 1 < len(levels) <= MOST_LEVELS:
                raise InputError(
                    f"{self!r} takes numbers, or from 2 to {MOST_LEVELS} categories, and the column holds "
                    f"{listing(levels)}. Convert it to numbers, merge categories, or leave it out."
                )
            named = {f"{self.column}={levels[code]}": codes == code for code in range(1, len(levels))}
        columns = []
        for name, values in named.items():
            centred = np.zeros(net.n_nodes)
            centred[holders] = values - values.mean()
            columns.append(Column(f"{self.end}({name})", self.end if net.directed else "either", centred))
        return columns


class Receiver(Sender):
    """As `Sender`, for the node that receives or, with two modes, is of the second."""

    end = "receiver"


class Same(NodeCovariate):
    """1 for a pair whose nodes have the same value, and 0 for any other."""

    def columns(self, net: Network) -> list[Column]:
        return [Column(f"same({self.column})", "same", as_categories(attribute(net, self.column))[0])]


class Difference(NodeCovariate):
    """The absolute difference between the two nodes' values."""

    def columns(self, net: Network) -> list[Column]:
        found = attribute(net, self.column)
        if not is_numeric(found):
            raise InputError(
                f"{self!r} takes numbers, and the column holds {listing(found.unique())}. "
                f"Convert it, or use bn.Same({self.column!r})."
            )
        values = as_numbers(found)
        return [Column(f"difference({self.column})", "difference", values - values.mean())]


@dataclass(frozen=True, eq=False, repr=False)
class Pair(Covariate):
    """A number for each pair: a matrix, a table of source, target and value, or another network's weights.

    A pair that a table leaves out is an error, unless `fill` gives its value.
    """

    values: Any
    name: str | None = None
    fill: float | None = None

    def __post_init__(self) -> None:
        check_pair_values(self.values, self.fill)
        object.__setattr__(self, "name", self.name or value_name(self.values) or "pair")
        if not isinstance(self.values, Network):
            object.__setattr__(self, "values", deepcopy(self.values))

    def columns(self, net: Network) -> list[Column]:
        matrix = pair_matrix(net, self.values, self.fill, f"The pair covariate {self.name!r}")
        return [Column(str(self.name), "pair", matrix - np.mean(matrix, where=net.possible()))]

    def __eq__(self, other: object) -> bool:
        from bayesnet.storage import fingerprint

        return self is other or (isinstance(other, Pair) and fingerprint(self) == fingerprint(other))

    def __hash__(self) -> int:
        return hash(str(self.name))

    def __repr__(self) -> str:
        return f"Pair(..., name={self.name!r})"


def as_covariates(given: Any) -> tuple[Covariate | str, ...]:
    """One covariate or several, each a description or a column's name."""
    several = isinstance(given, Iterable) and not isinstance(given, str | dict | pd.DataFrame)
    covariates = tuple(given) if several else () if given is None else (given,)
    for covariate in covariates:
        if not isinstance(covariate, Covariate | str):
            raise InputError(
                f'A covariate is a column\'s name or a description, such as "office", bn.Sender("age") or '
                f"bn.Pair(matrix), and not a {type(covariate).__name__}."
            )
    return covariates


def covariate_columns(covariates: Sequence[Covariate | str], net: Network) -> list[Column]:
    """Every effect's column, in the order given."""
    spelt = [part for one in covariates for part in (_spell_out(one, net) if isinstance(one, str) else [one])]
    if net.modes is None and not net.directed:
        for covariate in spelt:
            if isinstance(covariate, Receiver) and Sender(covariate.column) in spelt:
                raise InputError(
                    f"In an undirected network {covariate!r} is the same as {Sender(covariate.column)!r}, "
                    "which counts at both ends of a pair. Keep one of them."
                )
    columns = [column for covariate in spelt for column in covariate.columns(net)]
    check_unique(pd.Index([column.name for column in columns]), "the covariates (bn.Pair takes a name=)")
    return columns


def _spell_out(name: str, net: Network) -> list[Covariate]:
    """A bare name: a category is matched, and a quantity has an effect at each end and by difference."""
    if net.modes is not None and not net.directed and name in net.node_data:
        known = net.node_data[name].notna().to_numpy()
        for end, others in ((Sender, net.modes), (Receiver, ~net.modes)):
            if not known[others].any():
                return [end(name)]
    found = attribute(net, name)
    if not is_numeric(found) or holds_codes(found):
        return [Same(name)]
    ends = (Sender, Receiver) if net.directed or net.modes is not None else (Sender,)
    return [kind(name) for kind in (*ends, Difference)]
