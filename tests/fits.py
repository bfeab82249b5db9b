"""One small network and its fits, shared so that few sweeps are compiled."""

import warnings
from functools import cache

import numpy as np

import bayesnet as bn

SIZE = 36
TRUTH = np.arange(SIZE) % 3  # interleaved, so that a result in the wrong order shows
NAMES = [f"n{at:02}" for at in np.random.default_rng(0).permutation(SIZE)]
MODEL = bn.NESBM(3)


@cache
def planted(seed=0):
    """Three dense communities. Community 0 also sends to community 1, which does not send back."""
    rates = np.array([[0.85, 0.3, 0.02], [0.02, 0.8, 0.02], [0.02, 0.02, 0.75]])
    ties = np.random.default_rng(seed).random((SIZE, SIZE)) < rates[TRUTH[:, None], TRUTH]
    np.fill_diagonal(ties, False)
    return bn.Network.from_adjacency(ties.astype(int), directed=True, nodes=NAMES)


def short_fit(net, model=MODEL, **settings):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bn.ConvergenceWarning)
        return bn.fit(net, model, **{"warmup": 40, "draws": 40, "chains": 2, "progress": False} | settings)


@cache
def default_fit():
    return bn.fit(planted(), MODEL, progress=False)
