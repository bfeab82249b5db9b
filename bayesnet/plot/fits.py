"""What the figures read from a fit."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bayesnet.errors import InputError
from bayesnet.plot.style import GREY, SMALL, keep_literal
from bayesnet.posterior import Posterior

PLOTTED_DRAWS = 1000


def posterior(fit: Any, figure: str) -> Posterior:
    if not isinstance(fit, Posterior):
        raise InputError(
            f"bn.plot.{figure} needs the fit of a Bayesian model, such as bn.fit(net, bn.NESBM(3)), "
            f"not a {type(fit).__name__}."
        )
    return fit


def with_communities(fit: Any, figure: str) -> Posterior:
    if posterior(fit, figure).draws.model.communities < 2:
        raise InputError(f"{fit.model!r} has no communities for bn.plot.{figure}. Fit two or more.")
    return fit


def finished(ax: Axes, fit: Any, core_only: bool = False) -> Axes:
    """With a note, if the fit is approximate or only a part of it is shown."""
    notes = ["Approximate posterior"] if getattr(fit, "approximate", False) else []
    if core_only and fit.ties.core.size < fit.ties.size:
        notes.append(f"The {fit.ties.core.size:,} nodes with most ties")
    if notes:
        ax.set_title(". ".join(notes), loc="right", fontsize=SMALL, color=GREY)
    return keep_literal(ax)


def site_draws(fit: Posterior, name: str, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(draw, node, ...) of a node site, and (draw, node): True where the node is in its reported community."""
    draws = fit.draws.thinned(PLOTTED_DRAWS).among(nodes)
    values, labels = (part.reshape(-1, *part.shape[2:]) for part in (draws.values[name], draws.labels))
    at_home = labels == fit.communities.to_numpy()[nodes]
    return values.astype(float), at_home | ~at_home.any(0)


def has_own_spaces(fit: Posterior) -> bool:
    """Whether positions mean something only within a community."""
    model = fit.draws.model
    return model.communities > 1 and any(
        term.symmetry and term.symmetry.per_community for term in model.terms
    )
