"""`Auto`: the model for users who name none."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from bayesnet.crew import Crew
from bayesnet.data import Network
from bayesnet.inference.glance import glance, visible_patterns
from bayesnet.inference.likelihood import Data
from bayesnet.inference.plan import Plan, search_allowance
from bayesnet.inference.replicas import Engine
from bayesnet.inference.starts import Partitions
from bayesnet.method import Settings
from bayesnet.models.covariates import Covariate
from bayesnet.models.families import Bernoulli, Family, as_family
from bayesnet.models.named import LPCM, NESBM, NamedModel
from bayesnet.sampling import prepare

COUNTS = ((1, 2, 3, 4), (5, 6), (7, 8), (9, 10), (11, 12), (14, 16), (20, 24))  # tried a group at a time
ROOMS = (6, 12, 24)  # a sweep compiled for one of these serves every smaller count
NODES_A_COMMUNITY = 3  # at the least, on average
# The score flatters NE-SBM, whose labels it charges too little for, and LPCM's chains agree far sooner.
LEAD_A_NODE = 1.0
DIMENSIONS = {NESBM: 2, LPCM: 5}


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
            count, scores = (self.communities, []) if self.communities else self._best_count(net, plan, crew)
            trials = [(self._model(kind, count), count) for kind in (NESBM, LPCM)]
            scores += _scores(net, trials[len(scores) :], plan, crew)
        kind = NESBM if scores[0] - scores[1] > LEAD_A_NODE * net.n_nodes else LPCM
        # Ties that run only from one mode to the other cannot be returned.
        reciprocity = not net.mirrored and net.modes is None and as_family(self.family).outcome == "binary"
        return self._model(kind, count, reciprocity)

    def _best_count(self, net: Network, plan: Plan, crew: Crew) -> tuple[int, list[float]]:
        """The number of communities that NE-SBM supports, with its score if that was needed."""
        _, ties = prepare(net, self._model(NESBM, 1), plan)
        most = min(max(2, net.n_nodes // NODES_A_COMMUNITY), 1 + visible_patterns(ties, ROOMS[-1]))
        if most == 1:
            return 1, []
        charge, scores = np.sqrt(net.n_nodes), dict[int, float]()
        for counts in COUNTS:
            wanted = sorted({min(count, most) for count in counts} - scores.keys())
            room = min(next(room for room in ROOMS if room >= counts[-1]), net.n_nodes)
            trials = [(self._model(NESBM, room), count) for count in wanted]
            scores |= zip(wanted, _scores(net, trials, plan, crew), strict=True)
            # A spare community can gain about sqrt(N) nats by chance.
            best = max(scores, key=lambda count: scores[count] - charge * count)
            if counts[0] > 1 and best < counts[0]:
                break
        return best, [scores[best]]

    def _model(self, kind: Any, communities: int, reciprocity: bool = False) -> NamedModel:
        options = {"reciprocity": reciprocity, "family": self.family, "covariates": self.covariates}
        return kind(communities, DIMENSIONS[kind], degree_corrected=True, learn_scales=True, **options)


def _scores(net: Network, trials: list[tuple[NamedModel, int]], plan: Plan, crew: Crew) -> list[float]:
    """The score of each model, with only so many of its communities in use."""

    def score(trial: tuple[NamedModel, int]) -> float:
        model, count = trial
        target, ties = prepare(net, model, plan)
        random = np.random.default_rng([plan.seed, count])
        engine = Engine(plan.sampler, target, Data.of(ties), count, random, crew.report)
        allowance = search_allowance(target, plan) // (1 if plan.hurried else 6)
        return glance(engine, Partitions(ties, count), allowance)

    return crew.map(score, trials)
