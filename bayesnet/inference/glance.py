"""How well a model does with some number of communities, from a short run on a sweep compiled for more.

The score is the mean log-likelihood at a power near a half. That charges about one nat for each
effective parameter, as an estimate of the log score of unseen pairs does, and chains mix there far sooner.
"""

from typing import NamedTuple

import numpy as np

from bayesnet.inference.finds import LEARNING_RATE
from bayesnet.inference.replicas import Engine
from bayesnet.inference.search import POWER, Search
from bayesnet.inference.starts import Partitions
from bayesnet.inference.sweep import EXPLORING_LENGTH

MOST_SWEEPS, LEAST_SWEEPS = 1800, 180


class Glance(NamedTuple):
    score: float
    occupied: int  # communities that usually have two members or more
    profile: np.ndarray  # co-assignment of a fixed sample of pairs


def glance(engine: Engine, partitions: Partitions, allowance: int) -> Glance:
    """Of the best mode found in about `allowance` sweeps."""
    sweeps = int(np.clip(allowance, LEAST_SWEEPS, MOST_SWEEPS))
    search = Search(engine, partitions, sweeps)
    leader = search.leader(rounds=4 if search.finds.labelled else 0)
    run = engine.run(leader, sweeps // 4, POWER, EXPLORING_LENGTH, LEARNING_RATE / 2, reined=False)
    state = run.take(slice(run.size // 5, None)).state
    sizes = (state.labels[..., None] == np.arange(engine.communities)).sum(1)
    occupied = max(1, int(np.median((sizes > 1).sum(1))))
    score = float(np.nan_to_num(state.log_likelihood.mean(), nan=-np.inf))
    return Glance(score, occupied, search.finds.profiles(state.labels).mean(0))
