"""One chain: a ladder of replicas at falling powers of the likelihood, with non-reversible swaps.

A ladder of one rung is a plain chain. Rungs are spaced as in Syed et al. (2022).
"""

import numpy as np

from bayesnet.inference.batch import SLOTS
from bayesnet.inference.replicas import Engine, Replicas, concatenate
from bayesnet.inference.sweep import SAMPLING_LENGTH, learning_rate
from bayesnet.inference.target import State

HOT, HOTTEST = 0.4, 0.3
RESPACINGS = 3


def rungs_needed(spread: float) -> int:
    """For swaps that succeed about half the time, if the log-likelihood has this standard deviation."""
    return int(np.clip(1 + np.ceil(1.1 * np.log(1 / HOTTEST) * spread), 3, SLOTS))


class Ladder:
    CHANGING = ("replicas", "powers", "descents", "_turn", "_was_hot", "_rejections")

    def __init__(self, engine: Engine, replicas: Replicas) -> None:
        self._engine, self.replicas = engine, replicas
        self.powers = np.geomspace(1, HOTTEST, replicas.size)
        self._turn = 0
        self.descents = 0  # states that came from a hot rung to the untempered one
        self._was_hot = np.zeros(replicas.size, bool)
        self._rejections = np.zeros(replicas.size - 1)

    def warm_up(self, iterations: int) -> None:
        """Tune each rung's sweep, and move the rungs until all swaps fail about as often."""
        stages = np.array_split(learning_rate(np.linspace(0, 1, iterations)), RESPACINGS + 1)
        for stage, rates in enumerate(stages):
            # The head start keeps a gap from closing on the evidence of a few swaps.
            self._rejections = np.full(self._rejections.shape, 0.05 * rates.size + 1e-9)
            if rates.size:
                self._advance(rates)
            if stage < RESPACINGS:
                barrier = np.r_[0, np.cumsum(self._rejections)]
                self.powers = np.exp(
                    np.interp(np.linspace(0, barrier[-1], barrier.size), barrier, np.log(self.powers))
                )
        self.descents = 0

    def sample(self, iterations: int) -> State:
        """The untempered rung's state after each iteration. Nothing adapts."""
        return self._advance(np.zeros(iterations))

    def _advance(self, rates: np.ndarray) -> State:
        if self.replicas.size == 1:
            run = self._engine.run(self.replicas, rates.size, 1.0, SAMPLING_LENGTH, rates)
            self.replicas = run.take([-1])
            return run.state
        draws = []
        for rate in rates:
            self.replicas = self._swap(self._engine.step(self.replicas, self.powers, SAMPLING_LENGTH, rate))
            draws.append(State(*(part[:1].copy() for part in self.replicas.state)))
        return concatenate(draws)

    def _swap(self, replicas: Replicas) -> Replicas:
        """Even and odd neighbours in turn, so that a state keeps its direction along the ladder."""
        engine = self._engine
        ratios = engine.heating.swap_log_ratios(replicas.state, self.powers)
        acceptance = np.exp(np.minimum(ratios, 0))
        self._rejections = self._rejections + 1 - acceptance
        self._turn += 1
        lower = np.arange(self._turn % 2, acceptance.size, 2)
        lower = lower[engine.random.random(lower.size) < acceptance[lower]]
        order = np.arange(replicas.size)
        order[lower], order[lower + 1] = lower + 1, lower
        self._was_hot = self._was_hot[order]
        self.descents += int(self._was_hot[0])
        self._was_hot[self.powers <= HOT], self._was_hot[0] = True, False
        return replicas._replace(state=State(*(part[order] for part in replicas.state)))
