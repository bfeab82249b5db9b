"""Log densities that are quick on a CPU, and keep their digits in single precision at any size of count."""

import math

import jax
import jax.numpy as jnp
from jax import Array

HALF_LOG_TAU = math.log(math.tau) / 2


@jax.custom_jvp
def softplus(x: Array) -> Array:
    """log(1 + e^x), several times quicker on a CPU than `jax.nn.softplus`."""
    return jnp.maximum(x, 0) + jnp.log(1 + jnp.exp(-jnp.abs(x)))


softplus.defjvps(lambda tangent, _, x: tangent / (1 + jnp.exp(-x)))


@jax.custom_jvp
def exact_softplus(x: Array) -> Array:
    """`softplus` with all its digits where it is tiny, for when a large number multiplies it."""
    return jnp.maximum(x, 0) + jnp.log1p(jnp.exp(-jnp.abs(x)))


exact_softplus.defjvps(lambda tangent, _, x: tangent / (1 + jnp.exp(-x)))


def stirling_error(x: Array) -> Array:
    """log Gamma(x) less Stirling's formula, for x > 0: one step of its recurrence, then Stieltjes' fraction.

    The fraction's last term is set so that the error stays below 1e-5 down to x = 0.
    """
    y = x + 1
    fraction = 1 / 12 / (y + 1 / 30 / (y + 53 / 210 / (y + 195 / 371 / (y + 1.0115 / (y + 0.76)))))
    return (x + 0.5) * jnp.log1p(1 / x) - 1 + fraction


def log_poisson(count: Array, log_mean: Array) -> Array:
    """Written around the count itself, so that no terms of the size of log(count!) have to cancel."""
    safe = jnp.maximum(count, 1)
    log_count = jnp.log(safe)
    at_its_best = jnp.where(count > 0, -HALF_LOG_TAU - log_count / 2 - stirling_error(safe), 0)
    return count * (log_mean - log_count) + (count - jnp.exp(log_mean)) + at_its_best


def log_negative_binomial(count: Array, log_mean: Array, shape: Array) -> Array:
    """With variance mean + mean^2 / shape. Stirling's formula is taken out of the three log gammas."""
    logit, safe = log_mean - jnp.log(shape), jnp.maximum(count, 1)
    ways = (
        safe * jnp.log1p(shape / safe)
        + (shape - 0.5) * jnp.log1p(safe / shape)
        - (HALF_LOG_TAU + jnp.log(safe) / 2 + stirling_error(safe))
        + (stirling_error(safe + shape) - stirling_error(shape))
    )
    return jnp.where(count > 0, ways, 0) - count * exact_softplus(-logit) - shape * exact_softplus(logit)
