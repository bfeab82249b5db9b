"""The base value: the global mean, plus how far the user and the item each lie from it."""

from typing import NamedTuple

import numpy as np

from bayesnet.embeddings.rating.observed import FOLDS, PRIOR_RATINGS, Observed, Product

ROUNDS = 6


class Base(NamedTuple):
    mean: np.ndarray
    row: np.ndarray
    column: np.ndarray

    @property
    def T(self) -> Base:
        return Base(self.mean, self.column, self.row)

    def at(self, fold: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """For a cross-fitted base: the value at each pair, without its fold."""
        return self.mean[fold] + self.row[fold, rows] + self.column[fold, columns]

    def product(self) -> Product:
        return Product.of_biases(self.mean + self.row, self.column)


def fit_base(seen: Observed, form: str = "shrunk") -> Base:
    """`form` is "global" (the mean alone), "plain" (the paper's means) or "shrunk" (ridge, fitted in turn)."""
    mean, row, column = seen.value.mean(), np.zeros(seen.shape[0]), np.zeros(seen.shape[1])
    deviation, rows, columns = seen.value - mean, seen.row.astype(np.intp), seen.column.astype(np.intp)
    in_row, in_column = seen.counts, seen.T.counts
    if form == "plain":
        row = np.bincount(rows, deviation, row.size) / np.maximum(in_row, 1)
        column = np.bincount(columns, deviation, column.size) / np.maximum(in_column, 1)
    for _ in range(ROUNDS if form == "shrunk" else 0):
        column = np.bincount(columns, deviation - row[rows], column.size) / (in_column + PRIOR_RATINGS)
        row = np.bincount(rows, deviation - column[columns], row.size) / (in_row + PRIOR_RATINGS)
    return Base(mean, row, column)


def cross_fit_base(seen: Observed, fold: np.ndarray, form: str) -> Base:
    """With a first axis of folds: the base fitted without each one, which knows nothing of its ratings."""
    bases = [fit_base(seen.where(fold != left_out), form) for left_out in range(FOLDS)]
    return Base(*map(np.array, zip(*bases, strict=True)))
