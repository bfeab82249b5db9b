"""Names beside points: as many as fit without covering each other."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation

from bayesnet.plot.lettering import as_typed, shown
from bayesnet.plot.style import INK, SMALL, point_area

ALL_NAMED = 120  # nodes; in a larger network only the most prominent are
NAMED_IN_A_CROWD, FEW = 20, 30
# The places that a name can take, best first: beside its point, or further off at the end of a line.
SIDES = np.tile([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)], (4, 1))
DISTANCES = np.repeat([0, 9, 18, 30], 8)  # points
COST_OF_COVERING = 40  # another point, as a distance


def name_points(
    ax: Axes, points: np.ndarray, names: Any, priority: Any = None, areas: Any = None, panels: Any = None
) -> None:
    """Name (N, 2) points, those of higher `priority` first.

    `areas` are their markers'. `panels` is (N, 2, 2): the corners between which each name must stay.
    """
    count = len(points)
    chosen = np.arange(count) if priority is None else np.argsort(-np.asarray(priority, float), kind="stable")
    chosen = chosen[: count if count <= ALL_NAMED else NAMED_IN_A_CROWD]
    backing = {
        "boxstyle": "square,pad=0.1",
        "color": "white",
        "alpha": 0.85 if count > ALL_NAMED else 0.55,
        "lw": 0,
    }
    style: dict[str, Any] = {
        "size": SMALL + (1 if count <= FEW else -1),
        "color": INK,
        "ha": "center",
        "va": "center",
        "zorder": 5,
    }
    texts = [
        ax.annotate(shown(names[at]), points[at], (0, 0), textcoords="offset points", **style)
        for at in chosen
    ]
    for text in texts:
        as_typed(text).set(in_layout=False, bbox=backing)
    radii = np.sqrt(np.broadcast_to(point_area(count) if areas is None else areas, count)) / 2
    leaders = LineCollection([], colors=INK, linewidths=0.4, zorder=4, in_layout=False)
    ax.add_collection(leaders, autolim=False)
    ax.add_artist(_Placer(texts, radii[chosen], leaders, None if panels is None else panels[chosen]))


class _Placer(Artist):
    """Places the names just before they are drawn, when the final size and zoom of the axes are known."""

    def __init__(
        self, texts: list[Annotation], radii: np.ndarray, leaders: LineCollection, panels: Any
    ) -> None:
        super().__init__()
        self.set(zorder=0, in_layout=False)
        self._texts, self._radii, self._leaders, self._panels = texts, radii, leaders, panels

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes is not None
        unit, to_page = float(np.asarray(renderer.points_to_pixels(1.0))), self.axes.transData
        centres = to_page.transform([text.xy for text in self._texts]) / unit
        taken, lines = np.empty((0, 4)), []  # the middle and the half-size of each name placed
        for at, (text, centre, radius) in enumerate(zip(self._texts, centres, self._radii, strict=True)):
            font = text.get_fontproperties()
            width = renderer.get_text_width_height_descent(text.get_text(), font, ismath=False)[0] / unit
            half = np.array([width / 2 + 1, 0.6 * font.get_size_in_points()])
            ends = centre + SIDES * ((radius + 1 + DISTANCES) / np.hypot(*SIDES.T))[:, None]
            middles = ends + SIDES * half
            low, high = (
                self.axes.bbox.get_points() if self._panels is None else to_page.transform(self._panels[at])
            ) / unit
            allowed = ((middles - half >= low) & (middles + half <= high)).all(1)
            allowed &= ~_overlaps(middles, half, taken[:, :2], taken[:, 2:]).any(1)
            allowed &= ~_overlaps((centre + ends) / 2, 0, taken[:, :2], taken[:, 2:]).any(1) | (
                DISTANCES == 0
            )
            covered = _overlaps(middles, half, centres, 0.8 * self._radii[:, None]).sum(1)
            if len(centres) > FEW:  # among many, a name is not worth a hidden point or a long line
                allowed &= (covered == 0) & (DISTANCES.max() > DISTANCES)
            best = np.argmin(np.where(allowed, DISTANCES + COST_OF_COVERING * covered, np.inf))
            text.set_visible(bool(allowed[best]))
            if allowed[best]:
                text.xyann = tuple(middles[best] - centre)
                taken = np.vstack([taken, [*middles[best], *half]])
                if DISTANCES[best]:
                    lines.append(to_page.inverted().transform(unit * np.array([centre, ends[best]])))
        self._leaders.set_segments(lines)


def _overlaps(middles: np.ndarray, half: Any, others: np.ndarray, their_half: np.ndarray) -> np.ndarray:
    return (np.abs(middles[:, None] - others) < half + their_half).all(2)
