"""Fitting HNPS.

    rating(u, m) = base(u, m) + alpha_u X_u(m) + alpha_m X_m(u) + implicit(u, m) [+ factors(u, m)]

Each training rating meets a base and an explicit feedback that were made without it. A share of the ratings
is also kept from the trained parts, to stop their training, to weigh the parts and to fit the distribution.
"""

from typing import TYPE_CHECKING

import numpy as np
from tqdm.auto import tqdm

from bayesnet.data.ratings import Ratings
from bayesnet.embeddings.rating.base import cross_fit_base, fit_base
from bayesnet.embeddings.rating.descent import Descent
from bayesnet.embeddings.rating.distribution import fit_distribution
from bayesnet.embeddings.rating.metapath2vec import embed_metapaths
from bayesnet.embeddings.rating.neighbours import Neighbours, check_paths
from bayesnet.embeddings.rating.observed import Observed, Product, draw_folds
from bayesnet.embeddings.rating.predictor import Gated, ItemFeedback, Parts, Predictor, UserFeedback
from bayesnet.embeddings.rating.regression import Design
from bayesnet.embeddings.rating.similarity import Agreement, PathCount
from bayesnet.embeddings.rating.variational import Factorisation, expected_biases

if TYPE_CHECKING:
    from bayesnet.embeddings.rating.methods import HNPS

WEIGHT_PENALTY = 10.0


def fit_hnps(model: HNPS, ratings: Ratings, random: np.random.Generator, progress: bool) -> Predictor:
    fit = _Fit(model, ratings, random)
    stages = [
        (model.explicit, fit.find_neighbours),
        (model.implicit, fit.walk),
        (model.explicit or model.implicit, fit.train_feedback),
        (model.rank > 0, fit.factorise),
    ]
    chosen = [stage for wanted, stage in stages if wanted]
    for stage in tqdm(chosen, "HNPS", unit="stage", leave=False, disable=not progress):
        stage()
    return fit.predictor()


