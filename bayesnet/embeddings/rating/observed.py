"""Ratings as plain arrays, and the low-rank product that most parts of a prediction are."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from bayesnet.data.ratings import Ratings

FOLDS = 10
FEW_RATINGS = 20_000
PRIOR_RATINGS = 5  # how many ratings of its own a node needs to outweigh what is true of all


class Observed(NamedTuple):
    """Users are rows and items columns, or the reverse after `T`. The last of each stands for a new one."""

    row: np.ndarray
    column: np.ndarray
    value: np.ndarray
    level: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        positions = ratings.user_positions.astype(np.int32), ratings.item_positions.astype(np.int32)
        shape = len(ratings.users) + 1, len(ratings.items) + 1
        return cls(*positions, ratings.values, ratings.nearest_level(ratings.values).astype(np.int8), shape)

    @property
    def T(self) -> Observed:
        return Observed(self.column, self.row, self.value, self.level, (self.shape[1], self.shape[0]))

    @property
    def counts(self) -> np.ndarray:
        """Ratings in each row."""
        return np.bincount(self.row, minlength=self.shape[0])

    @property
    def doubt(self) -> np.ndarray:
        """For each row, from 1 without ratings down to 0 with many."""
        return PRIOR_RATINGS / (PRIOR_RATINGS + self.counts)

    @property
    def spread(self) -> float:
        """The unit in which settings hold for any rating scale."""
        return float(self.value.std()) if np.ptp(self.value) else 1.0

    def standard(self) -> Observed:
        return self._replace(value=(self.value - self.value.mean()) / self.spread)

    def where(self, kept: np.ndarray) -> Observed:
        return Observed(self.row[kept], self.column[kept], self.value[kept], self.level[kept], self.shape)

    def matrix(self, entries: np.ndarray | None = None) -> csr_array:
        """These entries, or ones, at the rated pairs."""
        entries = np.ones(self.row.size) if entries is None else entries
        return csr_array((entries.astype(np.float32), (self.row, self.column)), shape=self.shape)


def draw_folds(count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each rating's fold, and the mask of those that validate: a tenth, or a fifth where they are few."""
    fold = random.permutation(count) % FOLDS
    return fold, fold < (2 if FOLDS <= count < FEW_RATINGS else 1)


class Product(NamedTuple):
    """`users[u] @ items[m]`."""

    users: np.ndarray
    items: np.ndarray

    def at(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return np.einsum("pk,pk->p", self.users.take(users, axis=0), self.items.take(items, axis=0))

    def across(self, users: np.ndarray) -> np.ndarray:
        """(users, all items)."""
        return self.users[users] @ self.items.T

    @classmethod
    def of_biases(cls, users: np.ndarray, items: np.ndarray) -> Self:
        return cls(
            np.column_stack([users, np.ones_like(users)]), np.column_stack([np.ones_like(items), items])
        )

    def plus(self, other: Product) -> Product:
        sides = zip(self, other, strict=True)
        return Product(*(np.ascontiguousarray(np.hstack(side), np.float32) for side in sides))

    def only(self, columns: slice) -> Product:
        return Product(self.users[:, columns].copy(), self.items[:, columns].copy())

    def scaled(self, factor: float) -> Product:
        return Product(factor * self.users, self.items)
