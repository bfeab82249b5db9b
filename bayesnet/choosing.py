"""`Auto`: the model for users who name none."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from bayesnet.crew import Crew
from bayesnet.data import Network
from bayesnet.inference.glance import glance
from bayesnet.inference.likelihood import Data
from bayesnet.inference.plan import Plan, search_allowance
from bayesnet.inference.replicas import Engine
from bayesnet.inference.starts import Partitions
from bayesnet.method import Settings
from bayesnet.models.covariates import Covariate
from bayesnet.models.families import Bernoulli, Family, as_family
from bayesnet.models.named import LPCM, NESBM, NamedModel
from bayesnet.sampling import prepare

# Counts of communities are tried a few at a time, on a sweep compiled for the number before them.
COUNTS = ((6, (1, 2, 3, 4)), (6, (5, 6)), (12, (7, 8)), (12, (9, 10)), (12, (11, 12)), (24, (16, 24)))
NODES_A_COMMUNITY = 3  # at the least, on average
# A spare community gains up to about sqrt(N) nats by chance, which is also how the score's noise grows.
CHARGE = 1.3
DIMENSIONS = {NESBM: 2, LPCM: 6}


@dataclass(frozen=True, repr=False)
class Auto(Settings):
    """The model that suits the network, with `communities` chosen too if not given.

    It becomes NESBM or, if one space for all nodes describes the ties better than one a community, LPCM.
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
            if self.communities is None:
                count, score = self._best_count(net, plan, crew)
                kinds, scores = [LPCM], [score]
            else:
                count, kinds, scores = self.communities, [NESBM, LPCM], []
            scores += _scores(net, [(self._model(kind, count), count) for kind in kinds], plan, crew)
        # Ties that run only from one mode to the other cannot be returned.
        reciprocity = net.directed and net.modes is None and as_family(self.family).outcome == "binary"
        return self._model(NESBM if scores[0] >= scores[1] else LPCM, count, reciprocity)

    def _best_count(self, net: Network, plan: Plan, crew: Crew) -> tuple[int, float]:
        """The number of communities that NE-SBM supports, and its score."""
        charge = CHARGE * np.sqrt(net.n_nodes)
        most = min(max(2, net.n_nodes // NODES_A_COMMUNITY), net.n_nodes)
        scores: dict[int, float] = {}
        for room, counts in COUNTS:
            model, wanted = self._model(NESBM, min(room, most)), [count for count in counts if count <= most]
            scores |= zip(wanted, _scores(net, [(model, count) for count in wanted], plan, crew), strict=True)
            best = max(scores, key=lambda count: scores[count] - charge * count)
            if not wanted or (wanted[0] > 1 and best < wanted[-1] - 1):
                break
        return best, scores[best]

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
