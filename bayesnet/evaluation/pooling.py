"""Weights that combine several models' out-of-sample predictions for the best log score."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

from bayesnet.evaluation.metrics import SMALLEST_PROBABILITY

WEIGHT_SD, OFFSET_SD = 0.25, 0.5  # of priors that hold a pool of few pairs near the plain mean
MIXTURE_STEPS = 2000


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    return logit(np.clip(probabilities, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY))


def log_odds_weights(
    log_scores: np.ndarray, tied: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, float]:
    """Weights of at least 0 on the members' log odds, and an offset: a logistic regression.

    `log_scores` is (pair, member), the log probability of what happened, and each pair stands for `counts`.
    Unlike a mixture, this pool can be surer than any member where members that know different things agree.
    """
    members, signs = log_scores.shape[1], np.where(tied, 1.0, -1.0)
    design = np.c_[log_odds(np.exp(log_scores)), signs]  # each row in favour of what happened
    centre = np.r_[np.full(members, 1 / members), 0]
    precision = np.r_[np.full(members, WEIGHT_SD), OFFSET_SD] ** -2

    def cost(solution: np.ndarray) -> tuple[float, np.ndarray]:
        margins, pull = design @ solution, precision * (solution - centre)
        value = counts @ np.logaddexp(0, -margins) + pull @ (solution - centre) / 2
        return value, pull - design.T @ (counts * expit(-margins))

    bounds = [(0, None)] * members + [(None, None)]
    solution = minimize(cost, centre, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12).x
    return solution[:-1], float(solution[-1])


def mixture_weights(log_scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The weights, summing to 1, of the best mixture of the members' distributions (Yao et al., 2018), by EM."""
    densities, shares = softmax(log_scores, axis=1), counts / counts.sum()
    weights = np.full(log_scores.shape[1], 1 / log_scores.shape[1])
    for _ in range(MIXTURE_STEPS):
        gains = (shares / (densities @ weights)) @ densities
        weights *= gains
        if gains.max() < 1 + 1e-7:  # this bounds what the log score could still gain
            break
    return weights
