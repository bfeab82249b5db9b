"""What a rating model answers, under the user's own ids."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from bayesnet.data.ids import as_index
from bayesnet.data.rating_ids import NEW, find_ids, point_out_new
from bayesnet.data.ratings import Ratings
from bayesnet.embeddings.rating.predictor import Forecast, Predictor
from bayesnet.embeddings.rating.recommending import best_for_each, best_of_all
from bayesnet.errors import check_count
from bayesnet.result import Result

if TYPE_CHECKING:
    import xarray as xr

MOST_RANKED_PAIRS = 10**8


@dataclass(eq=False, repr=False)
class RatingResult(Result):
    """`pairs` are `(user, item)`, as a sequence or a table. Either may be new."""

    model: Any
    seed: int
    ratings: Ratings
    predictor: Predictor

    def forecast(self, users: np.ndarray, items: np.ndarray) -> Forecast:
        """Everything about these pairs of positions, where -1 is a new user or item."""
        return self.predictor.forecast(
            users % (len(self.ratings.users) + 1), items % (len(self.ratings.items) + 1)
        )

    def predict(self, pairs: Any) -> np.ndarray:
        """The expected ratings, which lie inside the scale."""
        return self.forecast(*self.ratings.locate(pairs)).expected

    def predict_median(self, pairs: Any) -> np.ndarray:
        """The median level of each distribution: the answer with the least absolute error."""
        return self.forecast(*self.ratings.locate(pairs)).median

    def predict_distribution(self, pairs: Any) -> pd.DataFrame:
        """The probability of each rating level: one row a pair, one column a level."""
        forecast = self.forecast(*self.ratings.locate(pairs))
        return pd.DataFrame(forecast.distribution, columns=pd.Index(forecast.levels, name="rating"))

    def explain(self, pairs: Any) -> pd.DataFrame:
        """One row a pair, whose columns add up to its prediction. `scale` is what fitting the scale adds."""
        return pd.DataFrame(self.forecast(*self.ratings.locate(pairs)).parts)

    @property
    def ranks_all_pairs(self) -> bool:
        return len(self.ratings.users) * len(self.ratings.items) <= MOST_RANKED_PAIRS

    def top_links(self, n: int = 10, source: Any = None) -> pd.DataFrame:
        """`user, item, rating`: the `n` best unrated items for a user, or for each of a list of users.

        Without `source`, the `n` best unrated pairs of all.
        """
        check_count("n", n, least=0)
        known = self.ratings.users
        if source is None:
            users, items = best_of_all(self.predictor, self.ratings, n)
            place, names = np.zeros_like(users), known[users]
        else:
            one = isinstance(source, str) or not isinstance(source, Iterable)
            asked = as_index([source] if one or (isinstance(source, tuple) and source in known) else source)
            found = find_ids(known, asked)
            if found.size and (found == NEW).all():
                point_out_new("user", asked, known)
            place, items = best_for_each(self.predictor, self.ratings, found % (len(known) + 1), n)
            users, names = found[place], asked[place]
        rating = self.forecast(users, items).expected
        table = pd.DataFrame({"user": names, "item": self.ratings.items[items], "rating": rating})
        return table.take(np.lexsort([-rating, place])).reset_index(
            drop=True
        )  # ranks were in single precision

    @property
    def metapaths(self) -> tuple[str, ...]:
        return self.model.paths(self.ratings)

    @property
    def embedding(self) -> pd.DataFrame:
        """By side and id: the fused metapath vectors, or else the factors."""
        vectors = self.predictor.embedding
        if vectors is None:
            raise AttributeError(
                f"{self.model!r} has no embedding. Fit a model with implicit feedback or factors."
            )
        users, items = self.ratings.users, self.ratings.items
        sides = ["user"] * len(users) + ["item"] * len(items)
        index = pd.MultiIndex.from_arrays([sides, as_index([*users, *items])], names=["side", "id"])
        return pd.DataFrame(np.vstack([vectors.users[:-1], vectors.items[:-1]]), index=index)

    def summary(self) -> str:
        lines = [
            f"{self.model!r}, fitted to {self.ratings.summary()}",
            f"parts: {', '.join(self.predictor.parts)}",
        ]
        return "\n  ".join([*lines, *([f"metapaths: {', '.join(self.metapaths)}"] if self.metapaths else [])])

    def stored(self) -> dict[str, xr.Dataset]:
        from bayesnet.storage import pack

        return {"fit": pack(ratings=self.ratings, predictor=self.predictor)}

    @classmethod
    def restore(cls, groups: dict[str, xr.Dataset], model: Any, seed: int) -> Self:
        from bayesnet.storage import unpack

        return cls(model, seed, **unpack(groups["fit"]))
