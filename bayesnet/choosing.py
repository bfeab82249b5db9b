"""`Auto`: the model for users who name none."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bayesnet.crew import Crew
from bayesnet.data import Network
from bayesnet.inference.finds import SAME_MODE, distance
from bayesnet.inference.glance import Glance, glance
from bayesnet.inference.likelihood import Data
from bayesnet.inference.patterns import count_communities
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

ROOMS = (6, 12, 24)  # a sweep compiled for one of these serves every smaller count
FEWER = 2  # Louvain can split a community along its geometry, so NE-SBM also tries so many less
DIMENSIONS = {NESBM: 2, LPCM: 5}
LARGE, LARGE_DIMENSIONS = 2000, 8  # past so many nodes, LPCM predicts better with more room


class Trial(NamedTuple):
    model: NamedModel
    communities: int  # how many of the model's are in use
    repeat: int = 0


type Look = Callable[[list[Trial]], list[Glance]]


@dataclass(frozen=True, repr=False)
class Auto(Settings):
    """The model that suits the network, with `communities` chosen too if not given.

    It becomes NESBM if a space for each community describes the ties clearly better than one for all, and a
    second search finds no rival partition; else LPCM. Either is degree-corrected, learns its scales, and has
    reciprocity where that has a meaning.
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
            kind, count = LPCM, self.communities or count_communities(ties, ROOMS[-1])
            if plan.sampler != "approximate":
                look = partial(_glances, net, ties, Data.of(ties), plan, crew)
                kind, count = self._kind_and_count(ties.size, count, look)
        # Ties that run only from one mode to the other cannot be returned.
        reciprocity = not net.mirrored and net.modes is None and as_family(self.family).outcome == "binary"
        model = self._model(kind, count, reciprocity)
        if isinstance(model, LPCM) and net.n_nodes > LARGE:
            return replace(model, dimensions=LARGE_DIMENSIONS, equal_spreads=False)
        return model

    def _kind_and_count(self, size: int, count: int, look: Look) -> tuple[Any, int]:
        room = self.communities or min(next(room for room in ROOMS if room >= count), size)
        blocks = self._model(NESBM, room)
        space, first = look([Trial(self._model(LPCM, count), count), Trial(blocks, count)])
        # The score does not charge NE-SBM for its labels, and LPCM's chains agree far sooner.
        lead = size * max(1, np.log(count))
        if first.score - space.score <= lead / 2:  # fewer communities would not make up the rest
            return LPCM, count
        fewer = [] if self.communities else list(range(max(1, count - FEWER), count))
        glances = dict(
            zip([*fewer, count], [*look([Trial(blocks, one) for one in fewer]), first], strict=True)
        )
        if max(one.score for one in glances.values()) - space.score <= lead:
            return LPCM, count
        # A spare community can gain about sqrt(N) nats by chance.
        best = max(glances, key=lambda one: glances[one].score - np.sqrt(size) * one)
        # Where two searches end in rival partitions, four chains would not agree either.
        found, (again,) = glances[best], look([Trial(blocks, best, repeat=1)])
        if again.score > found.score - lead and distance(again.profile, found.profile) > SAME_MODE / 2:
            return LPCM, count
        return NESBM, self.communities or found.occupied

    def _model(self, kind: Any, communities: int, reciprocity: bool = False) -> NamedModel:
        options = {"reciprocity": reciprocity, "family": self.family, "covariates": self.covariates}
        if kind is LPCM:  # or one wide cluster gathers whichever groups are left over
            options["equal_spreads"] = True
        return kind(communities, DIMENSIONS[kind], degree_corrected=True, learn_scales=True, **options)


def _glances(
    net: Network, ties: Ties, data: Data, plan: Plan, crew: Crew, trials: list[Trial]
) -> list[Glance]:
    def one(trial: Trial) -> Glance:
        model, count, repeat = trial
        target = Target(model.bind(net)[0], net.n_nodes, net.directed)
        random = np.random.default_rng([plan.seed, count, repeat])
        engine = Engine(SAMPLERS[plan.sampler], target, data, count, random, crew.report)
        allowance = search_allowance(target, plan) // (1 if plan.hurried else 6)
        return glance(engine, Partitions(ties, count), allowance)

    return crew.map(one, trials)
