"""The probability of each rating level: a multinomial regression, fitted on held-out ratings.

It sees the score that the parts add up to, and how the user and the item each spread their ratings over the
levels. Its prior is a bell around the score, which is what remains where little is held out.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from bayesnet.embeddings.rating.observed import PRIOR_RATINGS, Observed

PENALTY = 20.0
MEAN_WEIGHT = 5.0  # of the squared error of the mean, which the log score alone lets drift
MOST_HELD = 30_000
LEAST_CHANCE = 1e-6


class Distribution(NamedTuple):
    """logit[k] = users[k, u] + items[k, m] + slopes[k] @ (s, s^2), where s is the standard score."""

    centre: float
    spread: float
    users: np.ndarray
    items: np.ndarray
    slopes: np.ndarray

    def chances(self, scores: np.ndarray, users: np.ndarray, items: np.ndarray | slice) -> np.ndarray:
        """(levels, pairs) for scores inside the scale. One user can stand for all the pairs."""
        standard = (scores - self.centre) / self.spread
        linear, square = self.slopes.T[:, :, None]
        return _softmax(self.users[:, users] + self.items[:, items] + standard * (linear + square * standard))

    def single_precision(self) -> Distribution:
        return Distribution(self.centre, self.spread, *(table.astype(np.float32) for table in self[2:]))


def fit_distribution(
    seen: Observed, held: np.ndarray, scores: np.ndarray, levels: np.ndarray
) -> Distribution:
    """`scores` are the predictions of the ratings `held`, made without them."""
    centre, spread = float(seen.value.mean()), seen.spread
    steps = (levels - centre) / spread
    scores = (np.clip(scores, levels[0], levels[-1])[:MOST_HELD] - centre) / spread
    rest, test = seen.where(~held), seen.where(np.flatnonzero(held)[:MOST_HELD])
    (user_traits, user_habits), (item_traits, item_habits) = _profile(rest, steps), _profile(rest.T, steps)
    traits = np.vstack(
        [scores, scores**2, np.ones_like(scores), user_traits[:, test.row], item_traits[:, test.column]]
    )
    habits = np.concatenate([user_habits[:, :, test.row], item_habits[:, :, test.column]])
    test = test._replace(value=(test.value - centre) / spread)
    noise = (np.square(steps[test.level] - scores).sum() + 1) / (scores.size + 1)
    prior = np.zeros((levels.size, len(traits)))
    prior[:, 0], prior[:, 2] = steps / noise, -(steps**2) / (2 * noise)
    by_level, shared = _regress(test, steps, traits, habits, prior)

    def logits(side: Observed, half: int) -> np.ndarray:
        own_traits, own_habits = _profile(side, steps)
        weights, common = np.hsplit(by_level[:, 3:], 2)[half], np.split(shared, 2)[half]
        return weights @ own_traits + np.tensordot(common, own_habits, 1)

    users, items = logits(seen, 0) + by_level[:, 2:3], logits(seen.T, 1)
    return Distribution(centre, spread, users, items, by_level[:, :2])


def _profile(seen: Observed, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each row: (traits, rows) that weigh on each level apart, and (habits, levels, rows) on all alike."""
    cells = seen.level.astype(int) * seen.shape[0] + seen.row
    counts = np.bincount(cells, minlength=steps.size * seen.shape[0]).reshape(steps.size, -1)
    usual = (counts.sum(axis=1, keepdims=True) + 1) / (counts.sum() + steps.size)
    shares = (counts + PRIOR_RATINGS * usual) / (counts.sum(axis=0) + PRIOR_RATINGS)
    mean = steps @ shares
    variance = steps**2 @ shares - mean**2
    # Few ratings tell of a node, as one that few chose. None at all may only mean that it is new.
    doubt = np.where(seen.counts > 0, seen.doubt, seen.doubt[seen.row].mean())
    return np.stack([doubt, mean, variance - 1]), np.stack([np.log(shares / usual), shares - usual])


def _regress(
    test: Observed, steps: np.ndarray, traits: np.ndarray, habits: np.ndarray, prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    truth = np.arange(len(prior))[:, None] == test.level
    start, flat_habits = np.r_[prior.ravel(), np.zeros(len(habits))], habits.reshape(len(habits), -1)

    def split(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return weights[: prior.size].reshape(prior.shape), weights[prior.size :]

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        by_level, shared = split(weights)
        logits = by_level @ traits + (shared @ flat_habits).reshape(truth.shape)
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        total, moved = odds.sum(axis=0), weights - start
        chances = odds / total
        mean = steps @ chances
        error = mean - test.value
        excess = chances - truth + 2 * MEAN_WEIGHT * error * chances * (steps[:, None] - mean)
        misfit = np.log(total).sum() - (logits * truth).sum() + MEAN_WEIGHT * error @ error
        slope = np.r_[(excess @ traits.T).ravel(), flat_habits @ excess.ravel()] + PENALTY * moved
        return (misfit + PENALTY * moved @ moved / 2) / error.size, slope / error.size

    return split(minimize(cost, start, jac=True, method="L-BFGS-B", options={"maxiter": 100, "ftol": 1e-7}).x)


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.maximum(np.exp(logits - logits.max(axis=0)), LEAST_CHANCE)
    return odds / odds.sum(axis=0)
