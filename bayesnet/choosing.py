"""`Auto`: the model for users who name none."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from bayesnet.crew import Crew
from bayesnet.data import Network
from bayesnet.inference.glance import Glance, glance
from bayesnet.inference.likelihood import Data
from bayesnet.inference.patterns import sparse_count, visible_patterns
from bayesnet.inference.plan import Plan, search_allowance
from bayesnet.inference.replicas import Engine
from bayesnet.inference.samplers import SAMPLERS
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import Target
from bayesnet.method import Settings
from bayesnet.models.covariates import Covariate
from bayesnet.models.families import Bernoulli, Family, as_family
from bayesnet.models.named import LPCM, NESBM, NamedModel
from bayesnet.models.ties import Ties
from bayesnet.sampling import prepare

COUNTS = ((1, 2, 3, 4), (5, 6), (7, 8), (9, 10), (11, 12), (14, 16), (20, 24))  # tried a group at a time
ROOMS = (6, 12, 24)  # a sweep compiled for one of these serves every smaller count
NODES_A_COMMUNITY = 3  # at the least, on average
# The score flatters NE-SBM, whose labels it charges too little for, and LPCM's chains agree far sooner.
LEAD_A_NODE = 1.0
DIMENSIONS = {NESBM: 2, LPCM: 5}
LARGE, LARGE_DIMENSIONS = 2000, 8  # past so many nodes, LPCM predicts better with more room

Trial = tuple[NamedModel, int]  # a model, and how many of its communities are in use
Look = Callable[[list[Trial]], list[Glance]]


@dataclass(frozen=True, repr=False)
class Auto(Settings):
    """The model that suits the network, with `communities` chosen too if not given.

    It becomes NESBM if a space for each community describes the ties clearly better than one for all, else LPCM.
    Either is degree-corrected, learns its scales, and has reciprocity where that has a meaning.
    """

    communities: int | None = None
    _: KW_ONLY
    family: Family | str = Bernoulli()  # noqa: RUF009 (it is frozen)
    covariates: Sequence[Covariate | str] = ()

    def __post_init__(self) -> None:
        checked = self._model(NESBM, 1 if self.communities is None else self.communities)
        object.__setattr__(self, "family", checked.family)
        object.__setattr__(self, "covariates", checked.covariates)

    def choose(self, net: Network, plan: Plan, progress: bool) -> NamedModel:
        """The concrete model for this network. Reciprocity would slow the choice, and is added after it."""
        with Crew(progress) as crew:
            crew.announce("Choosing a model")
            _, ties = prepare(net, self._model(NESBM, self.communities or 1), plan)
            if plan.sampler == "approximate":
                kind, count = LPCM, self.communities or sparse_count(ties, ROOMS[-1])
            else:
                kind, count = self._kind_and_count(
                    ties, partial(_glances, net, ties, Data.of(ties), plan, crew)
                )
        # Ties that run only from one mode to the other cannot be returned.
        reciprocity = not net.mirrored and net.modes is None and as_family(self.family).outcome == "binary"
        model = self._model(kind, count, reciprocity)
        return replace(model, dimensions=LARGE_DIMENSIONS) if kind is LPCM and net.n_nodes > LARGE else model  # type: ignore[call-arg]

    def _kind_and_count(self, ties: Ties, look: Look) -> tuple[Any, int]:
        count = most = self.communities or _most(ties)
        # Where Louvain's count reaches the spectral bound, the communities are all that there is to see.
        if self.communities or most == 1 or sparse_count(ties, most + 1) == most:
            blocks, space = look([(self._model(kind, count), count) for kind in (NESBM, LPCM)])
        else:
            count, blocks = self._best_count(ties.size, most, look)
            [space] = look([(self._model(LPCM, count), count)])
        to_beat = blocks.score - LEAD_A_NODE * ties.size
        if space.score >= to_beat:
            return LPCM, count
        # NE-SBM can fold two plain blocks into one community's space, and so beat an LPCM with too few.
        if count < most and look([(self._model(LPCM, most), most)])[0].score >= blocks.score:
            return LPCM, most
        return NESBM, self.communities or blocks.occupied

    def _best_count(self, size: int, most: int, look: Look) -> tuple[int, Glance]:
        """The number of communities that NE-SBM supports."""
        seen: dict[int, Glance] = {}
        for counts in COUNTS:
            wanted = sorted({min(count, most) for count in counts} - seen.keys())
            model = self._model(NESBM, min(next(room for room in ROOMS if room >= counts[-1]), size))
            seen |= zip(wanted, look([(model, count) for count in wanted]), strict=True)
            # A spare community can gain about sqrt(N) nats by chance.
            best = max(seen, key=lambda count: seen[count].score - np.sqrt(size) * count)
            if counts[0] > 1 and best < counts[0]:
                break
        return best, seen[best]

    def _model(self, kind: Any, communities: int, reciprocity: bool = False) -> NamedModel:
        options = {"reciprocity": reciprocity, "family": self.family, "covariates": self.covariates}
        return kind(communities, DIMENSIONS[kind], degree_corrected=True, learn_scales=True, **options)


def _most(ties: Ties) -> int:
    return min(max(2, ties.size // NODES_A_COMMUNITY), 1 + visible_patterns(ties, ROOMS[-1]))


def _glances(
    net: Network, ties: Ties, data: Data, plan: Plan, crew: Crew, trials: list[Trial]
) -> list[Glance]:
    def one(trial: Trial) -> Glance:
        model, count = trial
        target = Target(model.bind(net)[0], net.n_nodes, net.directed)
        random = np.random.default_rng([plan.seed, count])
        engine = Engine(SAMPLERS[plan.sampler], target, data, count, random, crew.report)
        allowance = search_allowance(target, plan) // (1 if plan.hurried else 6)
        return glance(engine, Partitions(ties, count), allowance)

    return crew.map(one, trials)
