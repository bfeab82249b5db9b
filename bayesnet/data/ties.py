"""From listed records to distinct ties. A pair is held as one key, `source * n_nodes + target`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayesnet.data.direction import Direction, inferred_direction, same_weights, stated_direction
from bayesnet.data.ids import listing
from bayesnet.data.notices import notify
from bayesnet.data.records import Records
from bayesnet.errors import InputError


@dataclass(frozen=True, eq=False)
class Ties:
    keys: np.ndarray  # sorted; an undirected pair has its lower position first
    weight: np.ndarray
    unobserved: np.ndarray  # sorted keys
    direction: Direction
    repeats: int
    loops: int


class Pairs(NamedTuple):
    """Distinct pairs in order of key, with 0 for no tie and NaN for unobserved."""

    keys: np.ndarray
    weight: np.ndarray


def can_tie(modes: np.ndarray | None, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return source != target if modes is None else modes[source] != modes[target]


def pair_keys(source: np.ndarray, target: np.ndarray, n_nodes: int, directed: bool) -> np.ndarray:
    if not directed:
        source, target = np.minimum(source, target), np.maximum(source, target)
    return source.astype(np.int64) * n_nodes + target


def settle(records: Records, directed: bool | None) -> Ties:
    """Set loops aside, decide the direction and merge repeats."""
    size, source, target = len(records.nodes), records.source, records.target
    weight = np.ones(len(source)) if records.weight is None else records.weight.astype(float)
    _check_ties(records, weight)
    direction = stated_direction(records, directed)
    between = source != target
    looped = source[~between & _is_tie(weight)]
    loops = len(np.unique(looped))
    if direction and direction.directed and isinstance(records.arcs, np.ndarray):
        edges = ~records.arcs  # among arcs, an edge runs both ways
        source, target = np.append(source, target[edges]), np.append(target, source[edges])
        weight, between = np.append(weight, weight[edges]), np.append(between, between[edges])
    listed = Pairs(pair_keys(source[between], target[between], size, directed=True), weight[between])
    pairs = _merge(listed, add=records.weight is not None and records.adds_repeats)
    if direction is None:
        tied = _is_tie(pairs.weight)
        direction = inferred_direction(pairs.weight[tied], _reverse_weights(pairs, size)[tied])
    repeats = int(_is_tie(listed.weight).sum() - _is_tie(pairs.weight).sum()) + len(looped) - loops
    if not direction.directed:
        pairs, added = _fold(pairs, size)
        repeats += added
    tied = _is_tie(pairs.weight)
    return Ties(
        pairs.keys[tied], pairs.weight[tied], pairs.keys[np.isnan(pairs.weight)], direction, repeats, loops
    )


def _is_tie(weight: np.ndarray) -> np.ndarray:
    return np.abs(weight) > 0


def _check_ties(records: Records, weight: np.ndarray) -> None:
    faults = [(np.isinf(weight), "has an infinite weight. Give a finite one, or leave it missing")]
    if records.modes is not None:
        within = records.modes[records.source] == records.modes[records.target]
        faults.append((within & (weight != 0), "lies within one mode of a two-mode network. Remove it"))
    for faulty, fault in faults:
        if faulty.any():
            at = faulty.argmax()
            raise InputError(
                f"The pair {listing(records.nodes[[records.source[at], records.target[at]]])} {fault}."
            )


def _merge(listed: Pairs, add: bool) -> Pairs:
    """One value a key. An observed value wins over a missing one."""
    if not len(listed.keys):
        return listed
    order = np.argsort(listed.keys, kind="stable")
    keys, weight = listed.keys[order], listed.weight[order]
    first = np.append(True, keys[1:] != keys[:-1])
    repeated = ~(first & np.append(first[1:], True))
    if repeated.any():
        weight[first & repeated] = _combine(weight[repeated], np.flatnonzero(first[repeated]), add)
    return Pairs(keys[first], weight[first])


def _combine(weight: np.ndarray, starts: np.ndarray, add: bool) -> np.ndarray:
    """The sum of each run of weights or, if they are not to be added, the mean of its ties."""
    largest = np.fmax.reduceat(np.abs(weight), starts)
    total = np.add.reduceat(np.nan_to_num(weight), starts)
    if cancelled := int(((total == 0) & (largest > 0)).sum()):
        notify(f"The repeated weights of {cancelled} pair(s) add up to zero, so they count as no tie.")
    if not add:
        total /= np.maximum(np.add.reduceat(_is_tie(weight), starts, dtype=float), 1)
    return np.where(np.isnan(largest), np.nan, total)


def _reverse_weights(pairs: Pairs, size: int) -> np.ndarray:
    source, target = np.divmod(pairs.keys, max(size, 1))
    reverse = pair_keys(target, source, size, directed=True)
    at = np.minimum(np.searchsorted(pairs.keys, reverse), len(reverse) - 1)
    return np.where(pairs.keys[at] == reverse, pairs.weight[at], 0.0)


def _fold(pairs: Pairs, size: int) -> tuple[Pairs, int]:
    """Join each pair with its reverse: as one tie written twice if they always agree, else as a sum.

    Also counts the ties merged, which the mirror image in a symmetric network is not.
    """
    returned = _reverse_weights(pairs, size)
    mutual = _is_tie(pairs.weight) & _is_tie(returned)
    source, target = np.divmod(pairs.keys, max(size, 1))
    folded = Pairs(pair_keys(source, target, size, directed=False), pairs.weight)
    agree = same_weights(pairs.weight[mutual], returned[mutual])
    symmetric = agree and not (_is_tie(pairs.weight) & (returned == 0)).any()
    return _merge(folded, add=not agree), 0 if symmetric else int(mutual.sum()) // 2
