"""The Pólya-Gamma block: eta and the sender and receiver effects, drawn together."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy.linalg import cho_solve
from numpyro.distributions import Distribution
from polyagamma import random_polyagamma

from bayesnet.inference.likelihood import Data
from bayesnet.inference.target import Target
from bayesnet.models.blocks import block_pairs
from bayesnet.models.pairs import all_pairs
from bayesnet.models.sites import evaluate
from bayesnet.models.term import Nodes, Values

LIBRARY_TILT_LIMIT = 100.0  # `polyagamma` goes wrong without notice from 178


def polya_gamma(seed: np.ndarray, tilt: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """PG(1, tilt) where `wanted`, and 0 elsewhere."""
    generator, wanted = np.random.default_rng(np.asarray(seed)), np.asarray(wanted)
    size = np.abs(np.asarray(tilt)[wanted], dtype=float)
    usable = size < LIBRARY_TILT_LIMIT  # false for NaN too, on which the library hangs
    draws = random_polyagamma(1, np.where(usable, size, 0), method="devroye", random_state=generator)
    # So far out, the series is its first term: an inverse Gaussian.
    draws[~usable] = generator.wald(0.5 / size[~usable], 0.25)
    omega = np.zeros(wanted.shape, np.float32)
    omega[wanted] = draws
    return omega


def prior_precision(prior: Distribution) -> Array:
    return 1 / prior.variance


def weighted_gram(weights: Array, nodes: Nodes) -> Array:
    """X' diag(weights) X for (eta, sender, receiver), from sums of the N x N weights. X is never built."""
    membership = nodes.membership
    senders, receivers = block_pairs(nodes.communities, nodes.directed)
    outward, inward = membership @ weights.T, membership @ weights
    blocks = jnp.diag((membership @ outward.T)[senders, receivers])
    sending, receiving = membership[senders] * outward[receivers], membership[receivers] * inward[senders]
    sent, received = jnp.diag(weights.sum(1)), jnp.diag(weights.sum(0))
    if not nodes.directed:
        return jnp.block([[blocks, sending + receiving], [(sending + receiving).T, sent + weights]])
    return jnp.block(
        [[blocks, sending, receiving], [sending.T, sent, weights], [receiving.T, weights.T, received]]
    )


def between_conditional(
    target: Target, data: Data, values: Values, labels: Array, omega: Array
) -> tuple[list[str], Array, Array]:
    """The sites of theta, and the precision and precision times mean of its normal conditional."""
    nodes = target.nodes(labels)
    priors = evaluate(target.model, values, nodes).priors
    names: list[str] = [name for name in ("eta", "sender", "receiver") if name in values]
    tie, observed = data.square(target.size)
    centred = (tie - 0.5) * observed * (labels[:, None] != labels)
    blocks = (nodes.membership @ centred @ nodes.membership.T)[block_pairs(nodes.communities, nodes.directed)]
    sums = {"eta": blocks, "sender": centred.sum(1), "receiver": centred.sum(0)}
    ridge = jnp.concatenate([prior_precision(priors[name]) for name in names])
    return (
        names,
        weighted_gram(omega, nodes) + jnp.diag(ridge),
        jnp.concatenate([sums[name] for name in names]),
    )


def move_between(key: Array, target: Target, data: Data, values: Values, labels: Array) -> Values:
    """Draw omega on the pairs between communities, then theta. Centring theta would change the target."""
    omega_key, theta_key = jax.random.split(key)
    predictor = all_pairs(evaluate(target.model, values, target.nodes(labels)).factors)
    wanted = (data.square(target.size)[1] > 0) & (labels[:, None] != labels)
    omega = jax.pure_callback(
        polya_gamma,
        jax.ShapeDtypeStruct(predictor.shape, jnp.float32),
        jax.random.key_data(omega_key),
        predictor,
        wanted if target.directed else jnp.triu(wanted),
        vmap_method="sequential",
    )
    names, precision, pull = between_conditional(
        target, data, values, labels, omega if target.directed else omega + omega.T
    )
    root = jnp.linalg.cholesky(precision)
    theta = cho_solve((root, True), pull + root @ jax.random.normal(theta_key, pull.shape))
    return values | dict(zip(names, jax.lax.split(theta, [values[name].size for name in names]), strict=True))
