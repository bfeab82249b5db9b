"""One small network and its fits, shared so that few sweeps are compiled."""

import warnings
from functools import cache

import numpy as np
from scipy.special import expit

import bayesnet as bn

SIZE = 60
TRUTH = np.arange(SIZE) % 3  # interleaved, so that a result in the wrong order shows
NAMES = [f"n{at:02}" for at in np.random.default_rng(0).permutation(SIZE)]
MODEL = bn.NESBM(3)


@cache
def planted(seed=0):
    """Three rings of neighbours. Community 0 also sends to community 1, which does not send back."""
    random = np.random.default_rng(seed)
    angles = 2 * np.pi * np.arange(SIZE) / SIZE
    between = np.array([[0, 0.25, 0.02], [0.02, 0, 0.02], [0.02, 0.02, 0]])[TRUTH[:, None], TRUTH]
    rates = np.where(TRUTH[:, None] == TRUTH, expit(1 + 4 * np.cos(angles[:, None] - angles)), between)
    ties = random.random((SIZE, SIZE)) < rates
    np.fill_diagonal(ties, False)
    return bn.Network.from_adjacency(ties.astype(int), directed=True, nodes=NAMES)


def short_fit(net, model=MODEL, **settings):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bn.ConvergenceWarning)
        return bn.fit(net, model, **{"warmup": 40, "draws": 40, "chains": 2, "progress": False} | settings)


@cache
def default_fit():
    return bn.fit(planted(), MODEL, progress=False)
