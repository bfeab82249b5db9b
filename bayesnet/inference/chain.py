"""One independent chain of an exact sampler: its search and its ladder."""

from collections.abc import Callable

import numpy as np

from bayesnet.inference.likelihood import Data
from bayesnet.inference.plan import Plan, search_allowance
from bayesnet.inference.replicas import Engine, Replicas
from bayesnet.inference.samplers import SAMPLERS
from bayesnet.inference.search import Search
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import State, Target
from bayesnet.inference.tempering import Ladder


class Chain:
    CHANGING = ("engine", "search", "ladder")

    def __init__(
        self,
        target: Target,
        plan: Plan,
        partitions: Partitions,
        data: Data,
        random: np.random.Generator,
        report: Callable[[int], None],
    ) -> None:
        self.engine = Engine(SAMPLERS[plan.sampler], target, data, target.model.communities, random, report)
        self.search = Search(self.engine, partitions, search_allowance(target, plan))
        self.ladder = Ladder(self.engine, self.engine.start(np.zeros((1, target.size), int)))

    @property
    def sweeps(self) -> int:
        return self.engine.sweeps

    @property
    def replicas(self) -> Replicas:
        return self.ladder.replicas

    def warm_up(self, rungs: int, iterations: int) -> None:
        self.ladder = Ladder(self.engine, self.search.starts(rungs))
        self.ladder.warm_up(iterations)

    def sample(self, iterations: int) -> State:
        return self.ladder.sample(iterations)
