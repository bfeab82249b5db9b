"""What the figures read from a fit."""

from typing import Any

import numpy as np

from bayesnet.errors import InputError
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


def site_draws(fit: Posterior, name: str) -> tuple[np.ndarray, np.ndarray]:
    """(draw, N, ...) of a node site, thinned, and (draw, N): True where the node is in its reported community."""
    step = -(-fit.draws.log_likelihood.size // PLOTTED_DRAWS)
    values, labels = (
        part.reshape(-1, *part.shape[2:])[::step] for part in (fit.draws.values[name], fit.draws.labels)
    )
    at_home = labels == fit.communities.to_numpy()
    return values.astype(float), at_home | ~at_home.any(0)


def has_own_spaces(fit: Posterior) -> bool:
    """Whether positions mean something only within a community."""
    model = fit.draws.model
    return model.communities > 1 and any(
        term.symmetry and term.symmetry.per_community for term in model.terms
    )
