"""How well a model does with some number of communities, from a short run on a sweep compiled for more.

The score is the mean log-likelihood at the search's power, near a half. That charges about one nat for each
effective parameter, as an estimate of the log score of unseen pairs does, and chains mix there far sooner.
"""

from typing import NamedTuple

import numpy as np

from bayesnet.inference.finds import LEARNING_RATE
from bayesnet.inference.replicas import Engine
from bayesnet.inference.search import POWER, Search
from bayesnet.inference.starts import Partitions, leading_svd
from bayesnet.inference.sweep import EXPLORING_LENGTH
from bayesnet.models.pairs import Ties

MOST_SWEEPS, LEAST_SWEEPS = 1800, 180


class Glance(NamedTuple):
    score: float
    occupied: int  # communities that usually have two members or more


def glance(engine: Engine, partitions: Partitions, allowance: int) -> Glance:
    """Of the best mode found in about `allowance` sweeps."""
    sweeps = int(np.clip(allowance, LEAST_SWEEPS, MOST_SWEEPS))
    search = Search(engine, partitions, sweeps)
    leader = search.leader(rounds=4 if search.finds.labelled else 0)
    run = engine.run(leader, sweeps // 4, POWER, EXPLORING_LENGTH, LEARNING_RATE / 2, reined=False)
    state = run.take(slice(run.size // 5, None)).state
    sizes = (state.labels[..., None] == np.arange(engine.communities)).sum(1)
    occupied = max(1, int(np.median((sizes > 1).sum(1))))
    return Glance(float(np.nan_to_num(state.log_likelihood.mean(), nan=-np.inf)), occupied)


def visible_patterns(ties: Ties, most: int) -> int:
    """How many patterns, beyond the degrees, stand out of the noise. K communities make at least K - 1.

    These are the singular values of the standardised residuals that lie past the edge of a random matrix's.
    """
    outcome, observed = (ties.strength * ties.observed).astype(np.float32), ties.observed
    sent, received = (outcome.sum(axis) / observed.sum(axis).clip(1) for axis in (1, 0))
    expected = np.outer(sent, received) * (observed.sum() / max(outcome.sum(), 1e-9))
    expected = expected.clip(1e-6, 0.95).astype(np.float32)
    residual = observed * (outcome - expected) / np.sqrt(expected * (1 - expected))
    edge = sum(np.linalg.norm(residual, axis=axis).mean() for axis in (0, 1))
    # Ties that run both ways between two modes show each pattern twice.
    times = 2 if ties.modes is not None and not ties.directed else 1
    return int(min(most - 1, (leading_svd(residual, times * most)[1] > edge).sum() // times))
