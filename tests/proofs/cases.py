"""The models and networks that the proofs share, so that they share compiled code too."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

import bayesnet as bn
from bayesnet.data.records import Records
from bayesnet.inference.target import Target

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
    "LPCM-equal-spreads": bn.LPCM(3, 3, degree_corrected=True, equal_spreads=True, priors=PRIORS),
    "AME": bn.AME(priors=PRIORS),
}

# One of each kind, made from the attributes that `network` gives. Some are lopsided where ties have a direction.
COVARIATES = (bn.Sender("age"), bn.Same("team"), bn.Receiver("rank"), bn.Difference("age"))
NARROW = {"priors": replace(PRIORS, effect=0.6), "degree_corrected": True}
OTHERS |= {
    "NESBM-negative-binomial-covariates": bn.NESBM(
        3, learn_scales=True, family="negative_binomial", covariates=COVARIATES, **NARROW
    ),
    "NESBM-reciprocal-covariates": bn.NESBM(3, reciprocity=True, covariates=COVARIATES, **NARROW),
    "NESBM-poisson": bn.NESBM(3, family="poisson", priors=PRIORS),
    "LSM-quadratic": bn.LSM(family="negative_binomial_2", priors=PRIORS),
    "AME-gaussian-covariates": bn.AME(family="gaussian", covariates=COVARIATES, **NARROW),
}
TWO_MODE = {
    "two-mode-SBM-poisson-covariates": bn.SBM(3, family="poisson", covariates=COVARIATES, **NARROW),
    "two-mode-NESBM": bn.NESBM(2, **NARROW),
    "two-mode-AME": bn.AME(priors=PRIORS),
}

both_directions = pytest.mark.parametrize("directed", [True, False], ids=["directed", "undirected"])
directed_unless_thorough = pytest.mark.parametrize(
    "directed", [True, pytest.param(False, marks=pytest.mark.thorough)], ids=["directed", "undirected"]
)


class TwoModeTarget(Target):
    """To the kernels a target like any other. Its network has two modes."""


def other_targets(size, *quick):
    """Each other model in each direction that it allows. Those not named are left to the thorough run."""
    return [
        pytest.param(
            partial(target_of, model, directed, size, name in TWO_MODE),
            id=label,
            marks=() if label in quick else pytest.mark.thorough,
        )
        for name, model in (OTHERS | TWO_MODE).items()
        for directed in ([True] if model.reciprocity else [True, False])
        for label in [f"{name}-{'directed' if directed else 'undirected'}"]
    ]


def target_of(model, directed, size=5, two_mode=False):
    bound = _bind(model.expand(directed, two_mode), size, directed, two_mode)[0]
    return (TwoModeTarget if two_mode else Target)(bound, size, directed)


@cache
def ties_of(target):
    return _bind(target.model, target.size, target.directed, isinstance(target, TwoModeTarget))[1]


def _bind(model, size, directed, two_mode):
    if model.covariates or model.effects:
        distance = np.random.default_rng(1).exponential(3, (size, size))
        covariates = [*COVARIATES, bn.Pair(distance if directed else distance + distance.T)]
        model = replace(model, covariates=covariates)
    return model.bind(network(size, directed, model.family.outcome, two_mode))


@cache
def network(size, directed, outcome="binary", two_mode=False):
    """Lopsided ties. Of the unobserved pairs, one is so both ways and the others one way if directed."""
    random = np.random.default_rng(size)
    ties = random.random((size, size)) < np.linspace(0.8, 0.15, size)[:, None]
    weights = {
        "binary": 1,
        "count": random.geometric(0.15, ties.shape),
        "real": random.normal(9, 7, ties.shape),
    }
    modes = np.arange(size) % 5 % 2 == 1 if two_mode else None
    ties = ties * weights[outcome] * (modes[:, None] != modes if two_mode else 1)
    sources, targets = np.nonzero(ties if directed else np.triu(ties))
    records = Records(pd.RangeIndex(size), sources, targets, ties[sources, targets], modes=modes)
    net = bn.Network.from_records(records, directed).with_node_data(
        age=random.normal(40, 9, size), rank=random.exponential(0.01, size), team=np.arange(size) % 3
    )
    hidden = [(0, 1), *((node, node - 2) for node in range(4, size, 3))]
    return net.hide([*hidden, (1, 0)] if directed else hidden)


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
