"""The models and networks that the proofs share, so that they share compiled code too."""

from functools import cache

import numpy as np
import pytest

import bayesnet as bn
from bayesnet.inference.target import Target
from bayesnet.models.pairs import Ties

LIMIT = 4.5  # standard errors: a right sampler passes it on all but 7 statistics in a million

# Narrow, so that ties are uncertain, and all different and off 1, so that a mix-up shows.
PRIORS = bn.Priors(concentration=1.5, within=1.2, between=1.6, sociality=0.7, position=1.4, reciprocity=1.1)
PUBLISHED = bn.NESBM(3, priors=PRIORS)
OTHERS = {
    "NESBM-corrected-learned": bn.NESBM(3, degree_corrected=True, learn_scales=True, priors=PRIORS),
    "NESBM-reciprocal": bn.NESBM(4, 3, reciprocity=True, priors=PRIORS),
    "SBM": bn.SBM(3, priors=PRIORS),
    "LPM": bn.LPM(priors=PRIORS),
    "LPM-line": bn.LPM(1, priors=PRIORS),
    "LSM": bn.LSM(priors=PRIORS),
    "LPCM": bn.LPCM(3, priors=PRIORS),
    "AME": bn.AME(priors=PRIORS),
}

both_directions = pytest.mark.parametrize("directed", [True, False], ids=["directed", "undirected"])


def other_models(*quick):
    """Each of `OTHERS` in each direction that it allows. Those not named are left to the thorough run."""
    return [
        pytest.param(model, directed, id=label, marks=() if label in quick else pytest.mark.thorough)
        for name, model in OTHERS.items()
        for directed in ([True] if model.reciprocity else [True, False])
        for label in [f"{name}-{'directed' if directed else 'undirected'}"]
    ]


def target_of(model, directed, size=5):
    return Target(model.expand(directed), size, directed)


@cache
def network(size, directed):
    """Lopsided ties. Of the unobserved pairs, one is so both ways and the others one way if directed."""
    ties = np.random.default_rng(size).random((size, size)) < np.linspace(0.8, 0.15, size)[:, None]
    ties = ties & ~np.eye(size, dtype=bool) if directed else np.triu(ties, 1) | np.triu(ties, 1).T
    hidden = [(0, 1), *((node, node - 2) for node in range(4, size, 3))]
    net = bn.Network.from_adjacency(ties.astype(int), directed=directed)
    return net.hide([*hidden, (1, 0)] if directed else hidden)


def ties_of(target):
    return Ties.of(network(target.size, target.directed))


def mean_and_error(samples):
    """The mean of independent samples along the first axis, and its standard error."""
    samples = np.asarray(samples, float)
    return samples.mean(0), samples.std(0, ddof=1) / np.sqrt(len(samples))


def worst(scores):
    """The largest of these named scores in size. It is NaN if any is."""
    return np.abs(list(scores.values())).max()


def counted_pairs(target):
    """True for each observed pair, an undirected one once."""
    observed = ties_of(target).observed.astype(bool)
    return observed if target.directed else np.triu(observed)
