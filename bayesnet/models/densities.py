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


type Known = tuple[Array, Array]  # whether a side has a tie, and whether it is observed


def _dyad(reciprocity: Array, logit: Array, logit_back: Array, *known: Known) -> tuple[Array, list[Array]]:
    """The log probability of what is known of two ties, and its derivatives by the first three arguments."""
    possible, allowed, log_scale = [], [], jnp.zeros(())
    for side, (tie, observed) in zip((logit, logit_back), known, strict=True):
        # Each side's two weights are divided by the larger, so no logit can overflow.
        lesser = jnp.exp(-jnp.abs(side))
        absent, present = jnp.where(side > 0, lesser, 1), jnp.where(side > 0, 1, lesser)
        possible.append((absent, present))
        # An unobserved side allows both outcomes. An observed one's weight is kept as a logarithm.
        allowed.append((observed - tie + (1 - observed) * absent, tie + (1 - observed) * present))
        log_scale += tie * side - observed * jnp.maximum(side, 0)

    def sums(there: Known, back: Known) -> tuple[Array, list[Array]]:
        """Of the weights of all outcomes; of those with both ties, with this one, and with the reverse."""
        both = there[1] * back[1] * jnp.exp(reciprocity)
        sent, returned = both + there[1] * back[0], both + there[0] * back[1]
        return sent + there[0] * (back[0] + back[1]), [both, sent, returned]

    (some, of_some), (every, of_every) = sums(*allowed), sums(*possible)
    slopes = [part / some - whole / every for part, whole in zip(of_some, of_every, strict=True)]
    return log_scale + jnp.log(some / every), slopes


@jax.custom_jvp
def log_dyad(reciprocity: Array, logit: Array, logit_back: Array, known: Known, known_back: Known) -> Array:
    return _dyad(reciprocity, logit, logit_back, known, known_back)[0]


@log_dyad.defjvp
def _log_dyad_jvp(arguments: tuple, tangents: tuple) -> tuple[Array, Array]:
    value, slopes = _dyad(*arguments)
    return value, slopes[0] * tangents[0] + slopes[1] * tangents[1] + slopes[2] * tangents[2]


def stirling_error(x: Array) -> Array:
    """log Gamma(x) less Stirling's formula, for x > 0: one step of its recurrence, then Stieltjes' fraction."""
    y = x + 1
    # The last 0.76 stands for the rest of the fraction, which brings the error down to 1e-6.
    fraction = 1 / 12 / (y + 1 / 30 / (y + 53 / 210 / (y + 195 / 371 / (y + 1.0115 / (y + 0.76)))))
    return (x + 0.5) * exact_softplus(-jnp.log(x)) - 1 + fraction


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
        + (shape - 0.5) * exact_softplus(jnp.log(safe) - jnp.log(shape))
        - (HALF_LOG_TAU + jnp.log(safe) / 2 + stirling_error(safe))
        + (stirling_error(safe + shape) - stirling_error(shape))
    )
    return jnp.where(count > 0, ways, 0) - count * exact_softplus(-logit) - shape * exact_softplus(logit)
