"""Scores of predicted ties and of partitions. `weights` says how many pairs each row stands for.

A score that the data leave undefined, such as the AUC of pairs without a tie among them, is NaN.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

SMALLEST_PROBABILITY = 1e-12  # so that one certain miss is very bad, and not infinitely so


def auc(truth: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The chance that a tie outscores a non-tie, with equal scores counting half."""
    ties, others = tally_by_score(truth, scores, weights)
    if not ties.sum() or not others.sum():
        return np.nan
    return float(others @ (ties.cumsum() - ties / 2) / (ties.sum() * others.sum()))


def average_precision(truth: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean, over the ties, of the precision among the pairs that score at least as high."""
    ties, others = tally_by_score(truth, scores, weights)
    if not ties.sum():
        return np.nan
    return float(ties @ (ties.cumsum() / (ties + others).cumsum()) / ties.sum())


def log_probabilities(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The log of the probability given to what happened, pair by pair."""
    probabilities = np.asarray(probabilities, float)
    return np.log(np.maximum(np.where(truth, probabilities, 1 - probabilities), SMALLEST_PROBABILITY))


def log_score(truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean log probability of what happened; higher is better."""
    return float(np.average(log_probabilities(truth, probabilities), weights=weights))


def calibration(
    truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None, bins: int = 10
) -> pd.DataFrame:
    """`predicted` and `observed` rates of ties, and the number of `pairs`, in bins of equal width."""
    weights = np.ones(len(truth)) if weights is None else weights
    at = np.minimum((np.asarray(probabilities) * bins).astype(int), bins - 1)
    pairs, predicted, observed = (
        np.bincount(at, weights * part, bins) for part in (1, probabilities, np.asarray(truth, bool))
    )
    table = pd.DataFrame({"predicted": predicted, "observed": observed, "pairs": pairs})[pairs > 0]
    return table.assign(predicted=table.predicted / table.pairs, observed=table.observed / table.pairs)


def calibration_error(
    truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """The mean gap between predicted and observed rates over the bins of `calibration`; lower is better."""
    table = calibration(truth, probabilities, weights)
    return float(np.average((table.predicted - table.observed).abs(), weights=table.pairs))


def link_scores(
    truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None
) -> dict[str, float]:
    """All four scores of predicted ties, by name."""
    scores = (log_score, auc, average_precision, calibration_error)
    return {score.__name__: score(truth, probabilities, weights) for score in scores}


def nmi(truth: Any, found: Any) -> float:
    """Mutual information over the geometric mean of the entropies. Nodes without a label are left out."""
    from sklearn.metrics import normalized_mutual_info_score

    truth, found = _labelled(truth, found)
    if not truth.size:
        return np.nan
    return float(normalized_mutual_info_score(truth, found, average_method="geometric"))


def clustering_error(truth: Any, found: Any) -> float:
    """The share of pairs of nodes that one partition puts together and the other apart."""
    from sklearn.metrics import rand_score

    truth, found = _labelled(truth, found)
    return 1 - float(rand_score(truth, found)) if truth.size else np.nan


def standard_error(values: Any) -> float:
    """Of the mean of independent values, NaNs left out. Give it differences for a paired comparison."""
    return float(pd.Series(values, dtype=float).sem())


def _labelled(truth: Any, found: Any) -> Iterator[np.ndarray]:
    codes = [pd.factorize(pd.Series(labels))[0] for labels in (truth, found)]
    known = (codes[0] >= 0) & (codes[1] >= 0)
    return (code[known] for code in codes)


def tally_by_score(
    truth: np.ndarray, scores: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The weight of ties and of non-ties at each distinct score, highest first."""
    if np.isnan(scores).any():
        raise ValueError("Some scores are NaN, so the pairs cannot be ranked.")
    truth, weights = np.asarray(truth, bool), np.ones(len(truth)) if weights is None else weights
    at = np.unique(-np.asarray(scores, float), return_inverse=True)[1]
    return np.bincount(at, weights * truth), np.bincount(at, weights * ~truth)
