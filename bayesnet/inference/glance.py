"""A quick look at one model's posterior under each of several numbers of communities, on one compiled sweep."""

from collections.abc import Sequence

import numpy as np

from bayesnet.inference.chain import Chain
from bayesnet.inference.crew import Crew
from bayesnet.inference.kept import Kept
from bayesnet.inference.likelihood import Data
from bayesnet.inference.plan import Plan, search_allowance
from bayesnet.inference.replicas import Engine
from bayesnet.inference.search import Search
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import Target
from bayesnet.models.draws import Draws
from bayesnet.models.pairs import Ties

SEARCH_SWEEPS, LEAST_SEARCH_SWEEPS = 2400, 240


def glance(target: Target, ties: Ties, counts: Sequence[int], plan: Plan, crew: Crew) -> list[Draws]:
    """One short chain from the best mode found, for each count up to the target's own."""
    data = Data.of(ties)
    allowance = int(
        np.clip(
            search_allowance(target, plan) // (2 if plan.hurried else 8), LEAST_SEARCH_SWEEPS, SEARCH_SWEEPS
        )
    )
    draws = 64 if allowance < SEARCH_SWEEPS / 2 else 192

    def look(count: int) -> Draws:
        engine = Engine(
            plan.sampler, target, data, count, np.random.default_rng([plan.seed, count]), crew.report
        )
        chain, kept = Chain(engine, Search(engine, Partitions(ties, count), allowance)), Kept()
        if chain.search.scout() and chain.search.can_continue:
            chain.search.evolve()
        chain.warm_up(1, draws // 4)
        kept.add([chain.ladder.sample(draws)])
        return kept.draws(target)

    return crew.map(look, counts)
