"""Predictive checks: the data against replicates."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, NullLocator

from bayesnet.diagnostics.predictive import PredictiveCheck, figure
from bayesnet.errors import InputError
from bayesnet.plot import style
from bayesnet.plot.fits import posterior
from bayesnet.plot.style import ALARM, BLUE, FAINT, GREY, INK, SMALL, axes

BAND = "#A9CDE6"
BINS = 24
MARKS: dict[bool, dict[str, Any]] = {
    False: {"marker": "o", "markersize": 4},
    True: {"marker": "X", "markersize": 7},
}
COUNTED = {"shared partners": "Pairs", "path length": "Pairs"}


def checks(check: Any, *, ax: Axes | None = None) -> Axes:
    """One row a statistic, each on its own scale: the replicates' histogram, and the observed value."""
    check = _as_check(check)
    table = check.table
    ax = axes(ax, (6, 0.9 + 0.45 * len(table)))
    for row, (name, statistic) in enumerate(table.iterrows()):
        shade = ALARM if statistic["flagged"] else INK
        tip = _draw_row(ax, row + 0.35, check.replicates[name].to_numpy(), statistic["observed"], shade)
        ax.plot(*tip, color=shade, **MARKS[bool(statistic["flagged"])])
        _write_row(
            ax,
            row + 0.1,
            figure(statistic["observed"]),
            f"{figure(statistic['lower'])} to {figure(statistic['upper'])}",
            shade,
        )
    _write_row(ax, -0.6, "Observed", "95% of replicates", INK)
    ax.set_yticks(np.arange(len(table)) + 0.1, [name.capitalize() for name in table.index])
    ax.set(xticks=[], xlim=(-0.03, 1.06), ylim=(len(table) - 0.5, -0.9))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    handles = [
        Patch(color=BAND, label=f"Replicates from the {check.source}. {check.scope}".strip(". ")),
        Line2D([], [], color=INK, lw=0, label="Observed", **MARKS[False]),
        Line2D([], [], color=ALARM, lw=0, label="Flagged", **MARKS[True]),
    ]
    ax.legend(
        handles=handles,
        loc="upper center",
        bbox_to_anchor=(0.6, 0),
        ncols=3,
        frameon=False,
        fontsize=SMALL,
        handletextpad=0.4,
        columnspacing=1,
    )
    return ax


def _draw_row(ax: Axes, floor: float, drawn: np.ndarray, observed: float, shade: str) -> tuple[float, float]:
    """A histogram from x = 0 to 1, and a pole at the observed value. Returns the pole's tip."""
    drawn = drawn[np.isfinite(drawn)]
    low, high = np.min(drawn, initial=observed), np.max(drawn, initial=observed)
    if high == low or (high - low < BINS and (drawn == drawn.round()).all()):  # one bar a value
        spare = max(0, (BINS / 2 - (high - low)) // 2)
        edges = np.arange(low - spare - 0.5, high + spare + 1)
    else:
        edges = np.linspace(
            low, high, 2 * BINS + 1 if drawn.size and np.ptp(drawn) < (high - low) / 2 else BINS + 1
        )
    counts, width = np.histogram(drawn, edges)[0], edges[-1] - edges[0]
    heights = floor - 0.7 * counts / max(int(counts.max()), 1)
    ax.stairs(heights, (edges - edges[0]) / width, baseline=floor, fill=True, color=BAND, lw=0)
    ax.plot([0, 1], [floor, floor], color=FAINT, lw=0.6)
    at = (observed - edges[0]) / width
    ax.plot([at, at], [floor, floor - 0.55], color=shade, lw=1.2)
    return at, floor - 0.55


def _write_row(ax: Axes, height: float, observed: str, band: str, shade: str) -> None:
    for text, offset, ink in (observed, 4, shade), (band, 56, GREY):
        ax.annotate(
            text,
            (1.05, height),
            (offset, 0),
            textcoords="offset points",
            color=ink,
            size=SMALL + 1,
            va="center",
        )


def distribution(check: Any, name: str, *, ax: Axes | None = None) -> Axes:
    """How many have each value or more, in the data and in 95% of replicates. `name` is, say, "in-degree"."""
    check = _as_check(check)
    if name not in check.distributions:
        raise InputError(
            f"There is no distribution {name!r}. Choose from: {', '.join(check.distributions) or 'none'}."
        )
    table = check.distributions[name].iloc[1 if name == "path length" else 0 :]
    table = table[table[["observed", "upper"]].max(axis=1) > 0]
    ax = axes(ax, (3.6, 3))
    ax.fill_between(
        table.index, table["lower"], table["upper"], step="mid", color=BAND, lw=0, label="95% of replicates"
    )
    ax.step(table.index, table["median"], where="mid", color=BLUE, lw=0.8, label="Their median")
    ax.step(table.index, table["observed"], where="mid", color=INK, lw=1.3, label="Observed")
    if table["observed"].max() > 200:  # or the tail would be too thin to see
        ax.set(yscale="log", ylim=(0.8, None))
        ax.yaxis.set(major_formatter="{x:,.0f}", minor_locator=NullLocator())
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.set_xlabel(name.capitalize(), fontsize=SMALL + 1)
    ax.set_ylabel(f"{COUNTED.get(name, 'Nodes')} with this or more", fontsize=SMALL + 1)
    ax.legend(frameon=False, fontsize=SMALL - 1, loc="best")
    return ax


def check_panels(check: Any) -> np.ndarray:
    """A new figure with `checks` beside every `distribution`. Returns all the axes."""
    check = _as_check(check)
    if not check.distributions:
        return np.array([checks(check)])
    page = style.figure((10.5, 4.8))
    grid = page.add_gridspec(2, 3, width_ratios=(1, 1, 1))
    panels = [checks(check, ax=page.add_subplot(grid[:, 0]))]
    for at, name in enumerate(check.distributions):
        panels.append(distribution(check, name, ax=page.add_subplot(grid[at // 2, 1 + at % 2])))
        if at:
            panels[-1].legend().remove()
    return np.array(panels)


def _as_check(check: Any) -> PredictiveCheck:
    return check if isinstance(check, PredictiveCheck) else posterior(check, "checks").check()
