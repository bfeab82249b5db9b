"""One step of many walks at once: a tie out of each node, in proportion to weight, in constant expected time."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from bayesnet.errors import InputError

LAST_BELOW_ONE = 1 - 2.0**-30


class Steps:
    """The ties of a sparse matrix, numbered row by row. Those of one row divide the interval [0, 1)."""

    def __init__(self, relation: Any) -> None:
        matrix = csr_array(relation, dtype=float, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if not (np.isfinite(matrix.data) & (matrix.data > 0)).all():
            raise InputError(
                "Walks follow ties in proportion to weight, so weights cannot be negative. "
                "Leave those ties out, or leave the weights out."
            )
        self.target = matrix.indices.astype(np.intp)
        self.degree = np.diff(matrix.indptr).astype(np.intp)
        self.has_dead_ends = not self.degree.all()
        self._first = matrix.indptr.astype(np.intp)
        self._source = source = np.repeat(np.arange(self.degree.size), self.degree)
        self._weighted = bool((matrix.data != matrix.data[:1]).any())
        if self._weighted:
            self._lay_out(matrix.data / matrix.max(axis=1).toarray().ravel()[source])

    def _lay_out(self, weight: np.ndarray) -> None:
        """Stretch each row's interval over the numbers of its own ties, and index it at the whole numbers."""
        source, first = self._source, self._first
        widths = weight * (self.degree[source] / np.bincount(source, weight)[source])
        ends = np.cumsum(widths - 1)  # returns to zero after each row, so rounding does not build up
        ends += np.arange(1, ends.size + 1)
        ends[first[1:][self.degree > 0] - 1] = first[1:][self.degree > 0]
        self._ends = np.maximum.accumulate(np.clip(ends, first[source], first[source + 1]))
        self._guide = np.searchsorted(self._ends, np.arange(ends.size), side="right")

    def choose(self, nodes: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """The tie of each node whose interval holds `uniform`. Every node must have a tie."""
        within = np.minimum(uniform, LAST_BELOW_ONE) * self.degree[nodes]
        first = self._first[nodes]
        if not self._weighted:
            return first + within.astype(np.intp)
        place = np.minimum(first + within, np.nextafter(self._first[nodes + 1], 0))
        ties = self._guide[place.astype(np.intp)]
        ties += self._ends[ties] <= place
        further = np.flatnonzero(self._ends[ties] <= place)
        ties[further] = np.searchsorted(self._ends, place[further], side="right")
        return ties

    def interval(self, ties: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the interval of each tie starts, and its width."""
        bounds = np.append(0, self._ends) if self._weighted else np.arange(self.target.size + 1)
        ties, source = ties % max(self.target.size, 1), self._source[ties]
        degree = self.degree[source]
        return (bounds[ties] - self._first[source]) / degree, (bounds[ties + 1] - bounds[ties]) / degree
