"""Sender and receiver effects."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from bayesnet.errors import InputError
from bayesnet.plot.fits import finished, posterior, site_draws
from bayesnet.plot.labels import name_points
from bayesnet.plot.style import FAINT, MOST_VECTORS, axes, colour, point_area, scatter_groups
from bayesnet.posterior import INTERVAL, Posterior


def node_effects(fit: Any, *, ax: Axes | None = None) -> Axes:
    """Each node's sender and receiver effects with 90% intervals; undirected, its one effect by rank.

    Effects are relative to the node's community, so they come from the draws that have it in its reported one.
    """
    fit = posterior(fit, "node_effects")
    if "sender" not in fit.draws.values:
        raise InputError(
            f"{fit.model!r} has no sender or receiver effects. Fit it with degree_corrected=True."
        )
    core = fit.ties.core
    labels, size = fit.communities.to_numpy()[core], core.size
    ax = axes(ax, (6, 5.5) if size <= 40 else (7.5, 7))
    across = _summary(fit, "sender")
    if fit.network.directed:
        up = _summary(fit, "receiver")
        ax.set(xlabel="Sender effect", ylabel="Receiver effect")
        ax.axhline(0, color=FAINT, lw=0.8, zorder=0)
    else:
        up = np.tile(size - across[0].argsort().argsort(), (3, 1))
        ax.set(xlabel="Node effect", ylabel="Rank")
        ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        ax.invert_yaxis()
    ax.axvline(0, color=FAINT, lw=0.8, zorder=0)
    for x, y in (across[1:], up[[0, 0]]), (across[[0, 0]], up[1:]):
        bars = LineCollection(list(np.stack([x.T, y.T], axis=-1)), colors=[colour(label) for label in labels])
        bars.set(
            linewidth=0.7,
            alpha=float(np.clip(2.2 / np.sqrt(size), 0.05, 0.5)),
            rasterized=size > MOST_VECTORS / 2,
        )
        ax.add_collection(bars)
    points, areas = np.column_stack([across[0], up[0]]), 0.7 * point_area(size)
    scatter_groups(ax, points, labels, areas)
    unusual = np.abs(across[0]) + np.abs(up[0]) * fit.network.directed
    name_points(ax, points, fit.network.nodes[core], unusual, areas)
    return finished(ax, fit, core_only=True)


def _summary(fit: Posterior, name: str) -> np.ndarray:
    """(3, nodes): the mean, and the two ends of the interval."""
    draws, at_home = site_draws(fit, name, fit.ties.core)
    ordered, counts = np.sort(np.where(at_home, draws, np.inf), axis=0), at_home.sum(0)
    ends = np.take_along_axis(ordered, np.outer(INTERVAL, counts - 1).round().astype(int), axis=0)
    return np.vstack([draws.mean(0, where=at_home), ends])
