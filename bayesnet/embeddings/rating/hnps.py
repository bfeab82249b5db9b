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
from bayesnet.embeddings.rating.gibbs import Chain
from bayesnet.embeddings.rating.metapath2vec import embed_metapaths
from bayesnet.embeddings.rating.neighbours import Neighbours, check_paths
from bayesnet.embeddings.rating.observed import Observed, Product, draw_folds
from bayesnet.embeddings.rating.predictor import Gated, ItemFeedback, Parts, Predictor, UserFeedback
from bayesnet.embeddings.rating.regression import Design
from bayesnet.embeddings.rating.similarity import Agreement, PathCount

if TYPE_CHECKING:
    from bayesnet.embeddings.rating.methods import HNPS

WEIGHT_PENALTY = 10.0


def fit_hnps(model: "HNPS", ratings: Ratings, random: np.random.Generator, progress: bool) -> Predictor:
    fit = _Fit(model, ratings, random)
    stages = [
        (model.explicit, fit.find_neighbours),
        (model.implicit, fit.walk),
        (model.explicit or model.implicit, fit.train_feedback),
        (model.rank > 0, fit.sample_factors),
    ]
    for stage in tqdm(
        [stage for wanted, stage in stages if wanted], "HNPS", leave=False, disable=not progress
    ):
        stage()
    return fit.predictor()


class _Fit:
    """`parts` grows stage by stage, and `validated` holds what each part made of the ratings `held`."""

    def __init__(self, model: "HNPS", ratings: Ratings, random: np.random.Generator) -> None:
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
        target = seen._replace(value=(seen.value - self.base_without) / spread)
        made = Descent(design, target, self.random, self.vectors, self.feedback / spread).stop_early(
            self.held
        )
        if model.explicit:
            self.parts["similar_users"] = UserFeedback(self.neighbours[0], made.user_alpha)
            self.parts["similar_items"] = ItemFeedback(self.neighbours[1], made.item_alpha)
            self.validated["similar_users"] = made.user_alpha[held.row] * self.feedback[self.held, 0]
            self.validated["similar_items"] = made.item_alpha[held.column] * self.feedback[self.held, 1]
        if model.implicit:
            implicit = self.parts["implicit"] = Product(spread * made.users, made.items)
            self.validated["implicit"] = implicit.at(held.row, held.column)
            self.embedding = Product(made.user_fused, made.item_fused)

    def sample_factors(self) -> None:
        """The factors predict the whole rating, so their part is what they add to the base."""
        seen, held = self.seen, self.seen.where(self.held)
        mean, spread = float(seen.value.mean()), seen.spread
        standard, chain = (
            seen._replace(value=(seen.value - mean) / spread),
            Chain(self.model.rank, self.vectors, self.random),
        )
        before = chain.run(standard.where(~self.held), warmup=20, blocks=2).scaled(spread)
        self.validated["factors"] = mean + before.at(held.row, held.column) - self.validated["base"]
        after = chain.run(standard, warmup=3, blocks=4).scaled(spread)
        less_base = np.array([mean, 0]) - self.base.users
        self.parts["factors"] = Product(
            np.hstack([after.users, less_base], dtype=np.float32),
            np.hstack([after.items, self.base.items], dtype=np.float32),
        )

    def predictor(self) -> Predictor:
        calibrated = len(self.parts) > 1 and not self.model.published
        if calibrated:
            self._weigh()
        scores, levels = np.sum(list(self.validated.values()), axis=0), self.ratings.levels
        distribution = fit_distribution(self.seen, self.held, scores, levels)
        return Predictor(self.parts, distribution, levels, calibrated, self.embedding)

    def _weigh(self) -> None:
        """Ridge regression on the held ratings, so that a part that does not help is turned down."""
        seen, names = self.seen, list(self.parts)[1:]
        terms, prior = [self.validated[name] for name in names], np.ones(len(names))
        if "factors" in names:
            # They share the work with the feedback, but know more than it does of a node with few ratings.
            rest, held = seen.where(~self.held), seen.where(self.held)
            familiar = (1 - rest.doubt[held.row]) * (1 - rest.T.doubt[held.column])
            terms.append(familiar * terms[-1])
            prior = np.r_[prior[:-1] / 2, 1, -0.5 * (len(names) > 1)]
        design = np.column_stack(terms) / seen.spread
        errors = (seen.value[self.held] - self.validated["base"]) / seen.spread - design @ prior
        weights = prior + np.linalg.solve(
            design.T @ design + WEIGHT_PENALTY * np.eye(prior.size), design.T @ errors
        )
        self.validated = {"base": self.validated["base"], "rest": seen.spread * design @ weights}
        for name, weight in zip(names, weights.tolist(), strict=False):
            part = self.parts[name]
            if name == "factors" and isinstance(part, Product):
                gate = Product(
                    np.column_stack([np.full(seen.shape[0], weight), weights[-1] * (1 - seen.doubt)]),
                    np.column_stack([np.ones(seen.shape[1]), 1 - seen.T.doubt]),
                )
                self.parts[name] = Gated(part, gate)
            elif isinstance(part, Product):
                self.parts[name] = part.scaled(weight)
            elif isinstance(part, UserFeedback | ItemFeedback):
                self.parts[name] = part._replace(alpha=weight * part.alpha)
