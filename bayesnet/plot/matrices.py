"""Figures of all pairs, with the nodes sorted by community. Of a large network they show the core."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.patches import Rectangle

from bayesnet.describing import own_membership
from bayesnet.diagnostics import relabelling
from bayesnet.plot.fits import finished, posterior, with_communities
from bayesnet.plot.style import GREY, INK, SMALL, axes, canvas, colour, shown
from bayesnet.posterior import Posterior

SHADES = colormaps["Blues"].with_extremes(bad="#BBBBBB")
MOST_CELLS = 250  # along a side; past that, a cell is the mean of several pairs
MOST_NAMED = 90


def adjacency(fit: Any, *, ax: Axes | None = None) -> Axes:
    """The ties beside the fit's predictions, sorted by community and then by degree. Grey is unobserved."""
    fit = posterior(fit, "adjacency")
    core = fit.ties.core
    labels, size = fit.communities.to_numpy()[core], core.size
    order = np.lexsort((-fit.ties.degrees[core], labels))
    data, fitted = (_pooled(matrix[np.ix_(order, order)]) for matrix in _data_and_fit(fit))
    outcome = fit.draws.model.family.outcome
    low, high = np.nanmin([data, fitted]), np.nanmax([data, fitted])
    if outcome == "real":
        norm = Normalize(low, high)
    else:
        sparse = outcome == "count" or size > MOST_CELLS
        norm = PowerNorm(0.5, 0, high) if sparse else Normalize(0, 1)
    ax = canvas(ax, (9.6, 4.6) if size <= 40 or size > MOST_NAMED else (14, 7))
    titles = ("Observed", "Fitted")
    for left, matrix, title in zip((0, 1.08 * size), (data, fitted), titles, strict=True):
        image = _draw_matrix(ax, matrix, labels[order], left, norm)
        ax.text(left + size / 2, -0.075 * size, title, ha="center", va="bottom", fontsize=SMALL + 3)
    ax.set(xlim=(-0.025 * size, 2.085 * size), ylim=(1.005 * size, -0.125 * size))
    _name_rows(ax, fit, order, "Sender" if fit.network.directed else "Node")
    _colour_bar(ax, image, "Probability of a tie" if outcome == "binary" else "Weight", 0.885)
    return finished(ax, fit, core_only=True)


def coassignment(fit: Any, *, ax: Axes | None = None) -> Axes:
    """The probability that two nodes share a community, with each community's surest members first."""
    fit = with_communities(fit, "coassignment")
    core = fit.ties.core
    labels, size = fit.communities.to_numpy()[core], core.size
    order = np.lexsort((-own_membership(fit.communities, fit.membership).to_numpy()[core], labels))
    ax = canvas(ax, (6, 4.8) if size <= 40 or size > MOST_NAMED else (8.2, 7))
    drawn = fit.draws.labels[..., core[order]].reshape(-1, size)
    matrix = _pooled(relabelling.coassignment(drawn, fit.draws.model.communities))
    image = _draw_matrix(ax, matrix, labels[order], 0, Normalize(0, 1))
    ax.set(xlim=(-0.025 * size, 1.005 * size), ylim=(1.005 * size, -0.07 * size))
    _name_rows(ax, fit, order, "Node")
    _colour_bar(ax, image, "Probability of sharing a community", 0.93)
    return finished(ax, fit, core_only=True)


