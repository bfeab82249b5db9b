"""Fitting the baselines. Each is fitted without a share of the ratings, for its distribution, and then with."""

import numpy as np

from bayesnet.data.ratings import Ratings
from bayesnet.embeddings.rating.base import Base, fit_base
from bayesnet.embeddings.rating.descent import Descent
from bayesnet.embeddings.rating.distribution import fit_distribution
from bayesnet.embeddings.rating.neighbours import Neighbours, check_paths
from bayesnet.embeddings.rating.observed import Observed, Product, draw_folds
from bayesnet.embeddings.rating.predictor import ItemFeedback, Parts, Predictor
from bayesnet.embeddings.rating.regression import Design, Tables
from bayesnet.embeddings.rating.similarity import Correlation
from bayesnet.embeddings.rating.variational import expected_biases


def fit_item_cf(ratings: Ratings, random: np.random.Generator) -> Predictor:
    def parts(seen: Observed) -> Parts:
        base = fit_base(seen).product()
        beyond = seen._replace(value=seen.value - base.at(seen.row, seen.column))
        similar = ItemFeedback(Neighbours(beyond.T, Correlation()), np.ones(seen.shape[1]))
        return {"base": base, "similar_items": similar}

    seen, (_, held) = Observed.of(ratings), draw_folds(len(ratings), random)
    check_paths(seen.T, "Use bn.SVDpp(), or fewer ratings.")
    return _predictor(ratings, held, parts(seen.where(~held)), parts(seen))


def fit_factors(
    design: Design,
    ratings: Ratings,
    random: np.random.Generator,
    progress: bool,
    vectors: tuple[np.ndarray, np.ndarray] | None = None,
) -> Predictor:
    seen, (_, held) = Observed.of(ratings), draw_folds(len(ratings), random)
    target, own = seen.standard(), slice(2, 2 + design.factors)
    if vectors:
        of_users, of_items = expected_biases(seen, held, vectors, random)
        target = target._replace(value=target.value - of_users[seen.row] - of_items[seen.column])

    def parts(made: Tables) -> Parts:
        base = Base(seen.value.mean(), seen.spread * made.users[:, 0], seen.spread * made.items[:, 1])
        whole = Product(made.users, made.items).scaled(seen.spread)
        found: Parts = {"base": base.product(), "factors": whole.only(own)}
        if vectors:
            expected = Product.of_biases(of_users, of_items).scaled(seen.spread)
            found["implicit"] = expected.plus(whole.only(slice(own.stop, None)))
        return found

    descent = Descent(design, target, random, vectors)
    before, after = descent.stop_early(held, progress), descent.finish()
    embedding = Product(after.user_fused, after.item_fused) if vectors else Product(*after[:2]).only(own)
    return _predictor(ratings, held, parts(before), parts(after))._replace(embedding=embedding)


def _predictor(ratings: Ratings, held: np.ndarray, without_held: Parts, parts: Parts) -> Predictor:
    seen = Observed.of(ratings)
    scores = np.sum([part.at(seen.row[held], seen.column[held]) for part in without_held.values()], axis=0)
    return Predictor(parts, fit_distribution(seen, held, scores, ratings.levels), ratings.levels)
