"""The run loop: search, warm up, and sample until the draws are good enough or the cap is reached."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import numpy as np
from jax import Array

from bayesnet.compiling import call_in_batches
from bayesnet.inference.batch import Sampler
from bayesnet.inference.chain import Chain
from bayesnet.inference.crew import Crew
from bayesnet.inference.likelihood import Data
from bayesnet.inference.replicas import Engine
from bayesnet.inference.search import POPULATION, Search
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import State, Target
from bayesnet.inference.tempering import rungs_needed
from bayesnet.models.draws import DRAWS_A_CALL, Draws
from bayesnet.models.pairs import Ties
from bayesnet.models.term import Values

WARMUP = 200
FIRST_ITERATIONS, GROWTH = 600, 1.5
MOST_DRAWS = 1500  # kept of each chain; longer runs are thinned
LEAST_EPOCHS = 3
PLAIN_ROUNDS = 3  # before chains that seemed to need no ladder get one
LEAST_LADDER_ITERATIONS = 1500  # a ladder that cannot run this long is worse than none


class Plan(NamedTuple):
    sampler: Sampler
    chains: int
    warmup: int | None
    draws: int | None
    seed: int


class Effort(NamedTuple):
    """What a run took."""

    sweeps: int  # of all chains and replicas, search and warm-up included
    rungs: int  # of each chain's ladder; 1 if it was not tempered
    stride: int  # iterations between kept draws
    iterations: int  # of each chain since warm-up
    descents: int  # the fewest states that came down any chain's ladder from its hot end
    capped: bool  # whether sampling stopped because the cap was reached


def sweep_cap(target: Target) -> int:
    """The most sweeps of one chain: minutes of work, but a count, so that load cannot change the result."""
    nanoseconds_a_sweep = 400_000 + target.size**2 * (30 + 2.5 * target.model.communities)
    seconds = min(240 + target.size / 8, 380)
    return max(2000, int(seconds * 1e9 / nanoseconds_a_sweep))


class Run:
    """Chains share the data and their schedule, and nothing that they find."""

    def __init__(self, target: Target, ties: Ties, plan: Plan, crew: Crew) -> None:
        self._target, self._plan, self._crew = target, plan, crew
        self._cap = sweep_cap(target)
        self._warmup = WARMUP if plan.warmup is None else plan.warmup
        allowance = (
            self._cap // 3 if self._warmup >= WARMUP else min(self._cap // 3, POPULATION * self._warmup)
        )
        communities = target.model.communities
        data, partitions = Data.of(ties), Partitions(ties, communities)
        streams = np.random.default_rng(plan.seed).spawn(plan.chains)
        engines = [Engine(plan.sampler, target, data, communities, stream, crew.report) for stream in streams]
        self._chains = [Chain(engine, Search(engine, partitions, allowance)) for engine in engines]
        self._rungs, self._stride, self._capped = 1, 1, False

    @property
    def effort(self) -> Effort:
        iterations, descents = (
            self._chains[0].iterations,
            min(chain.ladder.descents for chain in self._chains),
        )
        return Effort(self._sweeps(), self._rungs, self._stride, iterations, descents, self._capped)

    def sample(self, good_enough: Callable[[Draws], bool]) -> Draws:
        """The planned number of draws or, if there is none, as many as `good_enough` asks for."""
        self._crew.announce("Searching")
        rugged = any(self._crew.map(lambda chain: chain.search.scout(), self._chains))
        first, *others = (chain.search.finds.best for chain in self._chains)
        rugged |= any(first.differs_from(other) for other in others)
        if rugged:
            self._search(LEAST_EPOCHS)
        self._warm_up(self._chains, self._ladder_size() if rugged else 1)
        if self._plan.draws is not None:
            return self._extend(self._plan.draws, 0)

        until, rounds = min(FIRST_ITERATIONS, max(100, self._room() // 2)), 0
        while True:
            # The early part of a run that needed extending is the likeliest not to have settled.
            draws = self._extend(until, until // 5 if rounds else 0)
            if good_enough(draws):
                return draws
            if self._room() < until // 10:
                self._capped = True
                return draws
            rounds += 1
            if self._room() > 2 * until and self._restart(rounds):
                until, rounds = FIRST_ITERATIONS, 0
            else:
                until = min(int(until * GROWTH), until + self._room())

    def _sweeps(self) -> int:
        return sum(chain.engine.sweeps for chain in self._chains)

    def _room(self) -> int:
        """How many more iterations the cap allows."""
        return (self._cap - self._sweeps() // len(self._chains)) // self._rungs

    def _search(self, least_epochs: int) -> None:
        """Let each chain search on, by itself, until it has all that matters of what others found."""
        while True:
            leaders = [chain.search.finds.best for chain in self._chains]
            behind = [
                chain
                for chain in self._chains
                if chain.search.can_continue
                and (chain.search.epochs < least_epochs or any(map(chain.search.finds.trails, leaders)))
            ]
            if not behind:
                return
            self._crew.announce("Searching")
            self._crew.map(lambda chain: chain.search.evolve(), behind)

    def _ladder_size(self) -> int:
        rungs = rungs_needed(float(np.median([chain.search.finds.best.spread for chain in self._chains])))
        affordable = self._room() * self._rungs >= rungs * LEAST_LADDER_ITERATIONS
        return rungs if affordable and self._plan.sampler.tempers else 1

    def _warm_up(self, chains: list[Chain], rungs: int) -> None:
        self._rungs = rungs
        self._crew.announce("Warming up", len(chains) * rungs * self._warmup)
        self._crew.map(lambda chain: chain.warm_up(rungs, self._warmup), chains)

    def _restart(self, rounds: int) -> bool:
        """Go back to warm-up if a chain is stuck in a worse mode, or plain chains are not mixing."""
        self._crew.map(
            lambda chain: chain.search.finds.add(chain.ladder.replicas.take([0]), 1.0), self._chains
        )
        before = [chain.search.finds.best for chain in self._chains]
        self._search(0)
        moved = [
            chain
            for chain, old in zip(self._chains, before, strict=True)
            if chain.search.finds.best.lead_over(old) > 0
        ]
        rungs = self._ladder_size() if self._rungs == 1 and rounds >= PLAIN_ROUNDS else self._rungs
        restarting = self._chains if rungs != self._rungs else moved
        if restarting:
            self._warm_up(restarting, rungs)
            for chain in self._chains:
                chain.forget()
        return bool(restarting)

    def _extend(self, until: int, first: int) -> Draws:
        if self._chains[0].iterations == 0:
            self._stride = 1
        while self._plan.draws is None and (until - first) // self._stride > MOST_DRAWS:
            self._stride *= 2
        self._crew.announce(
            "Sampling", len(self._chains) * self._rungs * (until - self._chains[0].iterations)
        )
        kept = self._crew.map(lambda chain: chain.extend(until, first, self._stride), self._chains)
        state: State = jax.tree.map(lambda *parts: np.stack(parts), *kept)
        flat = call_in_batches(
            _values, self._target, state.coordinates.reshape(-1, self._target.dimension), DRAWS_A_CALL
        )
        values = {
            name: flat[name].reshape(*state.labels.shape[:2], *site.shape)
            for name, site in self._target.sites.items()
        }
        return Draws(
            self._target.model,
            self._target.directed,
            values,
            np.asarray(state.labels),
            np.asarray(state.log_likelihood),
        )


def _values(target: Target, coordinates: Array) -> Values:
    return jax.vmap(target.values)(coordinates)
