"""The unit-circle figure: every node at the direction of its position, with the ties as chords."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from scipy.optimize import isotonic_regression

from bayesnet.data import Network
from bayesnet.plot.fits import finished, has_own_spaces, posterior
from bayesnet.plot.graph import draw_ties
from bayesnet.plot.latent import planar_positions
from bayesnet.plot.style import FAINT, INK, SMALL, canvas, colour, scatter_groups, shown

ALL_NAMED, NAMED_IN_A_CROWD = 100, 48
LETTER_WIDTH = 0.56  # of a typical letter, as a share of the font's size
NAME_RADIUS = 1.13


def circle(fit: Any, *, ax: Axes | None = None) -> Axes:
    """Positions scaled to length 1. Within a community, the nearer two nodes are, the likelier a tie.

    Where each community has its own space, only angles within it have a meaning, so the communities are
    turned to face different ways. In a large network, the nodes with most ties are named.
    """
    fit = posterior(fit, "circle")
    net, core = fit.network, fit.ties.core
    labels, names = fit.communities.to_numpy()[core], net.nodes[core]
    if core.size < net.n_nodes:
        net = Network.from_adjacency(fit.ties.among(core).known, directed=net.directed)
    angles = np.angle(planar_positions(fit)[0] @ [1, 1j])
    degree = net.degrees.to_numpy()
    angles = _facing_apart(angles, labels) if has_own_spaces(fit) else angles
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    ax = canvas(ax, (5.5, 6) if net.n_nodes <= 40 else (7.5, 8))
    ax.add_patch(Circle((0, 0), 1, fill=False, color=FAINT, lw=0.8))
    draw_ties(ax, net, points, labels)
    # In a crowd, one community's markers would bury another's, so each lies just inside the last.
    inset = min(0.025, 0.15 / (1 + labels.max())) * labels[:, None] if net.n_nodes > 2 * ALL_NAMED else 0
    scatter_groups(ax, points * (1 - inset), labels)
    named = np.argsort(-degree, kind="stable")[: ALL_NAMED if net.n_nodes <= ALL_NAMED else NAMED_IN_A_CROWD]
    _name_around(ax, angles[named], [shown(node) for node in names[named]], labels[named])
    return finished(ax, fit, core_only=True)


def _facing_apart(angles: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The angles, with each community turned to where it lies least among the larger ones."""
    turns = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    nearness = np.cos(turns[:, None] - angles) - 1
    crowding = np.exp(3 * nearness) + 3 * np.exp(100 * nearness)  # of a side of the circle, and of one spot
    angles, crowd = angles.copy(), np.zeros(turns.size)
    for group in np.argsort(-np.bincount(labels), kind="stable"):
        own = crowding[:, labels == group].sum(1)
        step = np.argmin([crowd @ np.roll(own, step) for step in range(turns.size)])
        angles[labels == group] += turns[step]
        crowd += np.roll(own, step)
    return angles


def spread_angles(angles: np.ndarray, gap: float) -> np.ndarray:
    """The nearest angles, in the same order round the circle, that are at least `gap` apart."""
    order = np.argsort(angles % (2 * np.pi))
    # Three laps, so that the middle one feels its neighbours on both sides.
    laps = (angles[order] % (2 * np.pi) + 2 * np.pi * np.arange(3)[:, None]).ravel()
    steps = gap * np.arange(laps.size)
    return (isotonic_regression(laps - steps).x + steps).reshape(3, -1)[1][np.argsort(order)] - 2 * np.pi


def _name_around(ax: Axes, angles: np.ndarray, names: list[str], labels: np.ndarray) -> None:
    # In points. The layout will let the axes grow into most of their margins.
    half_width = 72 / ax.figure.dpi * min(0.575 * min(ax.bbox.size), 0.46 * min(ax.figure.bbox.size))
    longest = LETTER_WIDTH * max(map(len, names))
    spacing = (
        1.25 * len(names) / (1.6 * np.pi)
    )  # the radius, in font sizes, at which names fill 80% of the ring
    size = min(SMALL + 1 if len(names) <= 40 else SMALL - 1, half_width / (longest + max(spacing, longest)))
    radius = half_width - size * longest
    turned = spread_angles(angles, 1.25 * size / radius)
    for name, angle in zip(names, turned, strict=True):
        left = np.cos(angle) < 0
        ax.text(
            NAME_RADIUS * np.cos(angle),
            NAME_RADIUS * np.sin(angle),
            name,
            rotation=np.degrees(angle) + 180 * left,
            rotation_mode="anchor",
            ha="right" if left else "left",
            va="center",
            fontsize=size,
            color=INK,
            in_layout=False,
        )
    along = np.linspace(0, 1, 8)
    swing = (turned - angles + np.pi) % (2 * np.pi) - np.pi
    leaders = (1.015 + (NAME_RADIUS - 1.025) * along) * np.exp(
        1j * (angles[:, None] + swing[:, None] * along)
    )
    lines = np.stack([leaders.real, leaders.imag], axis=-1)
    ax.add_collection(LineCollection(list(lines), colors=[colour(label) for label in labels], linewidths=0.6))
    limit = NAME_RADIUS * half_width / radius
    ends = (
        NAME_RADIUS + (limit - NAME_RADIUS) * LETTER_WIDTH * np.array(list(map(len, names))) / longest
    ) * np.sin(turned)
    ax.update_datalim([(-limit, min(ends.min(), -1.1) - 0.04), (limit, max(ends.max(), 1.1) + 0.04)])
