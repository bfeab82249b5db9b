"""`Stack`: several models' predictions, combined by how well each predicts training pairs left out."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from bayesnet.data import Network
from bayesnet.data.splits import HeldOut, Split, pair_fold
from bayesnet.diagnostics.loo import pointwise_loo, thinned
from bayesnet.diagnostics.psis import LEAST_DRAWS
from bayesnet.errors import InputError
from bayesnet.evaluation.candidates import fit_candidate, log_predictive, named, outcome, unthinned
from bayesnet.evaluation.metrics import log_probabilities
from bayesnet.evaluation.pooling import log_odds_weights, mixture_weights
from bayesnet.evaluation.stacked import Stacked
from bayesnet.method import Lengths, Method
from bayesnet.models.families import as_family
from bayesnet.models.named import AME, LSM
from bayesnet.posterior import Posterior
from bayesnet.process import one_thread

INNER_FOLDS, ENOUGH_TIES = 5, 3000
POOLS = (None, "log_odds", "mixture")


@dataclass(frozen=True, repr=False)
class Stack(Lengths, Method):
    """Several models' predictions, combined by stacking.

    The weights come from the training pairs alone: a posterior predicts each by leave-one-out, and any other
    method is fitted again without it. With no `models`, they are `Auto` for blocks, `LSM` for distances and
    `AME` for roles. Ties are pooled by their log odds unless `pool="mixture"`, which weights always are.
    """

    models: Sequence[Any] | None = None
    _: KW_ONLY
    pool: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pool not in POOLS:
            raise InputError(f'pool must be "log_odds" or "mixture", not {self.pool!r}.')
        if self.draws is not None and self.chains * self.draws < LEAST_DRAWS:
            raise InputError(f"Stacking needs at least {LEAST_DRAWS} draws over all chains. Draw more.")
        if self.models is not None:
            object.__setattr__(self, "models", tuple(named(self.models).values()))
            kinds = {as_family(getattr(model, "family", "bernoulli")).outcome for model in self.models or ()}
            if len(kinds) > 1:
                raise InputError(
                    "Ties, counts and real weights cannot be pooled. Give all models one kind of family."
                )
            if kinds != {"binary"} and self.pool == "log_odds":
                raise InputError("Weights have no log odds. Leave pool out.")

    def train(self, data: Network, seed: int, progress: bool) -> Stacked:
        models = self.models or usual_members(data)
        for model in models:
            if isinstance(model, Method) and not isinstance(model.accept(data), Network):
                raise InputError(f"{model!r} does not predict links. Leave it out of the stack.")
        fits = [fit_candidate(data, model, self, seed, progress) for model in models]
        splits = _inner_folds(data, seed)
        pairs = HeldOut(*map(np.concatenate, zip(*(split.test for split in splits), strict=True)))
        scores = np.column_stack(
            [
                _left_out(fit, pairs)
                if isinstance(fit, Posterior)
                else np.concatenate([self._refitted(model, split, seed, progress) for split in splits])
                for model, fit in zip(models, fits, strict=True)
            ]
        )
        with one_thread():
            if self.pool == "mixture" or outcome(fits[0]) != "binary":
                weights, offset = mixture_weights(scores, pairs.weights), None
            else:
                weights, offset = log_odds_weights(scores, pairs.tied, pairs.weights)
        return Stacked(self, seed, fits, weights, offset, np.average(scores, axis=0, weights=pairs.weights))

    def _refitted(self, model: Any, split: Split, seed: int, progress: bool) -> np.ndarray:
        fit, test = fit_candidate(split.train, model, self, seed, progress), split.test
        if outcome(fit) != "binary":
            return log_predictive(fit, test)
        return log_probabilities(
            test.tied, unthinned(fit.expected(test.sources, test.targets), split.thinning)
        )


def usual_members(net: Network) -> list[Any]:
    from bayesnet.choosing import Auto

    returned = not net.mirrored and net.modes is None
    return [Auto(), LSM(5, degree_corrected=True, reciprocity=returned), AME(4, reciprocity=returned)]


def _inner_folds(net: Network, seed: int) -> list[Split]:
    """All folds of a small network, and of a large one as many as it takes to weigh a few members."""
    splits: list[Split] = []
    for fold in range(INNER_FOLDS):
        if sum(split.test.tied.sum() for split in splits) < ENOUGH_TIES:
            splits.append(pair_fold(net, fold, INNER_FOLDS, seed, hide_reverse=net.directed and net.mirrored))
    return [split for split in splits if split.test.sources.size]


def _left_out(fit: Posterior, pairs: HeldOut) -> np.ndarray:
    return pointwise_loo(thinned(fit.draws, pairs.sources.size), fit.ties, pairs.sources, pairs.targets)[0]
