"""One model fitted to one fold, and scored on what the fold holds out."""

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayesnet.data import Network
from bayesnet.data.splits import Split, pair_fold, row_fold
from bayesnet.errors import InputError
from bayesnet.evaluation import metrics
from bayesnet.evaluation.candidates import fit_candidate, log_predictive, outcome, tie_probability, unthinned
from bayesnet.evaluation.choice import WithChosenCommunities
from bayesnet.evaluation.standings import WEIGHT_SCORES
from bayesnet.method import Lengths
from bayesnet.process import one_thread

type Scores = dict[str, Any]


class Trial(NamedTuple):
    model: Any
    repeat: int
    fold: int


@dataclass(frozen=True)
class Design:
    """What all trials of a comparison share. It and a trial decide the scores, wherever they are computed."""

    data: Any
    folds: int
    seed: int
    hide_reverse: bool
    labels: np.ndarray | None  # each node's known group, NaN if it has none
    lengths: Lengths

    def __call__(self, trial: Trial) -> Scores:
        """The trial's scores or, if it fails, why."""
        start = time.perf_counter()
        try:
            with one_thread():  # so that rounding is the same on every worker
                scores = self._pairs(trial) if isinstance(self.data, Network) else self._ratings(trial)
        except Exception as error:
            return failure(error)
        return scores | {"seconds": time.perf_counter() - start}

    def _pairs(self, trial: Trial) -> Scores:
        model, repeat, fold = trial
        split = pair_fold(
            self.data, fold, self.folds, self.seed, repeat=repeat, hide_reverse=self.hide_reverse
        )
        if not split.test.sources.size:
            raise InputError("The fold holds no observed pair. Use fewer folds.")
        if isinstance(model, WithChosenCommunities):
            model = model.choose(split.train, self.seed)
        fit = fit_candidate(split.train, model, self.lengths, self.seed)
        scores = _pair_scores(fit, split)
        found = getattr(fit, "communities", None)
        if self.labels is not None and found is not None and _seeks_communities(model, found):
            scores["nmi"] = metrics.nmi(self.labels, found)
            scores["clustering_error"] = metrics.clustering_error(self.labels, found)
        scores |= {"approximate": True} if getattr(fit, "approximate", False) else {}
        return scores | ({"converged": bool(fit.converged)} if hasattr(fit, "converged") else {})

    def _ratings(self, trial: Trial) -> Scores:
        from bayesnet.evaluation.ratings import rating_scores

        held = row_fold(len(self.data), trial.fold, self.folds, self.seed, repeat=trial.repeat)
        fit = fit_candidate(self.data.take(np.flatnonzero(~held)), trial.model, self.lengths, self.seed)
        return {name: float(score) for name, score in rating_scores(fit, self.data.table[held]).items()}


def failure(error: BaseException) -> Scores:
    return {"error": str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"}


def _pair_scores(fit: Any, split: Split) -> Scores:
    test, kind = split.test, outcome(fit)
    scores: Scores = {}
    if kind != "real":
        probabilities = unthinned(tie_probability(fit, test.sources, test.targets), split.thinning)
        scores |= metrics.link_scores(test.tied, probabilities, test.weights)
    if kind != "binary":
        scores[WEIGHT_SCORES[kind]] = float(np.average(log_predictive(fit, test), weights=test.weights))
    return scores


def _seeks_communities(model: Any, found: Any) -> bool:
    """One group is a finding only from a model that could have found more."""
    return found.nunique() > 1 or getattr(model, "communities", 1) != 1
