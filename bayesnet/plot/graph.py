"""The network itself, coloured by community."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array

from bayesnet.data import Network, as_network
from bayesnet.data.ids import listing
from bayesnet.errors import InputError
from bayesnet.plot.fits import finished
from bayesnet.plot.labels import name_points
from bayesnet.plot.layout import layout
from bayesnet.plot.style import (
    COLOURS,
    GREY,
    MOST_VECTORS,
    canvas,
    point_area,
    scatter_groups,
)
from bayesnet.result import LinkResult

MOST_NODES, MOST_TIES_DRAWN, MOST_ARROWS = 20_000, 30_000, 300


def network(fit: Any, *, colour_by: Hashable = None, ax: Axes | None = None) -> Axes:
    """A force-directed drawing of a fit's network, or of a network, with larger markers for more ties.

    Nodes are grouped by community, or by the attribute `colour_by`, and ties within a group pull harder.
    Nodes with no path to the main part are set in rows beneath it.
    """
    net = fit.network if isinstance(fit, LinkResult) else as_network(fit)
    if net.n_nodes > MOST_NODES:
        raise InputError(
            f"{net.n_nodes:,} nodes are too many to draw; the limit is {MOST_NODES:,}. Draw a part."
        )
    if colour_by is None:
        labels = np.asarray(getattr(fit, "communities", np.zeros(net.n_nodes, int)))
    elif colour_by in net.node_data:
        labels = net.node_data[colour_by].to_numpy()
    else:
        raise InputError(
            f"There is no node attribute {colour_by!r}. Choose from: {listing(net.node_data.columns, 20) or 'none'}."
        )
    points, degree = layout(net, labels), net.degrees.to_numpy()
    areas = point_area(net.n_nodes) * np.clip(0.45 + 0.7 * degree / max(degree.mean(), 1), 0, 8)
    ax = canvas(ax, (5.5, 5.5) if net.n_nodes <= 40 else (7.5, 7.5))
    draw_ties(ax, net, points, labels if colour_by is None else None)
    if net.directed and net.n_edges <= MOST_ARROWS:
        _draw_arrowheads(ax, net, points)
    scatter_groups(ax, points, labels, areas, "Community" if colour_by is None else str(colour_by))
    name_points(ax, points, net.nodes, degree, areas)
    ax.margins(0.08, 0.04)
    return finished(ax, fit)


def draw_ties(ax: Axes, net: Network, points: np.ndarray, labels: np.ndarray | None) -> None:
    """Ties within a community in its colour, and others in grey; of very many ties, a fixed sample."""
    pairs = np.unique(np.sort(np.column_stack(net.locate(net.edges)), axis=1), axis=0)
    pairs = np.random.default_rng(0).permutation(pairs)[:MOST_TIES_DRAWN]
    shade = np.full(len(pairs), len(COLOURS))
    if labels is not None and labels.any():
        shade = np.where(
            labels[pairs[:, 0]] == labels[pairs[:, 1]], labels[pairs[:, 0]] % len(COLOURS), shade
        )
    alpha = float(np.clip(7 / np.sqrt(len(pairs) + 1), 0.05, 0.6))
    colours = to_rgba_array(
        [*COLOURS, GREY], np.r_[np.full(len(COLOURS), min(1.6 * alpha, 0.7)), 0.7 * alpha]
    )
    width = 0.9 if len(pairs) <= 200 else 0.6 if len(pairs) <= 3000 else 0.3
    lines = LineCollection(list(points[pairs]), colors=colours[shade], linewidths=width, zorder=1)
    ax.add_collection(lines).set_rasterized(len(pairs) > MOST_VECTORS)


def _draw_arrowheads(ax: Axes, net: Network, points: np.ndarray) -> None:
    tail, head = (points[ends] for ends in net.locate(net.edges))
    way = (head - tail) / np.maximum(np.linalg.norm(head - tail, axis=1, keepdims=True), 1e-9)
    shape: dict[str, Any] = {
        "width": 0.01,
        "headwidth": 5,
        "headlength": 8,
        "headaxislength": 7,
        "minlength": 0,
    }
    at = tail + 0.75 * (head - tail)
    ax.quiver(
        *at.T, *way.T, color=GREY, angles="xy", units="inches", scale=12.5, pivot="mid", zorder=2, **shape
    )
