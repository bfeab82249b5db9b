"""The strata's estimates, against the NumPyro program's own log density."""

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from numpyro.infer.util import log_density

import bayesnet as bn
from bayesnet.compiling import call
from bayesnet.data.louvain import louvain_levels
from bayesnet.data.records import Records
from bayesnet.inference.approximate.estimate import Sample
from bayesnet.inference.approximate.strata import Strata
from bayesnet.inference.target import Target
from tests.proofs.cases import mean_and_error

SIZE, SAMPLES = 203, 200
COVARIATES = [bn.Sender("age"), bn.Same("team")]
CASES = {
    "blocks, many hidden": (bn.NESBM(3), True, False, 3000),
    "reciprocity and covariates": (bn.LPCM(2, reciprocity=True, covariates=COVARIATES), True, False, 60),
    "undirected counts": (bn.NESBM(2, family="negative_binomial"), False, False, 60),
    "two modes, real weights": (bn.AME(family="gaussian"), False, True, 0),
}


def network(directed, two_mode=False, hidden=0, size=SIZE):
    """Sparse and lopsided, so that most strata stand for several nodes."""
    random = np.random.default_rng(0)
    modes = np.arange(size) % 3 == 0 if two_mode else None
    ties = random.random((size, size)) < np.linspace(6, 0.1, size)[:, None] / size
    ties &= modes[:, None] != modes if two_mode else ~np.eye(size, dtype=bool)
    sources, targets = np.nonzero(ties if directed else np.triu(ties))
    records = Records(pd.RangeIndex(size), sources, targets, random.geometric(0.4, sources.size), modes=modes)
    net = bn.Network.from_records(records, directed).hide(random.integers(size, size=(hidden, 2)))
    return net.with_node_data(age=random.normal(40, 9, size), team=np.arange(size) % 3)


def strata_of(ties):
    return Strata.of(ties, louvain_levels(ties.strength, np.random.default_rng(0)))


def estimates(target, strata, coordinates, labels):
    def one(key):
        (factors, family, _), pull_back = target.linearised(coordinates, target.nodes(labels))
        sample = Sample(key, target, strata, factors)
        (gradient,) = pull_back((*sample.gradient(family), jnp.zeros(())))
        return jnp.append(gradient, sample.log_likelihoods(factors, family).sum() / 2)

    return jax.lax.map(one, jax.random.split(jax.random.key(0), SAMPLES))


@pytest.mark.parametrize("case", CASES)
def test_the_log_likelihood_and_its_gradient_are_unbiased(case):
    model, *kind = CASES[case]
    net, random = network(*kind), np.random.default_rng(1)
    bound, ties = model.bind(net)
    target = Target(bound, SIZE, net.directed)
    coordinates = np.float32(0.4 * random.normal(size=target.dimension))
    labels, shares = (
        random.integers(bound.communities, size=SIZE),
        np.ones(bound.communities) / bound.communities,
    )

    def truth(coordinates):
        sites = target.values(coordinates) | {"community": labels, "proportions": shares}
        trace = log_density(bound.sample, (ties, ties.outcome), {}, sites)[1]
        return sum(
            site["fn"].log_prob(site["value"]) for name, site in trace.items() if name.endswith("ties")
        )

    value, gradient = jax.jit(jax.value_and_grad(truth))(coordinates)
    exact, drawn = np.append(gradient, value), call(estimates, target, strata_of(ties), coordinates, labels)
    mean, error = mean_and_error(drawn)
    assert error[-1] > 1e-5 * abs(value), "nothing was sampled"
    assert error[-1] < 2e-3 * abs(value), "the test could not see a bias"
    assert np.abs((mean - exact) / (error + 1e-4 * (1 + np.abs(exact)))).max() < 5


def test_strata_grow_with_the_ties_and_not_with_the_pairs():
    small, large = (strata_of(bn.AME().bind(network(True, size=size))[1]).chunks for size in (500, 5000))
    assert large < 12 * small
