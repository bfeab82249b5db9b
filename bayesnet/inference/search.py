"""One chain's search for the modes that hold the posterior's mass, before any draw is kept.

A small population is jolted, reheated and culled. It is judged at a power near a half, where the mean
log-likelihood charges about one nat for each effective parameter, so that it does not just favour overfitting.
"""

import os
from typing import NamedTuple

import numpy as np

from bayesnet.inference.label_move import uses_likelihood
from bayesnet.inference.replicas import Engine, Replicas, concatenate
from bayesnet.inference.starts import Partitions
from bayesnet.inference.sweep import EXPLORING_LENGTH, SAMPLING_LENGTH
from bayesnet.models.pairs import sample_pairs

POWER, REHEAT = 0.55, 0.25
POPULATION, ROUND_SWEEPS, EPOCH_ROUNDS = 12, 40, 14
SCORING_SWEEPS = 96
LEARNING_RATE = 0.04
PROFILE_PAIRS = 4000
SAME_PARTITION, SAME_MODE = 0.02, 0.05  # mean differences in co-assignment


class Find(NamedTuple):
    """A place where a replica stayed."""

    replica: Replicas
    score: float  # mean log-likelihood over the powers POWER and 1
    spread: float  # standard deviation of the log-likelihood at power 1
    profile: np.ndarray  # co-assignment of a fixed sample of pairs

    def differs_from(self, other: "Find") -> bool:
        return bool(np.abs(self.profile - other.profile).mean() > SAME_MODE)

    def trails(self, other: "Find") -> bool:
        """Whether this is a worse mode than `other`, beyond the noise in the scores."""
        return other.score - self.score > other.spread * (0.35 if self.differs_from(other) else 1.5)


