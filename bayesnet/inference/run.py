"""The run loop: sample until the draws are good enough or the cap is reached."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bayesnet.crew import Crew
from bayesnet.inference.kept import Kept
from bayesnet.inference.plan import Effort, Plan
from bayesnet.inference.snapshot import restore
from bayesnet.inference.target import Target
from bayesnet.inference.team import Team
from bayesnet.models.draws import Draws

GROWTH = 1.5
MOST_CAPS = 3  # for a run that is nearly good enough
HOPE = 1.5  # runs tend to pass this much sooner than their shortfall says
BLOCK_SECONDS, BLOCK_ITERATIONS = 1.5, 256  # the most that one chain samples in one step


class Budget(NamedTuple):
    """For one chain. It comes from sizes alone, so that load cannot change a result."""

    sweep_seconds: float
    sweeps: int
    least_draws: int
    most_draws: int  # longer runs are thinned


class Run:
    """Chains share the data and their schedule, and nothing that they find.

    A run goes in steps, each a method that names the next. Between two of them it can be stored.
    """

    CHANGING = ("_step", "_chains", "kept", "_cap", "_rungs", "_until", "wanted", "_capped", "_utmost")

    def __init__(
        self, target: Target, plan: Plan, crew: Crew, budget: Budget, make_chain: Callable, data: Any
    ) -> None:
        self._target, self._plan, self._crew, self._budget = target, plan, crew, budget
        self._team = Team(make_chain, data, plan, crew)
        self._chains = self._team.chains
        self._step, self.kept, self._cap, self._capped = "start", Kept(), budget.sweeps, False
        self._rungs, self._until, self._utmost = 1, 0, MOST_CAPS * budget.sweeps
        self.wanted = plan.draws  # None: as many as the verdict needs

    @property
    def effort(self) -> Effort:
        kept, sampler = self.kept, self._plan.sampler
        return Effort(self._sweeps(), self._rungs, kept.stride, kept.iterations, 0, self._capped, sampler)

    def draws(self) -> Draws:
        return self.kept.draws(self._target, self.wanted)

    def sample(
        self, good_enough: Callable[[Draws, bool], bool], after_step: Callable[[], None] = lambda: None
    ) -> None:
        """Make the planned number of draws or, if there is none, as many as `good_enough` asks for.

        That is given the draws, and whether they are the last that the cap allows. It may `reprieve`.
        """
        while self._step != "done":
            if self._step != "judge":
                self._step = getattr(self, f"_{self._step}")()
            else:
                good = good_enough(self.draws(), self._spent())
                self._capped = self._spent() and not good
                self._step = "done" if good or self._capped else self._go_on()
            after_step()

    def reprieve(self, shortfall: float) -> bool:
        """Raise the cap by one round, if a run `shortfall` times as long is within reach. True if it goes on."""
        spare = (self._utmost - self._cap) // self._rungs + self._room()
        if shortfall <= HOPE * (1 + spare / self._until):
            self._cap += (min(spare, int(self._until * (GROWTH - 1))) - self._room()) * self._rungs
        return not self._spent()

    def resume(self, saved: dict[str, Any]) -> None:
        restore(self, saved, self._chains[0].replicas)

    def want(self, draws: int | None) -> None:
        """Go on to this many kept draws a chain or, with None, to a good verdict under a fresh cap."""
        self.wanted, self._capped = draws, False
        if draws is None:
            self._cap = self._sweeps() // len(self._chains) + self._budget.sweeps
            self._utmost = self._cap + (MOST_CAPS - 1) * self._budget.sweeps
        if self.kept.iterations:
            missing = (draws or max(self.kept.count, self._budget.least_draws)) - self.kept.count
            self._until, self._step = self.kept.iterations + missing * self.kept.stride, "sample"
        elif draws is not None:
            self._until = draws

    def _start(self) -> str:
        raise NotImplementedError

    def _sample(self) -> str:
        left = self._until - self.kept.iterations
        if left <= 0:
            return "judge" if self.wanted is None else "done"
        self._crew.announce("Sampling", len(self._chains) * self._rungs * left)
        count = min(left, self._block())
        self.kept.add(self._team.map(lambda chain: chain.sample(count)))
        return "sample"

    def _go_on(self) -> str:
        return self._lengthen()

    def _lengthen(self) -> str:
        until = min(int(self._until * GROWTH), self._until + self._room())
        # The early part of a run that needed extending is the likeliest not to have settled.
        self._go_until(until, first=until // 5)
        return "sample"

    def _go_until(self, until: int, first: int) -> None:
        self._until, stride = until, self.kept.stride
        while (until - first) // stride > self._budget.most_draws:
            stride *= 2
        self.kept.thin(first, stride)

    def _block(self) -> int:
        """The iterations of one step."""
        return int(np.clip(BLOCK_SECONDS / (self._rungs * self._budget.sweep_seconds), 1, BLOCK_ITERATIONS))

    def _sweeps(self) -> int:
        return sum(chain.sweeps for chain in self._chains)

    def _spent(self) -> bool:
        return self._room() < max(1, self._until // 10)

    def _room(self) -> int:
        """How many more iterations the cap allows."""
        return (self._cap - self._sweeps() // len(self._chains)) // self._rungs
