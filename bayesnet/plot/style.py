"""What all figures share: their frame, and colours and markers that colour-blind readers can tell apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bayesnet.plot.lettering import keep_literal, shown
from bayesnet.process import SETTINGS

__all__ = ["axes", "colour", "keep_literal", "marker", "scatter_groups", "shown"]

# Okabe and Ito's palette, with olive for its yellow, which is too faint on white.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#333333", "#999933")
MARKERS = "os^DvPX"  # seven against eight colours, so that 56 groups all differ
BLUE, ALARM, INK, GREY, FAINT = COLOURS[0], COLOURS[5], "#222222", "#777777", "#CCCCCC"
SMALL = 8  # points
MOST_VECTORS = 1500  # a layer with more marks than this is drawn as an image, to keep files small
LEGEND_COLUMNS, MOST_IN_LEGEND = 6, 30

_OFF_SCREEN = ContextVar("off_screen", default=False)


class TextFigure(Figure):
    """A figure whose text stays text in SVG and PDF files, with no change to the user's own settings."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with SETTINGS, mpl.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
            super().savefig(*arguments, **options)


@contextmanager
def off_screen() -> Iterator[None]:
    """Figures made within the block are unknown to pyplot, so no notebook or window shows them."""
    token = _OFF_SCREEN.set(True)
    try:
        yield
    finally:
        _OFF_SCREEN.reset(token)


def figure(size: tuple[float, float]) -> Figure:
    if _OFF_SCREEN.get():
        return TextFigure(size, layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained", FigureClass=TextFigure)


def axes(ax: Axes | None, size: tuple[float, float] = (6, 4.5)) -> Axes:
    """The user's axes, or those of a new figure of this size in inches."""
    ax = figure(size).add_subplot() if ax is None else ax
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=SMALL + 1)
    return ax


def canvas(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """Axes for a drawing: equal scales, and no frame."""
    ax = axes(ax, size)
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", "datalim")  # axes that shrank would mislead the layout, which then cuts text off
    ax.margins(0)
    ax.spines[:].set_visible(False)
    return ax


def colour(group: int) -> str:
    return COLOURS[group % len(COLOURS)]


def marker(group: int) -> str:
    return MARKERS[group % len(MARKERS)]


def point_area(count: int) -> float:
    return float(np.clip(450 / np.sqrt(max(count, 1)), 3, 80))


def scatter_groups(
    ax: Axes, points: np.ndarray, labels: Any = None, areas: Any = None, title: str = "Community"
) -> None:
    """Draw (N, 2) points with a colour and a marker for each label, and a legend under the axes.

    Small whole numbers are their own colours, so that a community looks the same in every figure.
    """
    labels = np.zeros(len(points), int) if labels is None else labels
    codes, groups = pd.factorize(pd.Series(labels), sort=True, use_na_sentinel=False)
    numbered = groups.dtype.kind in "iu" and groups.min() >= 0 and groups.max() < len(COLOURS) * len(MARKERS)
    areas = np.broadcast_to(point_area(len(points)) if areas is None else areas, len(points))
    handles = []
    for code, group in enumerate(groups):
        look, members = group if numbered else code, codes == code
        style: dict[str, Any] = {"marker": marker(look), "color": colour(look)}
        ax.scatter(
            points[members, 0],
            points[members, 1],
            s=areas[members],
            edgecolors="white",
            linewidths=np.sqrt(areas.mean()) / 14,
            zorder=3,
            rasterized=len(points) > MOST_VECTORS,
            **style,
        )
        handles.append(Line2D([], [], linestyle="", label=f"{shown(group)} ({members.sum():,})", **style))
    if 1 < len(groups) <= MOST_IN_LEGEND:
        ax.legend(
            handles=handles,
            title=f"{title} (nodes)",
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=4.5 if len(ax.get_xticks()) else 0.5,
            ncols=min(len(groups), LEGEND_COLUMNS),
            frameon=False,
            fontsize=SMALL + 1,
            title_fontsize=SMALL + 1,
            handletextpad=0.1,
            columnspacing=1,
        )
