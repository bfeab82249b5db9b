"""A comparison of models, fold by fold."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bayesnet.errors import InputError
from bayesnet.plot.fits import finished
from bayesnet.plot.style import BLUE, INK, axes

TITLES = {"auc": "AUC", "nmi": "NMI", "rmse": "RMSE", "mae": "MAE"}
NOT_SCORES = ("model", "repeat", "fold", "converged", "error")


def comparison(result: Any, metric: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A box and a dot a fold for each model of `bn.compare`, best first. `metric` is a column of its `scores`."""
    if not hasattr(result, "scores"):
        raise InputError(f"bn.plot.comparison needs what bn.compare returns, not a {type(result).__name__}.")
    metric, scores, models = metric or result.metric, result.scores, result.table.index
    choices = [name for name in scores.select_dtypes("number") if name not in NOT_SCORES]
    if metric not in choices:
        raise InputError(f"There is no score {metric!r}. Choose from: {', '.join(choices)}.")
    folds = [scores.loc[scores["model"] == model, metric].dropna().to_numpy(float) for model in models]
    ax = axes(ax, (6.5, 0.9 + 0.42 * len(models)))
    for row, values in enumerate(folds):
        if not values.size:
            ax.text(0.01, row, "no score", transform=ax.get_yaxis_transform(), va="center", style="italic")
            continue
        ax.boxplot(
            values,
            positions=[row],
            orientation="horizontal",
            widths=0.6,
            showfliers=False,
            patch_artist=True,
            boxprops={"facecolor": "#DCEBF5", "edgecolor": BLUE},
            medianprops={"color": BLUE, "linewidth": 2},
            whiskerprops={"color": BLUE},
            capprops={"color": BLUE},
        )
        ax.scatter(values, row + np.linspace(-0.15, 0.15, values.size), 7, INK, alpha=0.6, lw=0, zorder=3)
    ax.set_yticks(range(len(models)), [textwrap.fill(str(model), 36) for model in models])
    ax.set(ylim=(len(models) - 0.4, -0.6), xlabel=TITLES.get(metric, metric.replace("_", " ").capitalize()))
    ax.grid(axis="x", color="#EEEEEE")
    ax.set_axisbelow(True)
    return finished(ax, result)
