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

    def states(self) -> State:
        """As (chain, draw, ...)."""
        self._blocks = [self._joined()]
        return State(*(np.ascontiguousarray(part.swapaxes(0, 1)) for part in self._blocks[0][1:]))  # type: ignore[arg-type]

    def draws(self, target: Target, most: int | None = None) -> Draws:
        coordinates, labels, log_likelihood = (np.asarray(part)[:, :most] for part in self.states())
        flat = call_in_batches(
            _values, target, coordinates.reshape(-1, target.dimension), draws_a_call(target.size)
        )
        values = {
            name: flat[name].reshape(*labels.shape[:2], *site.shape) for name, site in target.sites.items()
        }
        return Draws(target.model, target.directed, values, labels, log_likelihood)

    def _joined(self) -> list[np.ndarray]:
        return [np.concatenate(parts) for parts in zip(*self._blocks, strict=True)]

    def _thin(self, block: list[np.ndarray]) -> list[np.ndarray]:
        wanted = (block[0] >= self.first) & (block[0] % self.stride == 0)
        return block if wanted.all() else [part[wanted] for part in block]


def _values(target: Target, coordinates: Array) -> Values:
    return jax.vmap(target.values)(coordinates)