def block_rates(fit: Any, *, ax: Axes | None = None) -> Axes:
    """The mean prediction over the observed pairs of each two communities, with the data's mean beneath it."""
    fit = with_communities(fit, "block_rates")
    groups, group, sizes = np.unique(
        fit.communities.iloc[fit.ties.core], return_inverse=True, return_counts=True
    )
    member, (data, fitted) = np.eye(groups.size)[group], _data_and_fit(fit)
    counted = np.isfinite(data)
    with np.errstate(invalid="ignore"):
        data, fitted = (
            member.T @ np.where(counted, part, 0) @ member / (member.T @ counted @ member)
            for part in (data, fitted)
        )
    side = min(2.6 + 0.4 * groups.size, 8)
    ax = axes(ax, (side + 1.1, side))
    norm: Any = Normalize(min(0, np.nanmin(fitted)), np.nanmax(fitted))
    image = ax.imshow(fitted, SHADES, norm, aspect="auto")
    for row, column in np.argwhere(np.isfinite(fitted)).tolist() if groups.size <= 12 else []:
        style: dict[str, Any] = {
            "ha": "center",
            "color": "white" if norm(fitted[row, column]) > 0.6 else INK,
        }
        ax.text(column, row, _rate(fitted[row, column]), va="bottom", fontsize=SMALL + 1, **style)
        ax.text(column, row + 0.05, f"({_rate(data[row, column])})", va="top", fontsize=SMALL - 1, **style)
    ax.set_xticks(range(groups.size), map(str, groups))
    ax.set_yticks(
        range(groups.size), [f"{label} ({size:,})" for label, size in zip(groups, sizes, strict=True)]
    )
    directed, binary = fit.network.directed, fit.draws.model.family.outcome == "binary"
    ax.set(xlabel="Receiving community" if directed else "Community")
    ax.set(ylabel="Sending community (nodes)" if directed else "Community (nodes)")
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    _colour_bar(ax, image, f"{'Tie rate' if binary else 'Mean weight'}: fitted (observed)", 1)
    return finished(ax, fit, core_only=True)


def _rate(value: float) -> str:
    return (
        f"{value:.2f}"
        if value == 0 or 0.1 <= abs(value) < 10
        else f"{value:#.2g}"
        if abs(value) < 10
        else f"{value:,.0f}"
    )


def _data_and_fit(fit: Posterior) -> tuple[np.ndarray, np.ndarray]:
    """NaN in the data where a pair is unobserved, and in both where it cannot have a tie."""
    core, ties = fit.ties.core, fit.ties.among(fit.ties.core)
    possible = fit.network.can_tie(core[:, None], core)
    return np.where(ties.observed, ties.outcome, np.nan), np.where(possible, fit.core_means, np.nan)


def _pooled(matrix: np.ndarray) -> np.ndarray:
    step = -(-len(matrix) // MOST_CELLS)
    starts, known = np.arange(0, len(matrix), step), np.isfinite(matrix)
    total, count = (
        np.add.reduceat(np.add.reduceat(part, starts, dtype=float), starts, axis=1)
        for part in (np.where(known, matrix, 0), known)
    )
    return np.divide(total, count, out=np.full_like(total, np.nan), where=count > 0)


def _draw_matrix(ax: Axes, matrix: np.ndarray, labels: np.ndarray, left: float, norm: Normalize) -> Any:
    """The matrix in a frame, with each community's rows and columns marked in its colour."""
    size = labels.size
    image = ax.imshow(
        matrix, SHADES, norm, extent=(left, left + size, size, 0), aspect="auto", interpolation="none"
    )
    ax.add_patch(Rectangle((left, 0), size, size, fill=False, color=GREY, lw=0.6))
    groups, starts, counts = np.unique(labels, return_index=True, return_counts=True)
    for group, start, count in np.column_stack([groups, starts, counts]).tolist() if groups.size > 1 else []:
        ax.add_patch(Rectangle((left + start, -0.022 * size), count, 0.016 * size, color=colour(group), lw=0))
        ax.add_patch(Rectangle((left - 0.022 * size, start), 0.016 * size, count, color=colour(group), lw=0))
        ax.plot(
            [left, left + size, np.nan, left + start, left + start],
            [start, start, np.nan, 0, size],
            c=GREY,
            lw=0.6,
        )
        if count > size / 40:
            ax.text(
                left + start + count / 2, -0.026 * size, str(group), ha="center", va="bottom", fontsize=SMALL
            )
    return image


def _name_rows(ax: Axes, fit: Posterior, order: np.ndarray, title: str) -> None:
    size = min(SMALL + 1, 72 * ax.bbox.height / ax.figure.dpi / order.size)
    if order.size <= MOST_NAMED and size >= 4.5:
        ax.set_yticks(np.arange(order.size) + 0.5, map(shown, fit.network.nodes[fit.ties.core[order]]))
        ax.tick_params("y", length=0, pad=1, labelsize=size)
    else:
        ax.set_ylabel(f"{title}s, by community")


def _colour_bar(ax: Axes, image: Any, title: str, height: float) -> None:
    width = 0.12 * ax.figure.dpi / ax.bbox.width
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1 + width, 0.004, width, height)))
    bar.set_label(title, fontsize=SMALL + 1)
    bar.ax.tick_params(labelsize=SMALL)
    bar.outline.set_linewidth(0.5)  # type: ignore[operator]
