"""Latent positions, with their uncertainty."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from bayesnet.plot.fits import finished, has_own_spaces, posterior, site_draws
from bayesnet.plot.labels import name_points
from bayesnet.plot.style import (
    FAINT,
    GREY,
    SMALL,
    axes,
    canvas,
    colour,
    point_area,
    scatter_groups,
)
from bayesnet.posterior import Posterior

HALF_THE_MASS = np.sqrt(2 * np.log(2))  # the radius that holds half of a standard normal in the plane
MOST_ELLIPSES = 120


def positions(fit: Any, *, ax: Axes | None = None) -> Axes:
    """Posterior mean positions, in ellipses that hold about half of each node's draws.

    Where each community has its own space, each has a panel, and all have one scale. Past two
    dimensions, the two of most spread are shown. In a large network only some nodes get an ellipse.
    """
    fit = posterior(fit, "positions")
    core = fit.ties.core
    labels, degree = fit.communities.to_numpy()[core], fit.network.degrees.to_numpy()[core]
    means, covariances = planar_positions(fit)
    ringed = np.argsort(-degree, kind="stable")
    if ringed.size > MOST_ELLIPSES:  # from the best known nodes to the least
        ringed = ringed[np.linspace(0, ringed.size - 1, MOST_ELLIPSES // 4).astype(int)]
    variances, directions = np.linalg.eigh(covariances[ringed])
    radii = HALF_THE_MASS * np.sqrt(np.maximum(variances, 0))
    if has_own_spaces(fit):
        reach = np.abs(means[ringed]) + HALF_THE_MASS * np.sqrt(covariances[ringed].diagonal(0, 1, 2))
        reach = 1.05 * np.maximum(reach.max(0), np.abs(means).max(0))
        reach = np.maximum(reach, np.array([1, 0.55]) * reach.max())
        ax, origins = _panels(ax, labels, reach)
        means, panels = means + origins, origins[:, None] + [-reach, reach]
    else:
        ax, panels = axes(ax, (6.5, 6.2)), None
        ax.update_datalim([*(means[ringed] - radii[:, 1:]), *(means[ringed] + radii[:, 1:])])
        flat = fit.draws.values["position"].shape[-1] == 1
        ax.set(xlabel="Position" if flat else "Dimension 1", ylabel="" if flat else "Dimension 2")
        ax.set_aspect("equal", "datalim")
    colours = [colour(label) for label in labels[ringed]]
    ellipses = EllipseCollection(
        2 * radii[:, 1],
        2 * radii[:, 0],
        np.degrees(np.arctan2(directions[:, 1, 1], directions[:, 0, 1])),
        units="xy",
        offsets=means[ringed],
        offset_transform=ax.transData,
        facecolors=to_rgba_array(colours, 0.06 if ringed.size == len(means) else 0),
        edgecolors=to_rgba_array(colours, 0.45),
        linewidths=0.5,
    )
    ax.add_collection(ellipses, autolim=False)
    areas = 0.6 * point_area(len(means))
    scatter_groups(ax, means, labels, areas)
    name_points(ax, means, fit.network.nodes[core], degree, areas, panels)
    return finished(ax, fit, core_only=True)


def planar_positions(fit: Posterior) -> tuple[np.ndarray, np.ndarray]:
    """(n, 2) means and (n, 2, 2) covariances of the core, in the plane that shows most of each space."""
    means, labels = (table.to_numpy()[fit.ties.core] for table in (fit.positions, fit.communities))
    draws, at_home = site_draws(fit, "position", fit.ties.core)
    spaces = labels if has_own_spaces(fit) else np.zeros_like(labels)
    weights = at_home if has_own_spaces(fit) else np.ones_like(at_home)
    planes = np.tile(np.eye(means.shape[1], 2), (len(means), 1, 1))
    for space in np.unique(spaces) if means.shape[1] > 2 else []:
        members = means[spaces == space]
        planes[spaces == space] = np.linalg.eigh(members.T @ members)[1][:, :-3:-1]
    errors = np.einsum("dni,nij->dnj", (draws - means) * weights[..., None], planes)
    covariances = np.einsum("dni,dnj->nij", errors, errors) / weights.sum(0)[:, None, None]
    return np.einsum("ni,nij->nj", means, planes), covariances


def _panels(ax: Axes | None, labels: np.ndarray, reach: np.ndarray) -> tuple[Axes, np.ndarray]:
    """A frame that goes as far as `reach` from each community's origin, and the origin of each node."""
    groups, panel = np.unique(labels, return_inverse=True)
    columns = (
        groups.size if groups.size < 3 else 2 if groups.size <= 6 else int(np.ceil(np.sqrt(groups.size)))
    )
    rows, (across, up) = -(-groups.size // columns), reach
    step = 2.05 * across, -2 * up - 0.2 * across
    width = min(4.3 * columns, 13)
    ax = canvas(ax, (width, width * rows * -step[1] / (columns * step[0]) + 0.7))
    origins = np.array([(at % columns, at // columns) for at in range(groups.size)]) * step
    for group, (x, y) in zip(groups, origins, strict=True):
        ax.add_patch(Rectangle((x - across, y - up), 2 * across, 2 * up, fill=False, color=FAINT, lw=0.8))
        ax.plot(
            [x - across, x + across, np.nan, x, x], [y, y, np.nan, y - up, y + up], c=FAINT, lw=0.5, zorder=0
        )
        ax.text(x - across, y + up + 0.02 * across, f"Community {group}", fontsize=SMALL + 1, va="bottom")
    unit = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, across)[1]
    left, bottom = -0.95 * across, origins[-1, 1] - up + 0.05 * across
    ax.plot([left, left + unit], [bottom, bottom], c=GREY, lw=1.5, solid_capstyle="butt")
    ax.text(
        left + unit / 2, bottom + 0.02 * across, f"{unit:g}", fontsize=SMALL, c=GREY, ha="center", va="bottom"
    )
    ax.update_datalim([(0, up + 0.13 * across)])  # for the titles
    ax.margins(0.005)
    return ax, origins[panel]
