"""The rating predictors. JAX is imported only when one is trained."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from bayesnet.data.metapaths import derive_metapaths, metapath_steps
from bayesnet.data.ratings import Ratings, as_ratings
from bayesnet.embeddings.rating.predictor import Predictor
from bayesnet.embeddings.rating.result import RatingResult
from bayesnet.errors import InputError, check_count
from bayesnet.memory import check_memory
from bayesnet.method import Method
from bayesnet.process import one_thread

MAX_DIMENSIONS = 500
MAX_FACTORS = 100  # a sweep's time and memory grow with their square


class RatingMethod(Method):
    """A model of `Ratings`."""

    def __post_init__(self) -> None:
        self.check_flags()
        _check_width("dimensions", getattr(self, "dimensions", 1), 1, MAX_DIMENSIONS)

    def accept(self, data: Any) -> Ratings:
        return as_ratings(data)

    def train(self, data: Ratings, seed: int, progress: bool) -> RatingResult:
        if len(data) < 2:
            raise InputError("One rating is too few to learn from. Give at least two.")
        width, nodes = 20 + getattr(self, "dimensions", 0), len(data.users) + len(data.items)
        numbers = width * (len(data) + 10 * nodes) + getattr(self, "rank", 0) ** 2 * nodes
        check_memory(12 * numbers, repr(self), "Use fewer dimensions, factors or ratings.")
        with one_thread():  # sums come out the same on any number of cores
            return RatingResult(self, seed, data, self.learn(data, np.random.default_rng(seed), progress))

    def learn(self, ratings: Ratings, random: np.random.Generator, progress: bool) -> Predictor:
        raise NotImplementedError

    def paths(self, ratings: Ratings) -> tuple[str, ...]:
        """The metapaths that it walks on these data."""
        return ()


class MetapathMethod(RatingMethod):
    metapaths: Sequence[str] | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.metapaths is not None:
            named = self.metapaths.split(",") if isinstance(self.metapaths, str) else self.metapaths
            if (
                not isinstance(named, Sequence)
                or not named
                or not all(isinstance(path, str) for path in named)
            ):
                raise InputError(f'metapaths must be a list such as ["item-genre-item"], not {named!r}.')
            object.__setattr__(self, "metapaths", tuple(dict.fromkeys(path.strip() for path in named)))

    def accept(self, data: Any) -> Ratings:
        ratings = as_ratings(data)
        for metapath in self.metapaths or ():
            metapath_steps(ratings, metapath)
        return ratings

    def paths(self, ratings: Ratings) -> tuple[str, ...]:
        return tuple(self.metapaths or derive_metapaths(ratings))


@dataclass(frozen=True, repr=False)
class HNPS(MetapathMethod):
    """A base value, explicit feedback from similar users and items, and implicit feedback from metapaths.

    Args:
        dimensions: The width of the fused metapath vectors.
        base: False puts the global mean in place of the base value.
        explicit: Whether users and items that agree in their ratings give feedback.
        implicit: Whether metapath vectors do.
        factors: The number of Bayesian low-rank factors. Unset, 10 with implicit feedback and 0 without.
        metapaths: Such as `["user-item-genre-item-user"]`. Unset, they are derived from the relations.
        published: The paper's form: plain means, raw path counts, no factors and no calibration.
    """

    dimensions: int = 8
    _: KW_ONLY
    base: bool = True
    explicit: bool = True
    implicit: bool = True
    factors: int | None = None
    metapaths: Sequence[str] | None = None
    published: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_width("factors", self.rank, 0, MAX_FACTORS)
        if self.published and self.rank:
            raise InputError("The published form has no factors. Leave out factors= or published=.")
        if self.metapaths and not self.implicit:
            raise InputError("Metapaths serve the implicit feedback. Leave out metapaths= or implicit=.")

    @property
    def rank(self) -> int:
        return 10 * (self.implicit and not self.published) if self.factors is None else self.factors

    def paths(self, ratings: Ratings) -> tuple[str, ...]:
        return super().paths(ratings) if self.implicit else ()

    def learn(self, ratings: Ratings, random: np.random.Generator, progress: bool) -> Predictor:
        from bayesnet.embeddings.rating.hnps import fit_hnps

        return fit_hnps(self, ratings, random, progress)


@dataclass(frozen=True, repr=False)
class HERec(MetapathMethod):
    """Matrix factorisation plus fused metapath vectors."""

    dimensions: int = 10
    _: KW_ONLY
    metapaths: Sequence[str] | None = None

    def learn(self, ratings: Ratings, random: np.random.Generator, progress: bool) -> Predictor:
        from bayesnet.embeddings.rating.baselines import Design, fit_factors
        from bayesnet.embeddings.rating.metapath2vec import embed_metapaths

        vectors = embed_metapaths(ratings, self.paths(ratings), random, mixed=False)
        design = Design(True, self.dimensions, fused=self.dimensions)
        return fit_factors(design, ratings, random, progress, vectors)


@dataclass(frozen=True, repr=False)
class SVDpp(RatingMethod):
    """Biases and factors, a user's factors moved by which items they rated."""

    dimensions: int = 20

    def learn(self, ratings: Ratings, random: np.random.Generator, progress: bool) -> Predictor:
        from bayesnet.embeddings.rating.baselines import Design, fit_factors

        return fit_factors(Design(True, self.dimensions, history=True), ratings, random, progress)


@dataclass(frozen=True, repr=False)
class PMF(RatingMethod):
    """Matrix factorisation with Gaussian priors, around the global mean and biases."""

    dimensions: int = 20

    def learn(self, ratings: Ratings, random: np.random.Generator, progress: bool) -> Predictor:
        from bayesnet.embeddings.rating.baselines import Design, fit_factors

        return fit_factors(Design(True, self.dimensions), ratings, random, progress)


@dataclass(frozen=True, repr=False)
class ItemCF(RatingMethod):
    """The base value, plus the user's own deviations on correlated items."""

    def learn(self, ratings: Ratings, random: np.random.Generator, progress: bool) -> Predictor:
        from bayesnet.embeddings.rating.baselines import fit_item_cf

        return fit_item_cf(ratings, random)


def _check_width(name: str, value: Any, least: int, most: int) -> None:
    check_count(name, value, least)
    if value > most:
        raise InputError(f"{name} can be at most {most}, not {value:,}. Most data need 5 to 50.")
