"""Underdamped Langevin dynamics on estimated gradients, with no accept step.

The estimates' own noise would heat the chain. It is measured as the chain goes, and that much less is injected.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from jax import Array, lax

from bayesnet.inference.noise import draw

STEP = 0.7  # in conditional standard deviations
PERSISTENCE = 0.9  # of the momentum, a step
NOISE_WEIGHT = 2.5  # of the noise in the mass: enough that friction can carry all of it away
LONGEST_MOVE, LEAST_CURVATURE = 2.0, 0.05

Gradient = Callable[[Array, Array], Array]  # from a key and coordinates


class Motion(NamedTuple):
    """Each is (dimension,)."""

    momentum: Array  # over the root of the mass
    curvature: Array
    noise: Array  # the variance of the gradient's estimate
    last: Array  # the two latest gradients
    before_last: Array


def probe(keys: Array, gradient: Gradient, coordinates: Array, motion: Motion, rate: Array) -> Motion:
    """Learn the curvature from one random nudge. Both ends see the same sample, so its noise cancels.

    Squared gradients would not do: a site that is far from its posterior would look stiff, and never get there.
    """
    stiffness = jnp.maximum(motion.curvature, 1)
    (signs,), _ = draw(keys[0], [coordinates.shape], [])
    nudge = jnp.where(signs < 0.5, -0.5, 0.5) * lax.rsqrt(stiffness)
    ends = lax.map(lambda way: gradient(keys[1], coordinates + way * nudge), jnp.array([-1.0, 1.0]))
    seen = jnp.fmin(jnp.abs(ends[1] - ends[0]) * jnp.sqrt(stiffness), 10 * motion.curvature)
    return motion._replace(
        curvature=jnp.maximum(motion.curvature + rate * (seen - motion.curvature), LEAST_CURVATURE)
    )


def step(
    keys: Array, gradient: Gradient, coordinates: Array, motion: Motion, rate: Array
) -> tuple[Array, Motion]:
    """One BAOAB step (Leimkuhler and Matthews, 2013)."""
    force = jnp.nan_to_num(gradient(keys[1], coordinates)).clip(-1e15, 1e15)
    # The true gradient changes smoothly, so second differences are nearly all noise.
    roughness = (force - 2 * motion.last + motion.before_last) ** 2 / 6
    noise = motion.noise + rate * (roughness - motion.noise)
    scale = lax.rsqrt(motion.curvature + NOISE_WEIGHT * noise)
    kicked = motion.momentum + STEP * (scale * force).clip(-30, 30)
    wanted = 1 - PERSISTENCE**2 - (STEP * (1 + PERSISTENCE) / 2 * scale) ** 2 * noise
    _, (shake,) = draw(keys[0], [], [coordinates.shape])
    momentum = PERSISTENCE * kicked + jnp.sqrt(jnp.maximum(wanted, 0)) * shake
    move = (STEP * scale * (kicked + momentum) / 2).clip(-LONGEST_MOVE, LONGEST_MOVE)
    return coordinates + move, Motion(momentum, motion.curvature, noise, force, motion.last)
