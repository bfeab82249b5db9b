"""One independent chain: its search, its ladder and the draws that it has kept."""

import jax
import numpy as np

from bayesnet.inference.replicas import Engine, concatenate
from bayesnet.inference.search import Search
from bayesnet.inference.target import State
from bayesnet.inference.tempering import Ladder

BLOCK = 256  # iterations whose draws are in memory before thinning


class Chain:
    def __init__(self, engine: Engine, search: Search) -> None:
        self.engine, self.search = engine, search
        self.forget()

    def warm_up(self, rungs: int, iterations: int) -> None:
        """A new ladder, whose rungs are dealt to the modes found in proportion to their estimated mass."""
        bounds = np.cumsum(self.search.finds.shares())[:-1]
        finds = self.search.finds.ranked
        dealt = np.searchsorted(bounds, (np.arange(rungs) + 0.5) / rungs) if rungs > 1 else [0]
        self.ladder = Ladder(self.engine, concatenate([finds[at].replica for at in dealt]))
        self.ladder.warm_up(iterations)

    def forget(self) -> None:
        """Treat everything so far as warm-up."""
        self.iterations = 0
        self._kept: list[tuple[np.ndarray, State]] = []

    def extend(self, until: int, first: int, stride: int) -> State:
        """Go on to iteration `until`, and return every `stride`th draw from `first`. The others are let go."""

        def thin(numbers: np.ndarray, states: State) -> tuple[np.ndarray, State]:
            wanted = (numbers >= first) & (numbers % stride == 0)
            return jax.tree.map(lambda part: part[wanted], (numbers, states))

        kept = [thin(*block) for block in self._kept]
        for start in range(self.iterations, until, BLOCK):
            numbers = np.arange(start, min(start + BLOCK, until))
            kept.append(thin(numbers, self.ladder.sample(numbers.size)))
        self.iterations, self._kept = until, [concatenate(kept)]
        return self._kept[0][1]
