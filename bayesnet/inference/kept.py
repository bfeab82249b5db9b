"""The draws that a run keeps, of all its chains."""

import jax
import numpy as np
from jax import Array

from bayesnet.compiling import call_in_batches
from bayesnet.inference.target import State, Target
from bayesnet.models.draws import Draws, draws_a_call
from bayesnet.models.term import Values


class Kept:
    """Every `stride`th iteration from `first` on. The others are let go as they come."""

    CHANGING = ("iterations", "first", "stride", "_blocks")

    def __init__(self) -> None:
        self.iterations, self.first, self.stride = 0, 0, 1
        self._blocks: list[list[np.ndarray]] = []  # iteration numbers, then a State as (draw, chain, ...)

    @property
    def count(self) -> int:
        return sum(len(block[0]) for block in self._blocks)

    def add(self, chains: list[State]) -> None:
        """The next iterations of every chain."""
        parts = [np.stack(part, axis=1) for part in zip(*chains, strict=True)]
        numbers = self.iterations + np.arange(len(parts[0]))
        self._blocks.append(self._thin([numbers, *parts]))
        self.iterations += numbers.size

    def thin(self, first: int, stride: int) -> None:
        self.first, self.stride = first, stride
        self._blocks = [self._thin(block) for block in self._blocks]

    def traces(self) -> tuple[np.ndarray, np.ndarray]:
        """The labels and the log-likelihood, as (chain, draw, ...)."""
        labels, log_likelihood = (
            np.concatenate([block[part].swapaxes(0, 1) for block in self._blocks], axis=1) for part in (2, 3)
        )
        return labels, log_likelihood

    def draws(self, target: Target, most: int | None = None) -> Draws:
        """Filled a batch at a time, since the draws of a large network leave no room for copies."""
        labels, log_likelihood = (part[:, :most] for part in self.traces())
        chains, count = log_likelihood.shape
        values = {
            name: np.empty((chains, count, *site.shape), np.float32) for name, site in target.sites.items()
        }
        rows = [row for block in self._blocks for row in block[1]][:count]
        step = max(1, draws_a_call(target.size) // chains)
        for start in range(0, count, step):
            batch = np.stack(rows[start : start + step], axis=1)
            found = call_in_batches(
                _values, target, batch.reshape(-1, target.dimension), draws_a_call(target.size)
            )
            for name, part in found.items():
                values[name][:, start : start + step] = part.reshape(*batch.shape[:2], *part.shape[1:])
        return Draws(
            target.model, target.directed, values, np.ascontiguousarray(labels), log_likelihood.copy()
        )

    def _thin(self, block: list[np.ndarray]) -> list[np.ndarray]:
        wanted = (block[0] >= self.first) & (block[0] % self.stride == 0)
        return block if wanted.all() else [part[wanted] for part in block]


def _values(target: Target, coordinates: Array) -> Values:
    return jax.vmap(target.values)(coordinates)
