"""An exact run: search for modes, temper where they have rivals, and sample."""

from functools import partial
from itertools import combinations

import numpy as np

from bayesnet.crew import Crew
from bayesnet.inference.chain import Chain
from bayesnet.inference.finds import SAME_MODE, distance
from bayesnet.inference.kept import Kept
from bayesnet.inference.likelihood import Data
from bayesnet.inference.plan import MOST_DRAWS, WARMUP, Effort, Plan, sweep_cap, sweep_seconds
from bayesnet.inference.run import Budget, Run
from bayesnet.inference.samplers import SAMPLERS
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import Target
from bayesnet.inference.tempering import rungs_needed
from bayesnet.models.ties import Ties

LEAST_ITERATIONS, FIRST_ITERATIONS = 100, 600
LEAST_EPOCHS = 3
PLAIN_ITERATIONS = 6000  # about half the least that a ladder costs
LEAST_LADDER_ITERATIONS = 1500  # a ladder that cannot run this long is worse than none


class ExactRun(Run):
    def __init__(self, target: Target, ties: Ties, plan: Plan, crew: Crew) -> None:
        make = partial(Chain, target, plan._replace(client=None), Partitions(ties, target.model.communities))
        budget = Budget(sweep_seconds(target), sweep_cap(target), LEAST_ITERATIONS, MOST_DRAWS)
        super().__init__(target, plan, crew, budget, make, Data.of(ties))

    @property
    def effort(self) -> Effort:
        return super().effort._replace(descents=min(chain.ladder.descents for chain in self._chains))

    def _start(self) -> str:
        self._crew.announce("Searching")
        rugged = any(self._team.map(lambda chain: chain.search.scout()))
        labelled = self._chains[0].search.finds.labelled
        return "search" if rugged or (labelled and self._bests_differ()) else self._warm_up(1)

    def _search(self) -> str:
        if self._evolve(LEAST_EPOCHS):
            return "search"
        contested = self._bests_differ() or any(chain.search.finds.contested for chain in self._chains)
        return self._warm_up(self._ladder_size() if contested else 1)

    def _go_on(self) -> str:
        """After a bad verdict: start again in a better way, or sample for longer."""
        if self._room() > 2 * self._until:
            if self._rungs == 1 and self._until >= PLAIN_ITERATIONS and self._ladder_size() > 1:
                return self._warm_up(self._ladder_size())
            if self._stay_apart():
                self._team.map(lambda chain: chain.search.remember(chain.replicas.take([0])))
                return "search_again"
        return self._lengthen()

    def _search_again(self) -> str:
        """Chains sit in different modes. Those in light ones search on; rivals need a ladder."""
        if self._evolve(0):
            return "search_again"
        rungs = self._ladder_size() if self._rungs == 1 and self._bests_differ() else self._rungs
        if rungs != self._rungs or any(chain.search.has_moved_on for chain in self._chains):
            return self._warm_up(rungs)
        return self._lengthen()

    def _evolve(self, least_epochs: int) -> bool:
        """One epoch, by itself, for each chain that lacks something that matters of what others found."""
        leaders = [chain.search.finds.best for chain in self._chains]
        behind = [
            chain
            for chain in self._chains
            if chain.search.can_continue
            and (chain.search.epochs < least_epochs or any(map(chain.search.finds.trails, leaders)))
        ]
        self._crew.announce("Searching")
        self._team.map(lambda chain: chain.search.evolve(), behind)
        return bool(behind)

    def _warm_up(self, rungs: int) -> str:
        iterations = WARMUP if self._plan.warmup is None else self._plan.warmup
        self._crew.announce("Warming up", len(self._chains) * rungs * iterations)
        self._team.map(lambda chain: chain.warm_up(rungs, iterations))
        self._rungs, self.kept = rungs, Kept()
        self._until = self.wanted or min(FIRST_ITERATIONS, max(LEAST_ITERATIONS, self._room() // 2))
        return "sample"

    def _bests_differ(self) -> bool:
        first, *others = (chain.search.finds.best for chain in self._chains)
        return any(first.differs_from(other) for other in others)

    def _stay_apart(self) -> bool:
        """Whether the chains' draws lie around different modes, and are not just too few."""
        (drawn, trace), finds = self.kept.traces(), self._chains[0].search.finds
        profiles = [finds.profiles(labels[::8]).mean(0) for labels in drawn]
        apart = any(distance(*pair) > SAME_MODE for pair in combinations(profiles, 2))
        early, late = (half.mean(1) for half in np.array_split(trace, 2, axis=1))
        return apart or np.ptp(trace.mean(1)) > max(trace.std(1).mean(), 4 * np.abs(early - late).mean())

    def _ladder_size(self) -> int:
        rungs = rungs_needed(float(np.median([chain.search.finds.best.spread for chain in self._chains])))
        affordable = self._room() * self._rungs >= rungs * LEAST_LADDER_ITERATIONS
        return rungs if affordable and SAMPLERS[self._plan.sampler].tempers and not self._plan.hurried else 1
