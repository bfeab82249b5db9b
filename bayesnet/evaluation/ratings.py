"""How well a fit predicts ratings that it has not seen."""

from typing import TYPE_CHECKING, Any

import numpy as np

from bayesnet.data.ratings import as_ratings

if TYPE_CHECKING:
    from bayesnet.embeddings.rating.result import RatingResult


def rmse(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(truth - predicted))))


def mae(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.mean(np.abs(truth - predicted)))


def rating_scores(fit: RatingResult, held_out: Any) -> dict[str, float]:
    """Scores on `held_out`: Ratings, or a table of user, item and rating.

    `rmse` and `mae` are those of the prediction, and `median_mae` that of the distribution's median.
    `log_score` is the mean log probability of the level nearest to each rating.
    """
    table = as_ratings(held_out).table
    truth, forecast = table["rating"].to_numpy(), fit.forecast(*fit.ratings.locate(table))
    chances = forecast.distribution[np.arange(truth.size), fit.ratings.nearest_level(truth)]
    return {
        "rmse": rmse(truth, forecast.expected),
        "mae": mae(truth, forecast.expected),
        "median_mae": mae(truth, forecast.median),
        "log_score": float(np.log(chances).mean()),
    }