class Search:
    """Uses only its own engine's random numbers, and nothing that another chain found."""

    def __init__(self, engine: Engine, partitions: Partitions, allowance: int) -> None:
        self._engine, self._partitions = engine, partitions
        self._population = int(np.clip(allowance // (4 * ROUND_SWEEPS), 1, POPULATION))
        self._labelled = uses_likelihood(engine.target) and engine.communities > 1
        self._pairs = sample_pairs(engine.target.size, PROFILE_PAIRS if self._labelled else 1)
        self._scoring_sweeps = int(np.clip(allowance // 20, 4, SCORING_SWEEPS))
        self.allowance = allowance
        self.finds: list[Find] = []  # distinct, best first
        self.epochs = 0

    @property
    def best(self) -> Find:
        return self.finds[0]

    @property
    def can_continue(self) -> bool:
        return self.allowance >= 2 * self._population * ROUND_SWEEPS and self._engine.sampler.tempers

    def scout(self) -> bool:
        """Settle a population of fresh starts. True if they end up in rival places."""
        replicas, fitness = self._fresh()
        order = np.argsort(-fitness)
        self.consider(replicas.take(order[:1]))
        self._scouts = replicas, fitness
        if self._labelled:
            agree = np.abs(self._profiles(replicas) - self.best.profile).mean(1) <= SAME_MODE
        else:
            agree = fitness > fitness.max() - 3 * self.best.spread
        close = fitness > fitness.max() - 4 * self.best.spread
        return bool(agree.mean() < 1 / 3 or (close & ~agree).any())

    def evolve(self) -> None:
        """One epoch. Every other one starts afresh, since a population soon forgets all but its best."""
        if self.epochs == 0:
            replicas, fitness = self._scouts
        elif self.epochs % 2 == 0:
            replicas, fitness = self._fresh()
        else:
            replicas, fitness = concatenate([find.replica for find in self.finds]), None
        self.epochs += 1
        random, keep = self._engine.random, max(1, self._population // 3)
        for _ in range(EPOCH_ROUNDS):
            if not self.can_continue:
                break
            elders = (
                np.arange(replicas.size)[:keep]
                if fitness is None
                else self._fittest(replicas, fitness)[:keep]
            )
            parents = elders[
                np.minimum(random.geometric(0.45, self._population - elders.size), elders.size) - 1
            ]
            labels = replicas.state.labels
            children = [
                self._partitions.jolt(random, labels[at], labels[random.choice(elders)]) for at in parents
            ]
            replicas = replicas.take(np.r_[elders, parents]).with_labels(
                np.stack([*labels[elders], *children])
            )
            young = np.arange(replicas.size) >= elders.size
            replicas, latest = self._round(replicas, young)
            if fitness is not None:
                latest[~young] = 0.6 * latest[~young] + 0.4 * fitness[elders]
            fitness = latest
        if fitness is not None:
            self.consider(replicas.take(self._fittest(replicas, fitness)[:2]))

    def consider(self, replicas: Replicas) -> None:
        """Score these replicas, and remember the best few distinct places seen so far."""
        finds = [self._score(replicas.take([at])) for at in range(replicas.size)]
        kept: list[Find] = []
        for find in sorted(finds + self.finds, key=lambda find: -find.score):
            twin = next((at for at, other in enumerate(kept) if not find.differs_from(other)), None)
            if twin is None:
                kept.append(find)
            elif not find.trails(kept[twin]):  # the best of many noisy scores would creep upwards
                kept[twin] = kept[twin]._replace(score=(kept[twin].score + find.score) / 2)
        self.finds = sorted(kept, key=lambda find: -find.score)[:4]

    def _fresh(self) -> tuple[Replicas, np.ndarray]:
        labels = np.stack([self._partitions.guess(self._engine.random) for _ in range(self._population)])
        return self._round(self._engine.start(labels), np.ones(self._population, bool))

    def _round(self, replicas: Replicas, young: np.ndarray) -> tuple[Replicas, np.ndarray]:
        """The young settle on their new labels and cool, the old just go on. Returns their mean log-likelihoods."""
        coldest = np.where(young, REHEAT, POWER)
        trace = []
        for sweep in range(ROUND_SWEEPS):
            power = POWER * (coldest / POWER) ** max(0, 1 - sweep / (0.55 * ROUND_SWEEPS))
            hold = young & (sweep < ROUND_SWEEPS // 6) & self._labelled
            replicas = self._engine.step(replicas, power, EXPLORING_LENGTH, LEARNING_RATE, hold)
            trace.append(replicas.state.log_likelihood)
        self.allowance -= replicas.size * ROUND_SWEEPS
        return replicas, np.where(young, np.mean(trace[int(0.65 * ROUND_SWEEPS) :], 0), np.mean(trace, 0))

    def _profiles(self, replicas: Replicas) -> np.ndarray:
        labels = replicas.state.labels
        return (labels[:, self._pairs[0]] == labels[:, self._pairs[1]]) * float(self._labelled)

    def _fittest(self, replicas: Replicas, fitness: np.ndarray) -> np.ndarray:
        """Best first, with near copies of a better one set back a few places."""
        order = np.argsort(-fitness)
        profiles = self._profiles(replicas)[order]
        copies = [
            (np.abs(profiles[:rank] - profile).mean(1) < SAME_PARTITION).any()
            for rank, profile in enumerate(profiles)
        ]
        return order[np.argsort(np.arange(order.size) + 3 * np.array(copies), kind="stable")]

    def _score(self, replica: Replicas) -> Find:
        sweeps, settle = self._scoring_sweeps, self._scoring_sweeps // 6
        length = (EXPLORING_LENGTH + SAMPLING_LENGTH) / 2
        warm = self._engine.run(replica, sweeps, POWER, length, LEARNING_RATE)
        cold = self._engine.run(warm.take([-1]), sweeps, 1.0, length, LEARNING_RATE).take(slice(settle, None))
        self.allowance -= 2 * sweeps
        score = (warm.state.log_likelihood[settle:].mean() + cold.state.log_likelihood.mean()) / 2
        return Find(
            cold.take([-1]),
            float(score),
            float(cold.state.log_likelihood.std()),
            self._profiles(cold).mean(0),
        )
