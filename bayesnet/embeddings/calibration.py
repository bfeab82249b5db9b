"""From a method's scores to the probability of a tie, at the network's own density.

Fit it to pairs that the method has not seen: on its own training ties every method is over-confident.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, log_expit

NEWTON_STEPS = 100


@dataclass(frozen=True, eq=False)
class Calibration:
    """A logistic regression with a normal prior, so that it is finite however few the pairs."""

    intercept: float
    slopes: np.ndarray

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        tied: np.ndarray,
        weights: np.ndarray | None = None,
        prior_scale: float | tuple[float, ...] = 1.0,
    ) -> Self:
        """`features` is (pairs, k). Where non-ties are a sample, `weights` says how many each stands for.

        `prior_scale` is that of the slope of a standardised feature. Of several, the data's evidence picks one.
        """
        features, tied = np.asarray(features, float), np.asarray(tied, bool)
        weights = np.ones(tied.size) if weights is None else weights
        centre, scale = np.zeros(features.shape[1]), np.ones(features.shape[1])
        if tied.size:
            centre, spread = features.mean(axis=0), features.std(axis=0)
            scale = np.where(spread > 1e-9 * (1 + np.abs(centre)), spread, np.inf)
        # Half a tie and half a non-tie keep the intercept finite where one kind is missing.
        design = np.ones((tied.size + 2, features.shape[1] + 1), order="F")
        design[:-2, 1:], design[-2:, 1:] = (features - centre) / scale, 0
        tied, weights = np.r_[tied, True, False], np.r_[weights, 0.5, 0.5]
        priors = [np.r_[0, np.full(features.shape[1], each**-2.0)] for each in np.atleast_1d(prior_scale)]
        fits = [(logistic_regression(design, tied, weights, precision), precision) for precision in priors]
        solution = max(fits, key=lambda fit: _log_evidence(design, tied, weights, *fit))[0]
        slopes = solution[1:] / scale
        return cls(float(solution[0] - centre @ slopes), slopes)

    def logits(self, features: np.ndarray) -> np.ndarray:
        """Log odds; the features lie along the last axis."""
        return self.intercept + np.einsum("...k,k->...", features, self.slopes)

    def probability(self, features: np.ndarray) -> np.ndarray:
        return expit(np.clip(self.logits(features), -30, 30))


def balancing_weights(tied: np.ndarray, n_ties: int, n_non_ties: int) -> np.ndarray:
    """Weights that give a sample of ties and uniform non-ties the density of the whole network."""
    each = n_non_ties / max(n_ties, 1) * tied.sum() / max((~tied).sum(), 1)
    return np.where(tied, 1.0, each)


def logistic_regression(
    design: np.ndarray, tied: np.ndarray, weights: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    """The posterior mode for log odds `design @ solution`, under normal priors centred on zero.

    The first column of `design` is the intercept's. Each Newton step is halved until it helps.
    """
    sign = np.where(tied, -1.0, 1.0)

    def cost(solution: np.ndarray) -> float:
        wrong = sign * (design @ solution)
        return (
            weights @ (np.maximum(wrong, 0) + np.log1p(np.exp(-np.abs(wrong)))) + precision @ solution**2 / 2
        )

    solution = np.zeros(design.shape[1])
    solution[0] = np.log((weights[tied].sum() + 0.5) / (weights[~tied].sum() + 0.5))
    best = cost(solution)
    for _ in range(NEWTON_STEPS):
        chance = expit(design @ solution)
        gradient = (weights * (chance - tied)) @ design + precision * solution
        step = np.linalg.solve(_curvature(design, weights, chance, precision), gradient)
        if gradient @ step < 1e-6:
            break
        while (trial := cost(solution - step)) > best:
            step /= 2
        solution, best = solution - step, trial
    return solution


def _curvature(
    design: np.ndarray, weights: np.ndarray, chance: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    return (design.T * (weights * chance * (1 - chance))) @ design + np.diag(precision + 1e-9)


def _log_evidence(
    design: np.ndarray, tied: np.ndarray, weights: np.ndarray, solution: np.ndarray, precision: np.ndarray
) -> float:
    """Laplace's approximation, up to a constant."""
    logits = design @ solution
    volume = (
        np.log(precision[1:]).sum()
        - np.linalg.slogdet(_curvature(design, weights, expit(logits), precision))[1]
    )
    return weights @ log_expit(np.where(tied, logits, -logits)) + (volume - precision @ solution**2) / 2
