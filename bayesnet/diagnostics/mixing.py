"""Rank-normalised split R-hat and bulk ESS (Vehtari et al., 2021), for many quantities at once.

They are ArviZ's figures. ArviZ takes seconds to import and loops over quantities, and the run loop asks often.
"""

import numpy as np
from numpyro.diagnostics import effective_sample_size, gelman_rubin
from scipy.special import ndtri
from scipy.stats import rankdata


def _normal_scores(draws: np.ndarray) -> np.ndarray:
    """(chain, draw, quantity) as the normal scores of their ranks, with each chain cut in two."""
    half = draws.shape[1] // 2
    halves = np.concatenate([draws[:, :half], draws[:, -half:]])
    count = halves.shape[0] * half
    twice_rank = 2 * rankdata(np.ascontiguousarray(halves.reshape(count, -1).T), axis=1)
    scores = ndtri((np.arange(1, 2 * count + 1) / 2 - 0.375) / (count + 0.25))
    return scores[np.nan_to_num(twice_rank, nan=1).astype(int) - 1].T.reshape(halves.shape)


def _moves(draws: np.ndarray) -> np.ndarray:
    return (draws != draws[:1, :1]).any((0, 1))


def rank_rhat(draws: np.ndarray) -> np.ndarray:
    """R-hat of each quantity in (chain, draw, quantity): 1 if frozen at one value, infinite if at several."""
    rhat, moving = np.ones(draws.shape[-1]), _moves(draws)
    if moving.any():
        values = draws[..., moving].astype(float)
        folded = np.abs(values - np.median(values, axis=(0, 1)))
        with np.errstate(divide="ignore", invalid="ignore"):
            rhat[moving] = np.fmax(gelman_rubin(_normal_scores(values)), gelman_rubin(_normal_scores(folded)))
    return np.where(np.isfinite(draws).all((0, 1)), np.nan_to_num(rhat, nan=1, posinf=np.inf), np.inf)


def bulk_ess(draws: np.ndarray) -> np.ndarray:
    """Effective sample size of each quantity in (chain, draw, quantity); all the draws if frozen at one value."""
    count = draws.shape[0] * draws.shape[1]
    ess, moving = np.full(draws.shape[-1], float(count)), _moves(draws)
    if moving.any():
        with np.errstate(divide="ignore", invalid="ignore"):
            time = count / effective_sample_size(_normal_scores(draws[..., moving]))
        ess[moving] = np.nan_to_num(count / np.maximum(time, 1 / np.log10(count)))
    return ess
