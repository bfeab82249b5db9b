"""A fitted rating model: named parts that add up to a score, and the distribution around it."""

from typing import NamedTuple

import numpy as np

from bayesnet.embeddings.rating.distribution import Distribution
from bayesnet.embeddings.rating.neighbours import Neighbours
from bayesnet.embeddings.rating.observed import Product


class UserFeedback(NamedTuple):
    neighbours: Neighbours
    alpha: np.ndarray

    def at(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.alpha[users] * self.neighbours.at(users, items)

    def across(self, users: np.ndarray) -> np.ndarray:
        return self.alpha[users, None] * self.neighbours.for_rows(users)


class ItemFeedback(NamedTuple):
    neighbours: Neighbours
    alpha: np.ndarray

    def at(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.alpha[items] * self.neighbours.at(items, users)

    def across(self, users: np.ndarray) -> np.ndarray:
        return self.alpha * self.neighbours.for_columns(users)


class Gated(NamedTuple):
    """A part whose weight can differ from pair to pair."""

    part: Part
    weight: Product

    def at(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.weight.at(users, items) * self.part.at(users, items)

    def across(self, users: np.ndarray) -> np.ndarray:
        return self.weight.across(users) * self.part.across(users)


type Part = Product | Gated | UserFeedback | ItemFeedback
type Parts = dict[str, Part]


class Forecast(NamedTuple):
    """One row a pair."""

    parts: dict[str, np.ndarray]  # these add up to `expected`
    expected: np.ndarray
    distribution: np.ndarray  # (pairs, levels)
    levels: np.ndarray

    @property
    def median(self) -> np.ndarray:
        return self.levels[(self.distribution.cumsum(axis=1) < 0.5).sum(axis=1)]


class Predictor(NamedTuple):
    parts: Parts
    distribution: Distribution
    levels: np.ndarray
    calibrated: bool = False  # whether the prediction is the distribution's mean, or else the clipped score
    embedding: Product | None = None

    def forecast(self, users: np.ndarray, items: np.ndarray) -> Forecast:
        parts = {name: part.at(users, items).astype(float) for name, part in self.parts.items()}
        score = np.sum(list(parts.values()), axis=0)
        chances = self.distribution.chances(self._inside(score), users, items)
        expected = self._inside(self.levels @ chances if self.calibrated else score)
        return Forecast(parts | {"scale": expected - score}, expected, chances.T, self.levels)

    def ranks(self, users: np.ndarray) -> np.ndarray:
        """(users, all items), in the order of the predictions. Of those clipped alike, the higher score leads."""
        score = np.zeros((users.size, self.distribution.items.shape[1]), np.float32)
        for part in self.parts.values():
            score += part.across(users)
        if self.calibrated:
            levels, distribution = self.levels.astype(np.float32), self.distribution.single_precision()
            for row, user in zip(score, users, strict=True):  # a row at a time stays in the processor's cache
                row[:] = levels @ distribution.chances(self._inside(row), user[None], slice(None))
        return score

    def _inside(self, scores: np.ndarray) -> np.ndarray:
        return np.clip(scores, *self.levels[[0, -1]].tolist())
