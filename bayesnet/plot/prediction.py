"""How well a fit predicts ties: calibration and the ROC curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import beta

from bayesnet.data import as_network
from bayesnet.data.ties import pair_keys
from bayesnet.errors import InputError
from bayesnet.evaluation import metrics
from bayesnet.evaluation.candidates import outcome, tie_probability
from bayesnet.plot.style import FAINT, SMALL, axes, colour, keep_literal, marker
from bayesnet.result import LinkResult

MOST_NODES, CORE_NODES = 1700, 1000
CURVE_POINTS = 600


def calibration(fit: Any, truth: Any = None, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """The share of pairs that are tied against their predicted probability, in ten bins with 90% intervals.

    `truth` is the network before pairs were hidden from the fit, and those pairs are scored. Without it
    the fit is scored on its own data, which flatters it. Give the same `ax` to draw several fits together.
    """
    tied, probability = _scored(fit, truth)
    bins = metrics.calibration(tied, probability)
    ties = bins["observed"] * bins["pairs"]
    low, high = beta.ppf([[0.05], [0.95]], ties + 0.5, bins["pairs"] - ties + 0.5)  # Jeffreys
    ax, look = _unit_square(ax, fit, truth)
    ax.vlines(bins["predicted"], low, high, color=colour(look), lw=1, alpha=0.6)
    style: dict[str, Any] = {"color": colour(look), "marker": marker(look), "markersize": 4.5, "lw": 1}
    ax.plot(bins["predicted"], bins["observed"], label=label or _name(fit), **style)
    ax.set(xlabel="Predicted probability", ylabel="Share of pairs tied")
    return _with_legend(ax)


def roc(fit: Any, truth: Any = None, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """The ROC curve, with the area under it. The arguments are those of `calibration`."""
    tied, probability = _scored(fit, truth)
    if tied.all() or not tied.any():
        raise InputError("An ROC curve needs both ties and non-ties among the pairs. Hide some of each.")
    found, false = (
        np.r_[0, tally.cumsum() / tally.sum()] for tally in metrics.tally_by_score(tied, probability, None)
    )
    kept = np.unique(np.searchsorted(found + false, np.linspace(0, 2 - 1e-9, CURVE_POINTS)))
    ax, look = _unit_square(ax, fit, truth)
    name = f"{label or _name(fit)}: AUC {metrics.auc(tied, probability):.3f}"
    ax.plot(
        false[kept], found[kept], color=colour(look), linestyle=("-", "--", "-.", ":")[look % 4], label=name
    )
    ax.set(xlabel="Share of non-ties predicted", ylabel="Share of ties predicted")
    return _with_legend(ax)


def _scored(fit: Any, truth: Any) -> tuple[np.ndarray, np.ndarray]:
    """Whether each pair is tied, and the probability that the fit gives it."""
    if not isinstance(fit, LinkResult):
        raise InputError(f"This figure needs a fit to a network, not a {type(fit).__name__}.")
    if outcome(fit) == "real":
        raise InputError(
            f"{fit.model!r} gives every pair a value, and no probability of a tie. Use fit.check()."
        )
    net, size = fit.network, fit.network.n_nodes
    known = net if truth is None else as_network(truth)
    if truth is None:
        some = np.sort(
            np.argsort(-net.degrees.to_numpy(), kind="stable")[: size if size <= MOST_NODES else CORE_NODES]
        )
        sources, targets = np.repeat(some, some.size), np.tile(some, some.size)
        wanted = net.can_tie(sources, targets) & (net.directed | (sources < targets))
        sources, targets = there = sources[wanted], targets[wanted]
    else:
        (sources, targets), there = net.locate(net.unobserved), known.locate(net.unobserved)
    observed = ~np.isin(_keys(known, *there), _keys(known, *known.locate(known.unobserved)))
    if not observed.any():
        raise InputError(
            "No pair of `truth` was hidden from the fit. Fit net.hide(pairs), and give net as truth."
        )
    tied = np.isin(_keys(known, *there), _keys(known, *known.locate(known.edges)))
    return tied[observed], tie_probability(fit, sources[observed], targets[observed])


def _keys(net: Any, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return pair_keys(sources, targets, net.n_nodes, net.directed)


def _name(fit: LinkResult) -> str:
    return type(fit.model).__name__ + (", approximate" if getattr(fit, "approximate", False) else "")


def _unit_square(ax: Axes | None, fit: Any, truth: Any) -> tuple[Axes, int]:
    """The axes, and how many fits they already show."""
    ax = axes(ax, (4.2, 4.2))
    drawn = len(ax.get_legend_handles_labels()[0])
    if not drawn:
        ax.plot([0, 1], [0, 1], color=FAINT, lw=1, zorder=0)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    seen = "Pairs that the fit saw" + (
        f", among {CORE_NODES:,} hubs" if fit.network.n_nodes > MOST_NODES else ""
    )
    ax.set_title(seen if truth is None else "Pairs hidden from the fit", fontsize=SMALL + 2)
    return ax, drawn


def _with_legend(ax: Axes) -> Axes:
    ax.legend(loc="lower right", frameon=False, fontsize=SMALL + 1)
    return keep_literal(ax)
