"""Explicit feedback: what similar rows made of the same column, beyond their base values.

    X_u(m) = sum_v s(u, v) (rating(v, m) - base(v, m)) / (sum_v s(u, v) + damping),  v != u

Similarities are made for a few rows at a time, and never kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from bayesnet.embeddings.rating.base import Base
from bayesnet.embeddings.rating.observed import Observed
from bayesnet.embeddings.rating.similarity import Factors, Similarity
from bayesnet.errors import InputError

PATHS_A_CHUNK = 2**18
CELLS_A_CHUNK = 2**21
MAX_PATHS = 20_000_000_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`seen.value` is what the neighbours' weights average."""

    seen: Observed
    similarity: Similarity

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        sums, weights = np.zeros((2, rows.size))
        for pairs, starts, voters, weight in self._votes(rows, columns):
            sums[pairs] = np.add.reduceat(weight * self._sorted.value[voters], starts)
            weights[pairs] = np.add.reduceat(weight, starts)
        return sums / (weights + self.similarity.damping)

    def left_out(self, bases: Base, fold: np.ndarray) -> np.ndarray:
        """X at each of the ratings `seen`, from paths that avoid it and the base of the other folds."""
        seen, (sums, weights) = self.seen, np.zeros((2, fold.size))
        offsets = bases.row.astype(np.float32).ravel()
        for pairs, starts, voters, weight in self._votes(seen.row, seen.column, seen.level):
            in_fold = np.repeat(fold[pairs] * seen.shape[0], np.diff(starts, append=voters.size))
            deviation = self._sorted.value[voters] - offsets[in_fold + self._sorted.row[voters]]
            sums[pairs], weights[pairs] = (
                np.add.reduceat(weight * deviation, starts),
                np.add.reduceat(weight, starts),
            )
        shared = bases.mean[fold] + bases.column[fold, seen.column]
        return (sums - weights * shared) / (weights + self.similarity.damping)

    def for_rows(self, rows: np.ndarray) -> np.ndarray:
        """(rows, all columns)."""
        weights = self.similarities(rows)
        values, rated = self._matrices
        return (weights @ values).toarray() / ((weights @ rated).toarray() + self.similarity.damping)

    def for_columns(self, columns: np.ndarray) -> np.ndarray:
        """(columns, all rows). Only the rows that rated these columns vote, and similarity is symmetric."""
        values, rated = (matrix[:, columns] for matrix in self._matrices)
        voters = np.flatnonzero(np.diff(rated.indptr))
        sums = weights = csr_array((columns.size, self.seen.shape[0]), dtype=np.float32)
        for first in range(0, voters.size, self._rows_a_chunk):
            some = voters[first : first + self._rows_a_chunk]
            alike = self.similarities(some)
            sums = sums + values[some].T.tocsr() @ alike
            weights = weights + rated[some].T.tocsr() @ alike
        return sums.toarray() / (weights.toarray() + self.similarity.damping)

    def similarities(self, rows: np.ndarray) -> csr_array:
        """(rows, all rows), with zero for a row and itself."""
        first, *others = (left[rows] @ right for left, right in self._factors)
        place = np.repeat(np.arange(rows.size), np.diff(first.indptr))
        cells, scratch = place * first.shape[1] + first.indices, np.zeros(np.prod(first.shape), np.float32)
        weight = self.similarity.weight(first.data, *(_look_up(sums, cells, scratch) for sums in others))
        return csr_array((weight * (rows[place] != first.indices), first.indices, first.indptr), first.shape)

    def _votes(
        self, rows: np.ndarray, columns: np.ndarray, own_level: np.ndarray | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]]:
        """Some of the pairs, where each one's votes start, the ratings that vote, and their weights."""
        ratings, size, in_column = self._sorted, self.seen.shape[0], self.seen.T.counts
        column_starts = np.cumsum(in_column) - in_column
        scratch = np.zeros(self._rows_a_chunk * size, np.float32)
        for pairs in _chunks(rows, in_column[columns], self._rows_a_chunk):
            some, place = np.unique(rows[pairs], return_inverse=True)
            votes = in_column[columns[pairs]]
            starts = np.cumsum(votes) - votes
            voters = np.arange(votes.sum()) + np.repeat(column_starts[columns[pairs]] - starts, votes)
            neighbour = ratings.row[voters]
            cells = np.repeat(place * size, votes) + neighbour
            sums = [_look_up(left[some] @ right, cells, scratch) for left, right in self._factors]
            if own_level is not None:  # the path through the pair's own rating does not count
                agrees = ratings.level[voters] == np.repeat(own_level[pairs], votes)
                sums = [sums[0] - agrees, *(both - 1 for both in sums[1:])]
            weight = self.similarity.weight(*sums) * (neighbour != np.repeat(rows[pairs], votes))
            yield pairs, starts, voters, weight

    @property
    def _rows_a_chunk(self) -> int:
        return max(32, CELLS_A_CHUNK // self.seen.shape[0])

    @cached_property
    def _factors(self) -> Factors:
        return self.similarity.factors(self.seen)

    @cached_property
    def _matrices(self) -> tuple[csr_array, csr_array]:
        return self.seen.matrix(self.seen.value), self.seen.matrix()

    @cached_property
    def _sorted(self) -> Observed:
        ratings = self.seen.where(np.argsort(self.seen.column, kind="stable"))
        return ratings._replace(value=ratings.value.astype(np.float32))


def check_paths(seen: Observed, advice: str) -> None:
    """Time grows with the paths row-column-row."""
    paths = int(np.square(seen.T.counts).sum())
    if paths > MAX_PATHS:
        raise InputError(f"{paths:,} paths join these ratings, and the limit is {MAX_PATHS:,}. {advice}")


def _chunks(rows: np.ndarray, votes: np.ndarray, most_rows: int) -> Iterator[np.ndarray]:
    """The pairs that have votes, in groups of few rows and few votes."""
    pairs = np.flatnonzero(votes)
    pairs = pairs[np.argsort(rows[pairs], kind="stable")]
    rank = np.cumsum(np.diff(rows[pairs], prepend=rows[pairs[:1]]) != 0)
    group = rank // most_rows + np.cumsum(votes[pairs]) // PATHS_A_CHUNK
    for start, end in pairwise([*np.flatnonzero(np.diff(group, prepend=-1)), pairs.size]):
        yield pairs[start:end]


def _look_up(matrix: csr_array, cells: np.ndarray, scratch: np.ndarray) -> np.ndarray:
    """The matrix at these flat positions. `scratch` is all zeros, before and after."""
    filled = np.repeat(np.arange(matrix.shape[0]) * matrix.shape[1], np.diff(matrix.indptr)) + matrix.indices
    scratch[filled] = matrix.data
    found = scratch[cells]
    scratch[filled] = 0
    return found
