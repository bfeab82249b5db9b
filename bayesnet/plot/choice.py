"""The scores behind a choice of size."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayesnet.plot.style import INK, SMALL, axes, colour, marker

KINDS = {False: "Block model", True: "Degree-corrected"}


def selection(result: Any, *, ax: Axes | None = None) -> Axes:
    """What `bn.select` found: each candidate's score, with the standard error of its gap to the top one."""
    ax, table = axes(ax, (6, 4)), result.table
    settings = sorted(result.best, key=lambda name: table[name].nunique() == 1)
    across, *others = sorted(settings, key=lambda name: name == "degree_corrected")
    curves = table.groupby(others[0]) if others else [(None, table)]
    handles: list[Any] = []
    for at, (level, rows) in enumerate(curves):
        label = (
            level
            if level is None
            else KINDS[level]
            if "degree_corrected" in others
            else f"{others[0]} = {level}"
        )
        style: dict[str, Any] = {
            "color": colour(at),
            "marker": marker(at),
            "markersize": 4,
            "capsize": 2,
            "linewidth": 1.2,
        }
        curve = ax.errorbar(rows[across], rows["score"], rows["se"].fillna(0), label=label, **style)
        handles += [curve] if label else []
    chosen = table[table["chosen"]]
    ring: dict[str, Any] = {
        "marker": "o",
        "markersize": 12,
        "fillstyle": "none",
        "color": INK,
        "linestyle": "",
    }
    ax.plot(chosen[across], chosen["score"], **ring)
    ax.legend(handles=[*handles, Line2D([], [], label="Chosen", **ring)], frameon=False, fontsize=SMALL + 1)
    ax.set(xlabel=across.capitalize(), ylabel=result.criterion.capitalize(), xticks=table[across].unique())
    return ax
