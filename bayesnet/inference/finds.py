"""The modes that one chain has found, each with an estimate of its posterior mass.

Mean log-likelihood is a poor guide to mass: rival modes often match in it and differ by many nats in
volume. So a copy is heated slowly until it melts, and the work done estimates the mode's log mass, up to
a constant that all modes share (thermodynamic integration). The estimate flatters a mode that gives way
early, so it only ranks finds and fills the ladder at the start: the weights come from the draws.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax

from bayesnet.inference.label_move import uses_likelihood
from bayesnet.inference.replicas import Engine, Replicas
from bayesnet.inference.sweep import EXPLORING_LENGTH, SAMPLING_LENGTH
from bayesnet.models.pairs import sample_pairs

LEARNING_RATE = 0.04
SETTLING_SWEEPS, MELTING_SWEEPS = 96, 1200
MELTED = 0.27  # the power at which modes are taken to have run together
PROFILE_PAIRS = 4000
SAME_MODE = 0.22  # by `distance`; a ladder passes between places closer than this
OUTWEIGHED, NEGLIGIBLE = 1.5, 4.0  # nats


def distance(profiles: np.ndarray, other: np.ndarray) -> np.ndarray:
    """From 0 where the same pairs share a community, to 1 where none of the same do."""
    return np.abs(profiles - other).sum(-1) / np.maximum((profiles + other).sum(-1), 1e-9)


@dataclass(eq=False)
class Find:
    """A place where an untempered replica stayed."""

    replica: Replicas
    level: float  # mean and standard deviation of its log-likelihood
    spread: float
    profile: np.ndarray  # co-assignment of a fixed sample of pairs
    weighings: list[float] = field(default_factory=list)
    noise: float = 0.0  # of one weighing

    @property
    def log_mass(self) -> float:
        return float(np.mean(self.weighings)) if self.weighings else self.level

    def differs_from(self, other: Find) -> bool:
        apart = distance(self.profile, other.profile) > SAME_MODE
        return bool(apart or abs(self.level - other.level) > 1.5 * max(self.spread, other.spread))

    def lead_over(self, other: Find) -> float:
        """By how many nats this is heavier than `other`, at the least, given the noise in weighing them."""
        error = np.sqrt(sum(find.noise**2 / max(1, len(find.weighings)) for find in (self, other)))
        return float(self.log_mass - other.log_mass - 1.5 * error)


class Finds:
    """Distinct finds, heaviest first. `allowance` is the most sweeps that the whole search may take."""

    CHANGING = ("ranked",)

    def __init__(self, engine: Engine, allowance: int) -> None:
        self._engine = engine
        self.labelled = uses_likelihood(engine.target) and engine.communities > 1
        self._pairs = sample_pairs(engine.target.size, PROFILE_PAIRS if self.labelled else 1)
        self._settling = int(np.clip(allowance // 25, 8, SETTLING_SWEEPS))
        self._melting = int(np.clip(allowance // 16, 8, MELTING_SWEEPS))
        self.ranked: list[Find] = []

    @property
    def best(self) -> Find:
        return self.ranked[0]

    @property
    def contested(self) -> bool:
        """Whether a second find may hold mass that matters."""
        return any(self.best.lead_over(find) < NEGLIGIBLE for find in self.ranked[1:])

    def profiles(self, labels: np.ndarray) -> np.ndarray:
        return (labels[:, self._pairs[0]] == labels[:, self._pairs[1]]) * float(self.labelled)

    def add(self, replica: Replicas, power: float, weigh: bool = True) -> Find:
        """Cool a replica from `power`, and remember where it stays."""
        powers = np.r_[np.geomspace(power, 1, self._settling), np.ones(self._settling)]
        cold = self._engine.run(
            replica, powers.size, powers, SAMPLING_LENGTH, LEARNING_RATE, reined=False
        ).take(slice(-self._settling, None))
        trace, profile = cold.state.log_likelihood, self.profiles(cold.state.labels).mean(0)
        new = Find(cold.take([-1]), float(trace.mean()), float(trace.std()), profile)
        if weigh:
            self._weigh(new)
        self.ranked = [find for find in self.ranked if find.weighings]
        twin = next((find for find in self.ranked if not find.differs_from(new)), None)
        if twin is None:
            self.ranked.append(new)
        elif new.lead_over(twin) > 0:
            self.ranked[self.ranked.index(twin)] = new
        elif twin.lead_over(new) <= 0:
            twin.weighings += new.weighings
        self.ranked.sort(key=lambda find: -find.log_mass)
        return new

    def trails(self, other: Find) -> bool:
        """Whether another chain's find would outweigh everything here."""
        # Between two finds of one mode, a lead of a few nats is mostly the luck of a weighing.
        same = self.labelled and not other.differs_from(self.best)
        return other.lead_over(self.best) > (NEGLIGIBLE if same else OUTWEIGHED)

    def shares(self) -> np.ndarray:
        """Each find's estimated share of the mass."""
        return softmax([find.log_mass for find in self.ranked])

    def _weigh(self, find: Find) -> None:
        engine = self._engine
        powers = np.geomspace(1, MELTED, self._melting + 1)
        heated = engine.run(
            find.replica, self._melting, powers[:-1], EXPLORING_LENGTH, LEARNING_RATE / 2, False
        )
        before, after = (
            engine.heating.log_density(heated.state, at, False) for at in (powers[:-1], powers[1:])
        )
        find.weighings.append(float((before - after).sum()))
        # The log-likelihood and the labels take some tens of sweeps to forget their past.
        find.noise = find.spread * np.log(1 / MELTED) * np.sqrt(15 / self._melting)
