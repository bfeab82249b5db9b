import jax
import jax.numpy as jnp
import numpy as np
import pytest

import bayesnet as bn
from bayesnet.compiling import call
from bayesnet.inference.approximate import langevin
from bayesnet.inference.approximate.labels import move_labels
from bayesnet.inference.target import State, Target
from tests.inference.approximate.test_estimate import SIZE, network, strata_of

DEVIATIONS = np.repeat([0.01, 1.0, 3.0], 400)
INFORMED = np.repeat([1.0, 0.5, 0.05], 400)  # the likelihood's share of the curvature


def wander(noise):
    def gradient(key, coordinates):
        pull = -coordinates / DEVIATIONS
        error = noise * jax.random.normal(key, coordinates.shape)
        return jnp.stack([INFORMED * pull + error, (1 - INFORMED) * pull]) / DEVIATIONS

    def advance(carry, key):
        (coordinates, motion), keys = carry, jax.random.split(key, 4)
        motion = langevin.probe(keys[:2], gradient, coordinates, motion, 0.1)
        return langevin.step(keys[2:], gradient, coordinates, motion, 0.01), coordinates

    start = jnp.asarray(5 * DEVIATIONS), langevin.at_rest(DEVIATIONS.size)
    return jax.lax.scan(advance, start, jax.random.split(jax.random.key(0), 3000))[1]


@pytest.mark.parametrize("noise", [0.0, 1.0, 4.0])
def test_noisy_gradients_do_not_heat_a_normal_posterior(noise):
    """The steps are not exact, so 3% is allowed beyond the standard error."""
    spread = ((call(wander, noise)[1000:] / DEVIATIONS) ** 2).mean(0).reshape(3, -1)
    assert (np.abs(np.sqrt(spread.mean(1)) - 1) < 0.03 + 4 * spread.std(1) / np.sqrt(400)).all()
    assert spread[2].mean() > 1 - 4 * spread[2].std() / np.sqrt(400), "a learned scale would collapse"


def relabelled(target, strata, state):
    keys = jax.random.split(jax.random.key(0), 400)
    return jax.lax.map(lambda key: move_labels(key, state, target, strata).labels, keys)


def test_cluster_labels_follow_the_mixture_s_closed_form():
    random, (model, ties) = np.random.default_rng(0), bn.LPCM(3).bind(network(True))
    target = Target(model, SIZE, True)
    coordinates, labels = np.float32(0.5 * random.normal(size=target.dimension)), np.arange(SIZE) % 5 % 3
    drawn = call(relabelled, target, strata_of(ties), State(coordinates, labels, 0.0))
    sites = jax.device_get(target.values(coordinates))
    squares = ((sites["position"][:, None] - sites["centre"]) ** 2).sum(-1)
    weights = (10 + np.bincount(labels)) * np.exp(-squares / 2 / sites["spread"] ** 2) / sites["spread"] ** 2
    chances = weights / weights.sum(1, keepdims=True)
    found = (drawn[..., None] == np.arange(3)).mean(0)
    assert np.abs((found - chances) / np.sqrt((chances * (1 - chances) + 0.01) / len(drawn))).max() < 4.5
