"""An approximate run: each chain warms up from its own start, and samples."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np

from bayesnet.compiling import call
from bayesnet.crew import Crew
from bayesnet.data.louvain import louvain_levels
from bayesnet.inference.approximate.langevin import at_rest
from bayesnet.inference.approximate.starts import first_state
from bayesnet.inference.approximate.strata import BAND, CHUNK, TILE, Strata
from bayesnet.inference.approximate.sweep import Order, sweep
from bayesnet.inference.plan import Plan
from bayesnet.inference.replicas import Replicas
from bayesnet.inference.run import Budget, Run
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import State, Target
from bayesnet.models.ties import Ties

STEPS = 10  # a sweep
WARMUP, SHORT_SWEEPS = 40, 12  # the first have one step each, while the curvature is still unknown
SECONDS_A_CHAIN, LEAST_SWEEPS, MOST_SWEEPS = 75, 70, 600
VALUES_A_CHAIN, LEAST_DRAWS, MOST_DRAWS = 15_000_000, 15, 200
FIRST_ITERATIONS = 100
PROBE_EVERY = 4  # sweeps, after warm-up


def most_draws(target: Target) -> int:
    """Kept of each chain: as many as memory comfortably holds."""
    return int(np.clip(VALUES_A_CHAIN // target.dimension, LEAST_DRAWS, MOST_DRAWS))


class Chain:
    CHANGING = ("sweeps", "_random", "replicas")

    def __init__(
        self,
        target: Target,
        warmup: int,
        start: Callable[[np.random.Generator], State],
        strata: Strata,
        random: np.random.Generator,
        report: Callable[[int], None],
    ) -> None:
        self._target, self._warmup, self._start, self._strata = target, warmup, start, strata
        self.sweeps, self._random, self._report = 0, random, report
        nothing: Any = np.zeros(0)
        self.replicas = Replicas(State(*[nothing] * 3), at_rest(0))

    def start(self) -> None:
        self.replicas = Replicas(self._start(self._random), at_rest(self._target.dimension))

    def sample(self, iterations: int) -> State:
        return jax.tree.map(lambda *parts: np.stack(parts), *(self._sweep() for _ in range(iterations)))

    def _sweep(self) -> State:
        short = min(SHORT_SWEEPS, self._warmup // 2)
        progress = np.clip((self.sweeps - short) / max(1, 0.75 * (self._warmup - short)), 0, 1)
        probing = self.sweeps < self._warmup or self.sweeps % PROBE_EVERY == 0
        settings: Any = (
            self._random.integers(2**32, size=2, dtype=np.uint32),
            1 if self.sweeps < short else STEPS,
            probing * 0.7 * (0.1 / 0.7) ** progress,
            0.3 * (0.01 / 0.3) ** progress,
            self.sweeps < self._warmup // 2,
        )
        self.replicas = Replicas(*call(sweep, self._target, self._strata, Order(*settings), *self.replicas))
        self.sweeps += 1
        self._report(1)
        return self.replicas.state


class ApproximateRun(Run):
    def __init__(self, target: Target, ties: Ties, plan: Plan, crew: Crew) -> None:
        strata = Strata.of(ties, louvain_levels(ties.strength, np.random.default_rng(0)))
        seconds = 1e-8 * 2 * STEPS * strata.chunks * CHUNK * TILE * BAND
        self._warmup = WARMUP if plan.warmup is None else plan.warmup
        sweeps = int(np.clip(SECONDS_A_CHAIN / seconds, LEAST_SWEEPS, MOST_SWEEPS)) + self._warmup - WARMUP
        start = partial(first_state, target, ties, Partitions(ties, target.model.communities))
        budget = Budget(seconds, sweeps, LEAST_DRAWS, most_draws(target))
        super().__init__(target, plan, crew, budget, partial(Chain, target, self._warmup, start), strata)

    def _start(self) -> str:
        self._crew.announce("Starting")
        self._team.map(Chain.start)
        return "warm_up"

    def _warm_up(self) -> str:
        left = self._warmup - self._chains[0].sweeps
        if left > 0:
            self._crew.announce("Warming up", len(self._chains) * left)
            self._team.map(partial(Chain.sample, iterations=min(left, self._block())))
            return "warm_up"
        if self.wanted:
            self._until = self.wanted
        else:
            self._go_until(min(FIRST_ITERATIONS, self._room()), first=0)
        return "sample"
