"""Methods that compile nothing, so that what surrounds a fit can be tested quickly."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from bayesnet.method import Method
from bayesnet.result import LinkResult


class Table(LinkResult):
    def __init__(self, model, network, probabilities, labels):
        self.model, self.network, self.probabilities = model, network, probabilities
        self.communities = pd.Series(labels, network.nodes)

    def expected(self, sources, targets):
        return self.probabilities[sources, targets]


@dataclass(frozen=True, repr=False)
class Rates(Method):
    """A block model whose labels are the node's position modulo `communities`."""

    communities: int = 1
    log: str | None = None  # a file that gets the process's id at each fit
    gate: str | None = None  # every fit after the second waits until this file exists

    def train(self, net, seed, progress):
        if self.log:
            with Path(self.log).open("a") as file:
                file.write(f"{os.getpid()}\n")
        while self.gate and len(Path(self.log).read_text().split()) > 2 and not Path(self.gate).exists():
            time.sleep(0.02)
        labels = np.arange(net.n_nodes) % self.communities
        member = np.eye(self.communities)[labels]
        ties, pairs = (member.T @ part @ member for part in (net.adjacency().toarray() != 0, net.observed()))
        return Table(self, net, ((ties + 0.5) / (pairs + 1))[labels][:, labels], labels)


@dataclass(frozen=True, repr=False)
class Memory(Method):
    """Sure of every tie that it was shown, either way round, and of little else."""

    def train(self, net, seed, progress):
        ties = net.adjacency().toarray() != 0
        return Table(self, net, np.where(ties | ties.T, 0.99, 0.01), 0)


@dataclass(frozen=True, repr=False)
class Faulty(Method):
    """As `Rates(3)`, except in the fold that hides the pair from the first node to the second."""

    fault: str = "raise"

    def train(self, net, seed, progress):
        if net.observed()[0, 1]:
            return Rates(3).train(net, seed, progress)
        if self.fault == "die":
            os._exit(1)
        if self.fault == "nan":
            return Table(self, net, np.full((net.n_nodes,) * 2, np.nan), 0)
        raise KeyboardInterrupt if self.fault == "interrupt" else ZeroDivisionError("no luck")
