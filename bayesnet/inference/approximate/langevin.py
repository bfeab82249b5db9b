"""Underdamped Langevin dynamics on estimated gradients, with no accept step.

The estimates' own noise would heat the chain. It is measured as the chain goes, and that much less is injected.
Too much taken off would be the worse fault: thousands of slightly cold nodes drag a learned scale to zero.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from bayesnet.inference.noise import draw

STEP = 0.7  # in conditional standard deviations
PERSISTENCE = 0.9  # of the momentum, a step
NOISE_WEIGHT = 2.5  # of the noise in the mass: enough that friction can carry all of it away
LONGEST_MOVE, LEAST_CURVATURE = 10.0, 0.05

type Gradient = Callable[
    [Array, Array], Array
]  # from a key and coordinates: the likelihood's above the prior's


class Motion(NamedTuple):
    """Each ends in (dimension,)."""

    momentum: Array  # over the root of the mass
    curvatures: Array  # the likelihood's above the posterior's
    roughness: Array  # of the likelihood's gradient from step to step, which is mostly its noise
    last: Array  # the two latest of those gradients
    before_last: Array


def at_rest(dimension: int) -> Motion:
    zeros: Any = np.zeros(dimension, np.float32)
    return Motion(zeros, np.stack([zeros, zeros + 10]), zeros, zeros, zeros)  # type: ignore[arg-type]


def probe(keys: Array, gradient: Gradient, coordinates: Array, motion: Motion, rate: Array) -> Motion:
    """Learn the curvature from one random nudge. Both ends see the same sample, so its noise cancels.

    Squared gradients would not do: a site that is far from its posterior would look stiff, and never get there.
    """
    stiffness = jnp.maximum(motion.curvatures[1], 1)
    (signs,), _ = draw(keys[0], [coordinates.shape], [])
    nudge = jnp.where(signs < 0.5, -0.5, 0.5) * lax.rsqrt(stiffness)
    ends = lax.map(lambda way: gradient(keys[1], coordinates + way * nudge), jnp.array([-1.0, 1.0]))
    seen = jnp.fmin(jnp.abs((ends[1] - ends[0]).cumsum(0)) * jnp.sqrt(stiffness), 10 * motion.curvatures[1])
    curvatures = motion.curvatures + rate * (seen - motion.curvatures)
    return motion._replace(curvatures=jnp.maximum(curvatures, LEAST_CURVATURE))


def step(
    keys: Array, gradient: Gradient, coordinates: Array, motion: Motion, rate: Array
) -> tuple[Array, Motion]:
    """One BAOAB step (Leimkuhler and Matthews, 2013)."""
    force, prior_force = jnp.nan_to_num(gradient(keys[1], coordinates)).clip(-1e15, 1e15)
    seen = (force - 2 * motion.last + motion.before_last) ** 2 / 6
    roughness = motion.roughness + rate * (seen - motion.roughness)
    mass = motion.curvatures[1] + NOISE_WEIGHT * roughness
    informed, held = motion.curvatures / mass
    # What the chain's own motion adds to the roughness, were the posterior normal.
    own = informed**2 * STEP**2 * (STEP**2 * held + 1 - PERSISTENCE) / 6
    heating = (STEP * (1 + PERSISTENCE) / 2) ** 2 * jnp.maximum(roughness / mass - own, 0)
    scale, (_, (shake,)) = lax.rsqrt(mass), draw(keys[0], [], [coordinates.shape])
    kicked = motion.momentum + STEP * (scale * (force + prior_force)).clip(-30, 30)
    momentum = PERSISTENCE * kicked + jnp.sqrt(jnp.maximum(1 - PERSISTENCE**2 - heating, 0)) * shake
    move = (STEP * scale * (kicked + momentum) / 2).clip(-LONGEST_MOVE, LONGEST_MOVE)
    return coordinates + move, Motion(momentum, motion.curvatures, roughness, force, motion.last)
