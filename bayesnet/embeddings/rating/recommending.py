"""The best unrated items, found for a few users at a time."""

from collections.abc import Iterator

import numpy as np

from bayesnet.data.ratings import Ratings
from bayesnet.embeddings.rating.predictor import Predictor
from bayesnet.links import PAIRS_A_CHUNK


def best_for_each(
    predictor: Predictor, ratings: Ratings, users: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Places in `users`, and items: up to `count` for each user, best first."""
    best = [_best(row, count) for chunk in _unrated(predictor, ratings, users) for row in chunk]
    return np.repeat(np.arange(len(best)), [len(items) for items in best]), np.concatenate(
        [np.empty(0, int), *best]
    )


def best_of_all(predictor: Predictor, ratings: Ratings, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Users and items of the best `count` pairs, best first."""
    keys, ranks, done = np.empty(0, int), np.empty(0), 0
    for chunk in _unrated(predictor, ratings, np.arange(len(ratings.users) if count else 0)):
        best = _best(chunk.ravel(), count)
        keys, ranks = np.r_[keys, done + best], np.r_[ranks, chunk.ravel()[best]]
        kept = _best(ranks, count)
        keys, ranks, done = keys[kept], ranks[kept], done + chunk.size
    return np.divmod(keys, len(ratings.items))


def _unrated(predictor: Predictor, ratings: Ratings, users: np.ndarray) -> Iterator[np.ndarray]:
    """(some of the users, items): their ranks, with minus infinity for what they have rated."""
    rated, step = ratings.rated(), max(1, PAIRS_A_CHUNK // len(ratings.items))
    for first in range(0, users.size, step):
        some = users[first : first + step]
        ranks = predictor.ranks(some)[:, :-1].copy()
        ranks[rated[some].nonzero()] = -np.inf
        yield ranks


def _best(ranks: np.ndarray, count: int) -> np.ndarray:
    """Of equal ranks, the earlier comes first."""
    least = np.partition(ranks, -count)[-count] if 0 < count < ranks.size else -np.inf
    found = np.flatnonzero((ranks >= least) & (ranks > -np.inf))
    return found[np.argsort(-ranks[found], kind="stable")[:count]]
