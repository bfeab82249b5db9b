"""The run loop: search, warm up, and sample until the draws are good enough or the cap is reached."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from bayesnet.crew import Crew
from bayesnet.inference.chain import Chain
from bayesnet.inference.finds import SAME_MODE, distance
from bayesnet.inference.kept import Kept
from bayesnet.inference.likelihood import Data
from bayesnet.inference.plan import (
    MOST_DRAWS,
    WARMUP,
    Effort,
    Plan,
    search_allowance,
    sweep_cap,
    sweep_seconds,
)
from bayesnet.inference.replicas import Engine
from bayesnet.inference.search import Search
from bayesnet.inference.snapshot import restore
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import Target
from bayesnet.inference.tempering import rungs_needed
from bayesnet.models.draws import Draws
from bayesnet.models.pairs import Ties

LEAST_ITERATIONS, FIRST_ITERATIONS, GROWTH = 100, 600, 1.5
LEAST_EPOCHS = 3
PLAIN_ITERATIONS = 6000  # about half the least that a ladder costs
SMOOTH_PATIENCE = 8  # where labels do not enter the likelihood, slow mixing is seldom a barrier
LEAST_LADDER_ITERATIONS = 1500  # a ladder that cannot run this long is worse than none
BLOCK_SECONDS, BLOCK_ITERATIONS = 1.5, 256  # the most that one chain samples in one step


class Run:
    """Chains share the data and their schedule, and nothing that they find.

    A run goes in steps, each of which names the next. Between two of them it can be stored.
    """

    CHANGING = ("_step", "_chains", "kept", "_cap", "_rungs", "_until", "wanted", "_capped")

    def __init__(self, target: Target, ties: Ties, plan: Plan, crew: Crew) -> None:
        self._target, self._plan, self._crew = target, plan, crew
        communities = target.model.communities
        data, partitions = Data.of(ties), Partitions(ties, communities)
        streams = np.random.default_rng(plan.seed).spawn(plan.chains)
        engines = [Engine(plan.sampler, target, data, communities, stream, crew.report) for stream in streams]
        allowance = search_allowance(target, plan)
        self._chains = tuple(Chain(engine, Search(engine, partitions, allowance)) for engine in engines)
        self._step, self.kept, self._cap, self._capped = "scout", Kept(), sweep_cap(target), False
        self._rungs, self._until = 1, 0
        self.wanted = plan.draws  # None: as many as the verdict needs

    @property
    def effort(self) -> Effort:
        descents = min(chain.ladder.descents for chain in self._chains)
        kept = self.kept
        return Effort(self._sweeps(), self._rungs, kept.stride, kept.iterations, descents, self._capped)

    def draws(self) -> Draws:
        return self.kept.draws(self._target, self.wanted)

    def sample(
        self, good_enough: Callable[[Draws], bool], after_step: Callable[[], None] = lambda: None
    ) -> None:
        """Make the planned number of draws or, if there is none, as many as `good_enough` asks for."""
        steps = {
            "scout": self._scout,
            "search": self._search,
            "sample": self._sample,
            "judge": lambda: "done" if good_enough(self.draws()) else self._go_on(),
            "search again": self._search_again,
        }
        while self._step != "done":
            self._step = steps[self._step]()
            after_step()

    def resume(self, saved: dict[str, Any]) -> None:
        restore(self, saved, self._chains[0].ladder.replicas)

    def want(self, draws: int | None) -> None:
        """Go on to this many kept draws a chain or, with None, to a good verdict under a fresh cap."""
        self.wanted, self._capped = draws, False
        if draws is None:
            self._cap = self._sweeps() // len(self._chains) + sweep_cap(self._target)
        if self.kept.iterations:
            missing = (draws or max(self.kept.count, LEAST_ITERATIONS)) - self.kept.count
            self._until, self._step = self.kept.iterations + missing * self.kept.stride, "sample"
        elif draws is not None:
            self._until = draws

    def _scout(self) -> str:
        self._crew.announce("Searching")
        rugged = any(self._crew.map(lambda chain: chain.search.scout(), self._chains))
        return "search" if rugged or self._bests_differ() else self._warm_up(1)

    def _search(self) -> str:
        if self._evolve(LEAST_EPOCHS):
            return "search"
        contested = self._bests_differ() or any(chain.search.finds.contested for chain in self._chains)
        return self._warm_up(self._ladder_size() if contested else 1)

    def _sample(self) -> str:
        left = self._until - self.kept.iterations
        if left <= 0:
            return "judge" if self.wanted is None else "done"
        self._crew.announce("Sampling", len(self._chains) * self._rungs * left)
        most = np.clip(BLOCK_SECONDS / (self._rungs * sweep_seconds(self._target)), 4, BLOCK_ITERATIONS)
        self.kept.add(self._crew.map(lambda chain: chain.ladder.sample(min(left, int(most))), self._chains))
        return "sample"

    def _go_on(self) -> str:
        """After a bad verdict: stop at the cap, start again in a better way, or sample for longer."""
        if self._room() < self._until // 10:
            self._capped = True
            return "done"
        if self._room() > 2 * self._until:
            if self._stay_apart():
                self._crew.map(
                    lambda chain: chain.search.finds.add(chain.ladder.replicas.take([0]), 1.0), self._chains
                )
                return "search again"
            patience = PLAIN_ITERATIONS * (1 if self._chains[0].search.finds.labelled else SMOOTH_PATIENCE)
            if self._rungs == 1 and self._until >= patience and self._ladder_size() > 1:
                return self._warm_up(self._ladder_size())
        return self._lengthen()

    def _search_again(self) -> str:
        """Chains sit in different modes. Those in light ones search on; rivals need a ladder."""
        if self._evolve(0):
            return "search again"
        rungs = self._ladder_size() if self._rungs == 1 and self._bests_differ() else self._rungs
        if rungs != self._rungs or any(chain.search.has_moved_on for chain in self._chains):
            return self._warm_up(rungs)
        return self._lengthen()

    def _lengthen(self) -> str:
        self._until = min(int(self._until * GROWTH), self._until + self._room())
        # The early part of a run that needed extending is the likeliest not to have settled.
        first, stride = self._until // 5, self.kept.stride
        while (self._until - first) // stride > MOST_DRAWS:
            stride *= 2
        self.kept.thin(first, stride)
        return "sample"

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
        self._crew.map(lambda chain: chain.search.evolve(), behind)
        return bool(behind)

    def _warm_up(self, rungs: int) -> str:
        iterations = WARMUP if self._plan.warmup is None else self._plan.warmup
        self._crew.announce("Warming up", len(self._chains) * rungs * iterations)
        self._crew.map(lambda chain: chain.warm_up(rungs, iterations), self._chains)
        self._rungs, self.kept = rungs, Kept()
        self._until = self.wanted or min(FIRST_ITERATIONS, max(LEAST_ITERATIONS, self._room() // 2))
        return "sample"

    def _bests_differ(self) -> bool:
        first, *others = (chain.search.finds.best for chain in self._chains)
        return any(first.differs_from(other) for other in others)

    def _stay_apart(self) -> bool:
        """Whether the chains' draws lie around different modes, and are not just too few."""
        states, finds = self.kept.states(), self._chains[0].search.finds
        trace = np.asarray(states.log_likelihood)
        profiles = [finds.profiles(np.asarray(labels)[::8]).mean(0) for labels in states.labels]
        apart = any(distance(*pair) > SAME_MODE for pair in combinations(profiles, 2))
        return apart or np.ptp(trace.mean(1)) > trace.std(1).mean()

    def _ladder_size(self) -> int:
        rungs = rungs_needed(float(np.median([chain.search.finds.best.spread for chain in self._chains])))
        affordable = self._room() * self._rungs >= rungs * LEAST_LADDER_ITERATIONS
        return rungs if affordable and self._plan.sampler.tempers and not self._plan.hurried else 1

    def _sweeps(self) -> int:
        return sum(chain.engine.sweeps for chain in self._chains)

    def _room(self) -> int:
        """How many more iterations the cap allows."""
        return (self._cap - self._sweeps() // len(self._chains)) // self._rungs
