"""Random walks: uniform, weighted, along a metapath, and node2vec's second-order kind.

Memory is linear in the ties. A walk is a row of node numbers; one that reaches a dead end stops, and the
rest of its row is `END`.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data.steps import Steps
from bayesnet.data.ties import pair_keys
from bayesnet.errors import InputError, check_positive

END = -1
MAX_Q = 100  # a second-order step takes up to max(q, 1 / q) proposals
STEPS_A_PART = 2**20, 16  # this many, or this many for each node if that is more


class Corpus(NamedTuple):
    """Walks in random order, made a part at a time so that they are never all in memory."""

    n_nodes: int
    n_walks: int
    parts: Iterable[np.ndarray]


class Walker:
    """Steps in proportion to weight, along one square sparse matrix or round a cycle of them.

    In a cycle, the columns of each relation are the rows of the next. `offsets[k]` is added to the rows of
    relation k in the walks, so that nodes of all types share one numbering. For user-item-user:
    `Walker([rated, rated.T], offsets=[0, n_users])`.
    """

    def __init__(self, relations: Sequence[Any], offsets: Sequence[int] | None = None) -> None:
        self._cycle = [Steps(relation) for relation in relations]
        self._offsets = list(offsets or [0] * len(relations))
        rows, columns = zip(*(relation.shape for relation in relations), strict=True)
        if columns != (*rows[1:], rows[0]):
            raise InputError("The columns of each relation must be the rows of the next, round the cycle.")
        self.n_nodes = max(offset + count for offset, count in zip(self._offsets, rows, strict=True))
        self.starts = np.flatnonzero(self._cycle[0].degree)

    def walks(self, starts: np.ndarray, length: int, random: np.random.Generator) -> np.ndarray:
        """(starts, length): one walk from each of these rows of the first relation."""
        walks = np.full((length, len(starts)), END, np.int32)
        walking: slice | np.ndarray = slice(None)
        here = np.asarray(starts)
        walks[0] = here + self._offsets[0]
        for place in range(1, length):
            steps = self._cycle[(place - 1) % len(self._cycle)]
            if steps.has_dead_ends and not (onward := steps.degree[here] > 0).all():
                walking, here = np.arange(len(starts))[walking][onward], here[onward]
            here = steps.target[steps.choose(here, random.random(here.size))]
            walks[place, walking] = here + self._offsets[place % len(self._cycle)]
        return walks.T

    def corpus(self, each: int, length: int, random: np.random.Generator) -> Corpus:
        """`each` walks from every node that has a step to take."""
        starts = random.permuted(np.tile(self.starts.astype(np.int32), (each, 1)), axis=1).ravel()
        count = math.ceil(starts.size * length / max(STEPS_A_PART[0], STEPS_A_PART[1] * self.n_nodes))
        parts = np.array_split(starts, min(count, starts.size)) if count else []
        return Corpus(self.n_nodes, starts.size, (self.walks(part, length, random) for part in parts))


def check_bias(p: float, q: float) -> None:
    check_positive("p", p)
    check_positive("q", q)
    if not 1 / MAX_Q <= q <= MAX_Q:
        raise InputError(f"q must be from {1 / MAX_Q} to {MAX_Q}, not {q!r}. The usual range is 0.25 to 4.")


class SecondOrderWalker(Walker):
    """node2vec: after t -> v, the weight of v -> x is divided by p if x is t, and by q unless t -> x is a tie.

    Steps are drawn by rejection. The way back has its exact share of the envelope, so p costs nothing.
    """

    def __init__(self, adjacency: Any, p: float, q: float) -> None:
        check_bias(p, q)
        super().__init__([adjacency])
        steps = self._steps = self._cycle[0]
        self._q, self._source = q, np.repeat(np.arange(self.n_nodes), steps.degree)
        self._ties = pd.Index(pair_keys(self._source, steps.target, self.n_nodes, directed=True))
        # Each of these describes the choice that follows a step along one tie.
        self._back = self._find(steps.target, self._source)
        below, share = steps.interval(self._back)
        self._skip_from, self._skip = below, np.where(self._back >= 0, share, 0)
        only_back = (steps.degree[steps.target] == 1) & (self._back >= 0)
        onward = np.where(only_back, 0, 1 - self._skip) * max(1, 1 / q)
        self._return = self._skip / (self._skip + onward * p)

    def walks(self, starts: np.ndarray, length: int, random: np.random.Generator) -> np.ndarray:
        steps = self._steps
        walks = np.full((len(starts), length), END, np.int32)
        walks[:, 0] = starts
        rows = np.flatnonzero((steps.degree[starts] > 0) & (length > 1))
        tie = steps.choose(np.asarray(starts)[rows], random.random(rows.size))
        # Each walk goes at its own pace, so that none waits for the rejections of another.
        cell, last, cells = rows * length + 1, (rows + 1) * length - 1, walks.reshape(-1)
        while tie.size:
            cells[cell] = here = steps.target[tie]
            going = cell < last
            if steps.has_dead_ends:
                going &= steps.degree[here] > 0
            if not going.all():
                tie, here, cell, last = tie[going], here[going], cell[going], last[going]
            proposed, accepted = self._propose(tie, here, random)
            tie += accepted * (proposed - tie)
            cell += accepted
        return walks

    def _propose(
        self, tie: np.ndarray, here: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """A next tie for walks that came to `here` along `tie`, and whether each is accepted."""
        turn, place, trial = random.random((3, tie.size))
        skip = self._skip[tie]
        place *= 1 - skip
        place += skip * (place >= self._skip_from[tie])
        proposed = self._steps.choose(here, place)
        returns = turn < self._return[tie]
        proposed += returns * (self._back[tie] - proposed)
        accepted = returns | (trial < min(self._q, 1 / self._q))
        doubtful = np.flatnonzero(~accepted)
        near = self._find(self._source[tie[doubtful]], self._steps.target[proposed[doubtful]]) >= 0
        accepted[doubtful] = near == (self._q > 1)
        return proposed, accepted

    def _find(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The number of each tie, or -1."""
        return self._ties.get_indexer(sources * self.n_nodes + targets)
