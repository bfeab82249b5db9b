"""Pairs that training never meets. They stop it, and then turn its scores into probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from bayesnet.embeddings.calibration import Calibration

TRUSTED_TIES = 100  # with this many validation ties, their calibration counts as much as training's own


class Validation(NamedTuple):
    sources: np.ndarray
    targets: np.ndarray
    features: np.ndarray
    tied: np.ndarray
    weights: np.ndarray  # which give the pairs the density of the network
    log_odds: float  # of a tie, in the whole network

    @property
    def usable(self) -> bool:
        return 0 < self.tied.sum() < self.tied.size

    def line(self, scores: np.ndarray, informed: bool) -> tuple[float, float]:
        """The intercept and slope from scores to log odds.

        `informed` negatives train true log odds already, which a handful of validation ties would only spoil.
        """
        if not self.usable:
            return self.log_odds, 1.0
        fitted = Calibration.fit(scores[:, None], self.tied, self.weights, prior_scale=2.0)
        trust = 1 - informed * TRUSTED_TIES / (TRUSTED_TIES + self.tied.sum())
        line = trust * np.r_[fitted.intercept, fitted.slopes] + (1 - trust) * np.r_[self.log_odds, 1]
        return float(line[0]), float(line[1])

    def loss(self, scores: np.ndarray, informed: bool) -> float:
        intercept, slope = self.line(scores, informed)
        wrong = np.where(self.tied, -1, 1) * (intercept + slope * scores)
        return float(np.average(np.logaddexp(0, wrong), weights=self.weights))

    def final_line(self, before: np.ndarray, after: np.ndarray, informed: bool) -> tuple[float, float]:
        """From the scores `before` and `after` the validation ties rejoin the network.

        That raises every degree, and must not raise the number of ties expected among the non-ties.
        """
        intercept, slope = self.line(before, informed)
        if not self.usable:
            return intercept, slope
        weights = self.weights[~self.tied]
        before, after = (intercept + slope * scores[~self.tied] for scores in (before, after))
        wanted, reach = weights @ expit(before), np.abs(after - before).max() + 1
        return intercept + brentq(lambda by: weights @ expit(after + by) - wanted, -reach, reach), slope
