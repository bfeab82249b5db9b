"""One independent chain: its search and its ladder."""

import numpy as np

from bayesnet.inference.replicas import Engine
from bayesnet.inference.search import Search
from bayesnet.inference.tempering import Ladder


class Chain:
    CHANGING = ("engine", "search", "ladder")

    def __init__(self, engine: Engine, search: Search) -> None:
        self.engine, self.search = engine, search
        self.ladder = Ladder(engine, engine.start(np.zeros((1, engine.target.size), int)))

    def warm_up(self, rungs: int, iterations: int) -> None:
        self.ladder = Ladder(self.engine, self.search.starts(rungs))
        self.ladder.warm_up(iterations)
