"""One chain's search for the modes that hold the posterior's mass, before any draw is kept.

A small population is jolted, reheated and culled. It is judged at a power near a half, where the mean
log-likelihood charges about one nat for each effective parameter, so that it does not just favour overfitting.
Where the likelihood has no labels, fresh starts settle untempered, since a layout would be slow to form.
"""

from copy import deepcopy
from typing import Any

import numpy as np

from bayesnet.inference.finds import LEARNING_RATE, SAME_MODE, Find, Finds, distance
from bayesnet.inference.replicas import Engine, Replicas, concatenate
from bayesnet.inference.starts import Partitions
from bayesnet.inference.sweep import EXPLORING_LENGTH

POWER, REHEAT = 0.55, 0.25
POPULATION, ROUND_SWEEPS, EPOCH_ROUNDS = 12, 40, 12
SAME_PARTITION = 0.04  # by `distance`


class Search:
    """Uses only its own engine's random numbers, and nothing that another chain found."""

    CHANGING = ("finds", "epochs", "_allowance", "_scouts", "_latest", "_left_from")

    def __init__(self, engine: Engine, partitions: Partitions, allowance: int) -> None:
        self._engine, self._partitions = engine, partitions
        self._population = int(np.clip(allowance // (6 * ROUND_SWEEPS), 1, POPULATION))
        self._allowance = allowance
        self.finds = Finds(engine, allowance)
        self._fresh_power = POWER if self.finds.labelled else 1.0
        self.epochs = 0
        self._scouts: Any = None
        self._latest: Any = None  # the find of the last epoch
        self._left_from: Any = None  # the find that sampling last started from

    @property
    def can_continue(self) -> bool:
        return self._allowance >= self._population * ROUND_SWEEPS and self._engine.sampler.tempers

    @property
    def has_moved_on(self) -> bool:
        """Whether the best find is another and a heavier one than sampling started from."""
        best, old = self.finds.best, self._left_from
        return best.differs_from(old) and (not old.weighings or best.lead_over(old) > 0)

    def starts(self, count: int) -> Replicas:
        """Replicas dealt to the finds in proportion to their estimated mass; a single one to the best."""
        self._left_from = deepcopy(self.finds.best)
        bounds = np.cumsum(self.finds.shares())[:-1]
        dealt = np.searchsorted(bounds, (np.arange(count) + 0.5) / count) if count > 1 else [0]
        return concatenate([self.finds.ranked[at].replica for at in dealt])

    def scout(self) -> bool:
        """Settle a population of fresh starts. True if they end up in rival places."""
        before = self._engine.sweeps
        self._scouts = replicas, fitness = self._fresh()
        folds = any(term.can_fold for term in self._engine.target.model.terms)
        self.finds.add(replicas.take([fitness.argmax()]), POWER if folds else self._fresh_power, weigh=False)
        self._allowance -= self._engine.sweeps - before
        if not self.finds.labelled:  # rival modes are then rare enough to wait until chains stay apart
            return False
        best = self.finds.best
        close = fitness > fitness.max() - 4 * best.spread
        agree = distance(self.finds.profiles(replicas.state.labels), best.profile) <= SAME_MODE / 2
        return bool(agree.mean() < 1 / 3 or (close & ~agree).any())

    def evolve(self) -> None:
        """One epoch, which ends in one find. They take turns: look away from all that is known, and improve on it."""
        before = self._engine.sweeps
        known = [find for find in self.finds.ranked if find.weighings]
        fitness: np.ndarray | None = None
        if self.epochs == 0:
            replicas, fitness = self._scouts
        elif self.epochs % 3 == 1:
            replicas, fitness = self._fresh()
        else:  # the latest find, unless it is hopeless; or the best, to be left behind
            hopeful = self.epochs % 3 == 2 and self.finds.best.lead_over(self._latest) < self._latest.spread
            parent = self._latest if hopeful else self.finds.best
            replicas = parent.replica
            if self.epochs % 3 == 2:
                known = [find for find in known if distance(find.profile, parent.profile) > SAME_MODE]
        rounds = int(np.clip(0.7 * self._allowance // (self._population * ROUND_SWEEPS), 1, EPOCH_ROUNDS))
        fittest = self._select(replicas, fitness, known, rounds)
        self._latest = deepcopy(self.finds.add(fittest, POWER))
        self.epochs += 1
        self._allowance -= self._engine.sweeps - before

    def remember(self, replica: Replicas) -> None:
        """Weigh a place that an untempered replica came to by sampling."""
        self.finds.add(replica, 1.0)

    def leader(self, rounds: int) -> Replicas:
        """The fittest of a fresh population after a few rounds, still at the power that judged them."""
        return self._select(*self._fresh(), [], rounds)

    def _select(self, replicas: Replicas, fitness: Any, avoided: list[Find], rounds: int) -> Replicas:
        for done in range(rounds):
            order = np.arange(replicas.size) if fitness is None else self._fittest(replicas, fitness, avoided)
            elders = order[: max(1, self._population // 3)]
            young = np.arange(self._population) >= elders.size
            replicas, latest = self._round(self._breed(replicas, elders), young, POWER)
            if done > 1:  # by now the elders are used to this power
                latest[~young] = 0.6 * latest[~young] + 0.4 * fitness[elders]
            fitness = latest
        return replicas.take(self._fittest(replicas, fitness, avoided)[:1])

    def _breed(self, replicas: Replicas, elders: np.ndarray) -> Replicas:
        """The elders, then jolted copies of them, mostly of the first."""
        random, labels = self._engine.random, replicas.state.labels
        parents = elders[np.minimum(random.geometric(0.45, self._population - elders.size), elders.size) - 1]
        children = [
            self._partitions.jolt(random, labels[at], labels[random.choice(elders)]) for at in parents
        ]
        return replicas.take(np.r_[elders, parents]).with_labels(np.stack([*labels[elders], *children]))

    def _fresh(self) -> tuple[Replicas, np.ndarray]:
        labels = self._partitions.guesses(self._engine.random, self._population)
        if not self.finds.labelled:  # untempered, the wide clusters of a wrong guess would fit best
            labels[:] = self._partitions.likeliest(labels)
        return self._round(self._engine.start(labels), np.ones(self._population, bool), self._fresh_power)

    def _round(self, replicas: Replicas, young: np.ndarray, power: float) -> tuple[Replicas, np.ndarray]:
        """The young settle on their new labels and cool, the old just go on. Returns their mean log-likelihoods."""
        reheat, trace = np.where(young, REHEAT / POWER, 1), []
        for sweep in range(ROUND_SWEEPS):
            powers = power * reheat ** max(0, 1 - sweep / (0.55 * ROUND_SWEEPS))
            hold = young & (sweep < ROUND_SWEEPS // (6 if self.finds.labelled else 2))
            replicas = self._engine.step(
                replicas, powers, EXPLORING_LENGTH, LEARNING_RATE, hold, reined=False
            )
            trace.append(replicas.state.log_likelihood)
        return replicas, np.where(young, np.mean(trace[int(0.65 * ROUND_SWEEPS) :], 0), np.mean(trace, 0))

    def _fittest(self, replicas: Replicas, fitness: np.ndarray, avoided: list[Find]) -> np.ndarray:
        """Best first, with near copies of a better one set back a few places, and those in avoided modes last."""
        order = np.argsort(-fitness)
        if not self.finds.labelled:
            return order
        profiles = self.finds.profiles(replicas.state.labels)[order]
        copies = [
            (distance(profiles[:rank], profile) < SAME_PARTITION).any()
            for rank, profile in enumerate(profiles)
        ]
        stale = sum(distance(profiles, find.profile) < 1.2 * SAME_MODE for find in avoided)
        return order[
            np.argsort(np.arange(order.size) + 3 * np.array(copies) + 2 * order.size * stale, kind="stable")
        ]
