"""What a run is asked for, what it may spend, and what it took."""

from typing import Any, NamedTuple

from bayesnet.inference.label_move import uses_likelihood
from bayesnet.inference.search import POPULATION
from bayesnet.inference.sweep import length_stretch
from bayesnet.inference.target import Target

WARMUP = 200
MOST_DRAWS = 1500  # kept of each chain; longer runs are thinned


class Plan(NamedTuple):
    sampler: str  # "exact", "approximate" or "published"
    chains: int
    warmup: int | None
    draws: int | None
    seed: int
    client: Any = None  # of a Dask cluster

    @property
    def hurried(self) -> bool:
        """A short warm-up asks for a quick look: little search, and no ladder."""
        return self.warmup is not None and self.warmup < WARMUP


class Effort(NamedTuple):
    """What a run took."""

    sweeps: int  # of all chains and replicas, search and warm-up included
    rungs: int  # of each chain's ladder; 1 if it was not tempered
    stride: int  # iterations between kept draws
    iterations: int  # of each chain since warm-up
    descents: int  # the fewest states that came down any chain's ladder from its hot end
    capped: bool  # whether sampling stopped because the cap was reached
    sampler: str = "exact"


def sweep_seconds(target: Target) -> float:
    """A rough cost from sizes alone, so that load cannot change a result."""
    a_pair = (30 + 2.5 * target.model.communities) * (2 if target.model.family.dyadic else 1)
    longer = length_stretch(target) ** 0.5  # only a part of a sweep is its trajectory
    return 1e-9 * (400_000 + target.size**2 * a_pair) * longer


def sweep_cap(target: Target) -> int:
    """The sweeps of one chain, some minutes of work, after which only a nearly good run goes on."""
    return max(2000, int(min(240 + target.size / 8, 380) / sweep_seconds(target)))


def search_allowance(target: Target, plan: Plan) -> int:
    """The most sweeps of one chain's search."""
    share = sweep_cap(target) // (3 if uses_likelihood(target) else 12)  # it is labels that make rival modes
    return min(share, POPULATION * (plan.warmup or 0)) if plan.hurried else share