class _Fit:
    """`parts` grows stage by stage, and `validated` holds what each part made of the ratings `held`."""

    def __init__(self, model: HNPS, ratings: Ratings, random: np.random.Generator) -> None:
        self.model, self.ratings, self.random = model, ratings, random
        seen = self.seen = Observed.of(ratings)
        for side in (seen, seen.T) if model.explicit else ():
            check_paths(side, "Pass explicit=False, or use fewer ratings.")
        form = "global" if not model.base else "plain" if model.published else "shrunk"
        self.fold, self.held = draw_folds(len(ratings), random)
        self.base, self.bases = fit_base(seen, form).product(), cross_fit_base(seen, self.fold, form)
        self.base_without = self.bases.at(self.fold, seen.row, seen.column)
        self.parts: Parts = {"base": self.base}
        self.validated = {"base": self.base_without[self.held]}
        self.feedback = np.zeros((len(ratings), 2))
        self.vectors = embed_metapaths(ratings, (), random)
        self.embedding: Product | None = None

    def find_neighbours(self) -> None:
        seen, similarity = self.seen, PathCount() if self.model.published else Agreement()
        self.feedback[:, 0] = Neighbours(seen, similarity).left_out(self.bases, self.fold)
        self.feedback[:, 1] = Neighbours(seen.T, similarity).left_out(self.bases.T, self.fold)
        beyond = seen._replace(value=seen.value - self.base.at(seen.row, seen.column))
        self.neighbours = Neighbours(beyond, similarity), Neighbours(beyond.T, similarity)

    def walk(self) -> None:
        self.vectors = embed_metapaths(self.ratings, self.model.paths(self.ratings), self.random)

    def train_feedback(self) -> None:
        model, seen, spread, held = self.model, self.seen, self.seen.spread, self.seen.where(self.held)
        design = Design(fused=model.dimensions * model.implicit, explicit=model.explicit)
        of_users, of_items = self._expected_biases()
        target = (seen.value - self.base_without) / spread - of_users[seen.row] - of_items[seen.column]
        descent = Descent(
            design, seen._replace(value=target), self.random, self.vectors, self.feedback / spread
        )
        made = descent.stop_early(self.held)
        if model.explicit:
            self.parts["similar_users"] = UserFeedback(self.neighbours[0], made.user_alpha)
            self.parts["similar_items"] = ItemFeedback(self.neighbours[1], made.item_alpha)
            self.validated["similar_users"] = made.user_alpha[held.row] * self.feedback[self.held, 0]
            self.validated["similar_items"] = made.item_alpha[held.column] * self.feedback[self.held, 1]
        if model.implicit:
            biases = Product.of_biases(of_users, of_items)
            implicit = Product(made.users, made.items).plus(biases).scaled(spread)
            self.parts["implicit"] = implicit
            self.validated["implicit"] = implicit.at(held.row, held.column)
            self.embedding = Product(made.user_fused, made.item_fused)

    def _expected_biases(self) -> tuple[np.ndarray, np.ndarray]:
        """What the metapaths add to the base, as far as it lacks ratings. Factors do this for themselves."""
        model, seen = self.model, self.seen
        if model.rank or not model.implicit:
            return np.zeros(seen.shape[0]), np.zeros(seen.shape[1])
        of_users, of_items = expected_biases(seen, self.held, self.vectors, self.random)
        users, items = (side.counts == 0 if model.published else side.doubt for side in (seen, seen.T))
        return users * of_users, items * of_items

    def factorise(self) -> None:
        """The factors predict the whole rating, so their part is what they add to the base."""
        seen, held = self.seen, self.seen.where(self.held)
        mean, spread, standard = float(seen.value.mean()), seen.spread, seen.standard()
        factors = Factorisation(seen, self.model.rank, self.vectors, self.random)
        before = factors.fit(standard.where(~self.held), sweeps=20, ridge_sweeps=8).scaled(spread)
        self.validated["factors"] = mean + before.at(held.row, held.column) - self.validated["base"]
        after = factors.fit(standard, sweeps=5).scaled(spread)
        self.parts["factors"] = after.plus(self.base._replace(users=[mean, 0] - self.base.users))

    def predictor(self) -> Predictor:
        calibrated = len(self.parts) > 1 and not self.model.published
        if calibrated:
            self._weigh()
        scores, levels = np.sum(list(self.validated.values()), axis=0), self.ratings.levels
        distribution = fit_distribution(self.seen, self.held, scores, levels)
        return Predictor(self.parts, distribution, levels, calibrated, self.embedding)

    def _weigh(self) -> None:
        """Weigh each part by the held ratings, so that one that does not help is turned down."""
        seen, base, rest = self.seen, self.validated.pop("base"), self.seen.where(~self.held)
        familiar = (1 - rest.doubt[seen.row[self.held]]) * (1 - rest.T.doubt[seen.column[self.held]])
        # A weight is a + b * familiar. Factors share the work with the feedback, but know more of a new node.
        shared = self.model.rank and len(self.validated) > 1
        prior = [
            (1, 0) if not shared else (1, -0.5) if name == "factors" else (0, 0.6) for name in self.validated
        ]
        terms = np.column_stack([part * by for part in self.validated.values() for by in (1, familiar)])
        ridge = terms.T @ terms + WEIGHT_PENALTY * seen.spread**2 * np.eye(terms.shape[1])
        errors = seen.value[self.held] - base - terms @ np.ravel(prior)
        weights = np.ravel(prior) + np.linalg.solve(ridge, terms.T @ errors)
        users, items = (np.column_stack([np.ones(side.shape[0]), 1 - side.doubt]) for side in (seen, seen.T))
        for name, weight in zip(self.validated, weights.reshape(-1, 2), strict=True):
            gate = Product((weight * users).astype(np.float32), items.astype(np.float32))
            self.parts[name] = Gated(self.parts[name], gate)
        self.validated = {"base": base, "rest": terms @ weights}
