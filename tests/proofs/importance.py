"""The posterior of a five-node network by plain importance sampling from the prior."""

from functools import cache

import numpy as np
from scipy.special import expit

from tests.proofs.cases import mean_and_error, ties_of
from tests.proofs.program import draw_joint, read

EFFECTIVE_DRAWS, CHUNK = 1500, 2**15
BATCHES = 50


def pair_answers(target, state):
    """For each state: every pair's probability of a tie and, given communities, whether it shares one."""
    return _answers(target, state.labels, read(target, state, 0).predictor)


def _answers(target, labels, predictor):
    answers = [expit(predictor[:, ~np.eye(target.size, dtype=bool)], dtype=float)]
    if target.model.communities > 1:
        first, second = np.triu_indices(target.size, 1)
        answers.append(labels[:, first] == labels[:, second])
    return np.hstack(answers)


@cache
def importance_answers(target):
    """The posterior means of `pair_answers`, and their standard errors."""
    random, sums, effective = np.random.default_rng(1), 0, 0
    while effective < EFFECTIVE_DRAWS:
        state, _ = draw_joint(target, CHUNK, random)
        reading = read(target, state, ties_of(target).tie)
        weights = np.exp(reading.log_likelihood, dtype=float)
        answers = _answers(target, state.labels, reading.predictor)
        moments = np.ones_like(answers), answers, answers**2
        sums += np.array([np.einsum("wn,na->wa", [weights, weights**2], moment) for moment in moments])
        (total, squares), (first, first_by_squares), (_, second_by_squares) = sums
        effective = total[0] ** 2 / squares[0]
    mean = first / total
    return mean, np.sqrt(second_by_squares - 2 * mean * first_by_squares + mean**2 * squares) / total


def batch_means(draws):
    """The mean of one long chain, with a standard error from batches far longer than its memory."""
    return mean_and_error(draws.reshape(BATCHES, -1, draws.shape[-1]).mean(1))


def differences(first, second):
    """Between two independent (mean, standard error) estimates, in standard errors."""
    return dict(enumerate((first[0] - second[0]) / np.hypot(first[1], second[1])))
