"""Leave-one-out cross-validation over pairs, from the draws of one fit."""

import math
from typing import Any

import numpy as np
import xarray as xr

from bayesnet.data.notices import notify
from bayesnet.diagnostics.mixing import bulk_ess
from bayesnet.diagnostics.psis import LEAST_DRAWS, leave_one_out
from bayesnet.errors import InputError
from bayesnet.models.draws import Draws
from bayesnet.models.ties import Ties

MOST_DRAWS, MOST_VALUES, LEAST_THINNED = 8000, 10**9, 500
SAMPLED_PAIRS = 200_000
PAIRS_A_STEP = 256  # so that the smoothing's arrays stay in the cache


def pairwise_loo(draws: Draws, ties: Ties) -> Any:
    """ArviZ's `ELPDData` for the observed pairs, listed row by row and an undirected one once.

    Under reciprocity one direction of a pair is left out at a time, and predicted given the other.
    A large network gives a sample of its core's pairs.
    """
    sources, targets = _pairs(ties)
    draws = thinned(draws, sources.size)
    left_out, left_in, shapes = pointwise_loo(draws, ties, sources, targets)
    count = draws.log_likelihood.size
    good_k = min(1 - 1 / math.log10(count), 0.7)
    elpd, error = float(left_out.sum()), math.sqrt(left_out.size * left_out.var())
    penalty, pointwise = float(left_in.sum()) - elpd, xr.DataArray(left_out, dims="pair")

    from arviz_stats.utils import ELPDDataLOO

    return ELPDDataLOO(
        elpd=elpd,
        se=error,
        p=penalty,
        elpd_i=pointwise,
        n_samples=count,
        n_data_points=left_out.size,
        scale="log",
        pareto_k=xr.DataArray(shapes, dims="pair"),
        good_k=good_k,
        warning=bool((shapes > good_k).any()),
    )


def _pairs(ties: Ties) -> tuple[np.ndarray, np.ndarray]:
    """They depend on the network alone, so that two models' can be compared."""
    core = ties.core
    sources, targets = ties.among(core).observed_pairs()
    if core.size == ties.size:
        return sources, targets
    some = np.sort(np.random.default_rng(0).permutation(sources.size)[:SAMPLED_PAIRS])
    notify(
        f"Leave-one-out covers {some.size:,} pairs among the {core.size:,} nodes with most ties. bn.compare covers all."
    )
    return core[sources[some]], core[targets[some]]


def pointwise_loo(draws: Draws, ties: Ties, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """`leave_one_out` for these observed pairs, a block of them at a time."""
    count = draws.log_likelihood.size
    if count < LEAST_DRAWS:
        raise InputError(
            f"Leave-one-out needs at least {LEAST_DRAWS} draws, and there are {count}. Draw more."
        )
    efficiency, result = relative_efficiency(draws), np.empty((3, sources.size))
    for place, block in draws.log_likelihood_blocks(ties, sources, targets):
        by_draw = block.reshape(count, -1)
        steps = (
            by_draw[:, start : start + PAIRS_A_STEP] for start in range(0, by_draw.shape[1], PAIRS_A_STEP)
        )
        result[:, place] = np.hstack(
            [leave_one_out(np.ascontiguousarray(step.T), efficiency) for step in steps]
        )
    return result


def relative_efficiency(draws: Draws) -> float:
    """Of the total log-likelihood. It sets only how much of the tail is smoothed."""
    total = draws.log_likelihood
    share = bulk_ess(total[..., None])[0] / total.size if total.shape[1] >= 4 else 1
    return float(np.clip(share, 0.1, 1))


def thinned(draws: Draws, pairs: int) -> Draws:
    """Evenly spaced draws, few enough to bound a block's memory and the time taken on a large network."""
    return draws.thinned(int(np.clip(MOST_VALUES // max(pairs, 1), LEAST_THINNED, MOST_DRAWS)))
