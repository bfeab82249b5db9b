"""One chain's search for the modes that hold the posterior's mass, before any draw is kept.

A small population is jolted, reheated and culled. It is judged at powers near a half, where the mean
log-likelihood charges about one nat for each effective parameter, so that it does not just favour overfitting.
"""

import os
import numpy as np

from bayesnet.inference.finds import LEARNING_RATE, SAME_MODE, Finds
from bayesnet.inference.replicas import Engine, Replicas, concatenate
from bayesnet.inference.starts import Partitions
from bayesnet.inference.sweep import EXPLORING_LENGTH

POWERS = eval(os.environ.get("POW","(0.42, 0.55)"))  # epochs take them in turn
REHEAT = 0.25
POPULATION, ROUND_SWEEPS, EPOCH_ROUNDS = 12, 40, 12
SAME_PARTITION = 0.02  # mean difference in co-assignment


class Search:
    """Uses only its own engine's random numbers, and nothing that another chain found."""

    def __init__(self, engine: Engine, partitions: Partitions, allowance: int) -> None:
        self._engine, self._partitions = engine, partitions
        self._population = int(np.clip(allowance // (6 * ROUND_SWEEPS), 1, POPULATION))
        self._allowance = allowance
        self.finds = Finds(engine, allowance)
        self.epochs = 0

    @property
    def can_continue(self) -> bool:
        return self._allowance >= self._population * ROUND_SWEEPS and self._engine.sampler.tempers

    def scout(self) -> bool:
        """Settle a population of fresh starts. True if they end up in rival places."""
        before = self._engine.sweeps
        self._scouts = replicas, fitness = self._fresh(max(POWERS))
        self.finds.add(replicas.take([fitness.argmax()]), max(POWERS), weigh=False)
        self._allowance -= self._engine.sweeps - before
        best = self.finds.best
        if self.finds.labelled:
            agree = np.abs(self.finds.profiles(replicas) - best.profile).mean(1) <= SAME_MODE
        else:
            agree = fitness > fitness.max() - 3 * best.spread
        close = fitness > fitness.max() - 4 * best.spread
        return bool(agree.mean() < 1 / 3 or (close & ~agree).any())

    def evolve(self) -> None:
        """One epoch. Every other one starts afresh, since a population soon forgets all but its best."""
        before, power = self._engine.sweeps, POWERS[self.epochs % len(POWERS)]
        fitness: np.ndarray | None = None
        if self.epochs % 2:
            replicas = concatenate([find.replica for find in self.finds.ranked])
        else:
            replicas, fitness = self._fresh(power) if self.epochs else self._scouts
        for done in range(int(np.clip(0.7 * self._allowance // (self._population * ROUND_SWEEPS), 1, EPOCH_ROUNDS))):
            order = np.arange(replicas.size) if fitness is None else self._fittest(replicas, fitness)
            elders = order[: max(1, self._population // 3)]
            young = np.arange(self._population) >= elders.size
            replicas, latest = self._round(self._breed(replicas, elders), young, power)
            if done > 1 and fitness is not None:  # by now the elders are used to this power
                latest[~young] = 0.6 * latest[~young] + 0.4 * fitness[elders]
            fitness = latest
        self.finds.add(replicas.take([latest.argmax()]), power)
        self.epochs += 1
        self._allowance -= self._engine.sweeps - before

    def _breed(self, replicas: Replicas, elders: np.ndarray) -> Replicas:
        """The elders, then jolted copies of them, mostly of the first."""
        random, labels = self._engine.random, replicas.state.labels
        parents = elders[np.minimum(random.geometric(0.45, self._population - elders.size), elders.size) - 1]
        children = [self._partitions.jolt(random, labels[at], labels[random.choice(elders)]) for at in parents]
        return replicas.take(np.r_[elders, parents]).with_labels(np.stack([*labels[elders], *children]))

    def _fresh(self, power: float) -> tuple[Replicas, np.ndarray]:
        labels = np.stack([self._partitions.guess(self._engine.random) for _ in range(self._population)])
        return self._round(self._engine.start(labels), np.ones(self._population, bool), power)

    def _round(self, replicas: Replicas, young: np.ndarray, power: float) -> tuple[Replicas, np.ndarray]:
        """The young settle on their new labels and cool, the old just go on. Returns their mean log-likelihoods."""
        reheat, trace = np.where(young, REHEAT / power, 1), []
        for sweep in range(ROUND_SWEEPS):
            powers = power * reheat ** max(0, 1 - sweep / (0.55 * ROUND_SWEEPS))
            hold = young & (sweep < ROUND_SWEEPS // 6) & self.finds.labelled
            replicas = self._engine.step(replicas, powers, EXPLORING_LENGTH, LEARNING_RATE, hold)
            trace.append(replicas.state.log_likelihood)
        return replicas, np.where(young, np.mean(trace[int(0.65 * ROUND_SWEEPS) :], 0), np.mean(trace, 0))

    def _fittest(self, replicas: Replicas, fitness: np.ndarray) -> np.ndarray:
        """Best first, with near copies of a better one set back a few places."""
        order = np.argsort(-fitness)
        profiles = self.finds.profiles(replicas)[order]
        copies = [(np.abs(profiles[:rank] - profile).mean(1) < SAME_PARTITION).any() for rank, profile in enumerate(profiles)]
        return order[np.argsort(np.arange(order.size) + 3 * np.array(copies), kind="stable")]
