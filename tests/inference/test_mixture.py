from dataclasses import dataclass
from itertools import product

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.special import logsumexp

import bayesnet as bn
from bayesnet.inference.mixture import Mixture, is_mixture
from bayesnet.inference.target import Heat, State, Target
from bayesnet.models.blocks import Intercept
from bayesnet.models.geometry import ClusteredDistance
from bayesnet.models.sociality import Sociality


@pytest.mark.parametrize("equal_spreads", [False, True])
def test_the_summed_prior_is_the_sum_over_every_labelling(equal_spreads):
    target = Target(bn.LPCM(2, 3, equal_spreads=equal_spreads).expand(True), 3, True)
    log_shares = np.log([0.8, 0.2])
    mixture = Mixture(target, log_shares, log_shares[:, None])

    def excess(coordinates):
        parts = target.split(jnp.asarray(coordinates))
        terms = [
            target.evaluate(parts, target.nodes(labels))[1]["position"].sum() + log_shares[labels].sum()
            for labels in map(np.array, product(range(2), repeat=3))
        ]
        return mixture.log_priors(parts)["position"].sum() - logsumexp(terms)

    points = np.random.default_rng(0).normal(size=(3, target.dimension))
    # The normal's constant is left out: half of log(2 pi) for each of nine coordinates.
    np.testing.assert_allclose([excess(point) for point in points], 4.5 * np.log(2 * np.pi), atol=1e-3)


@pytest.mark.parametrize("held", [False, True])
def test_unused_communities_stay_empty_and_held_labels_stay(held):
    target, random = Target(bn.LPCM(4).expand(True), 60, True), np.random.default_rng(0)
    state = State(jnp.asarray(random.normal(size=target.dimension)), random.integers(3, size=60), 0.0)
    first, second = jax.random.split(jax.random.key(0))
    mixture = Mixture.draw(first, state, target, Heat(1.0, jnp.array([10.0, 10, 10, 0])), held)
    labels = mixture.draw_labels(second, state).labels
    slopes = jax.grad(lambda vector: mixture.log_priors(target.split(vector))["position"].sum())
    assert np.isfinite(slopes(state.coordinates)).all()
    assert labels.max() < 3
    assert (labels == state.labels).all() == held


def test_only_models_whose_use_of_the_labels_is_known_are_summed():
    @dataclass(frozen=True)
    class OwnClusters(ClusteredDistance):
        pass

    def summed(*terms):
        return is_mixture(Target(bn.Model([Intercept(), *terms], communities=3).expand(True), 9, True))

    assert summed(ClusteredDistance(3), Sociality())
    assert not summed(ClusteredDistance(2), Sociality())
    assert not summed(OwnClusters(3))
    assert not summed(ClusteredDistance(3), Sociality(between_only=True))
