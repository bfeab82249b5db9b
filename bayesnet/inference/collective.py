"""Directions in which many coordinates move as one, each with a momentum of its own in a trajectory.

Stretching a whole layout while the intercept rises changes few probabilities, but with only a mass for each
coordinate it takes hundreds of steps. Momenta q along fields v(x) add `q . v(x)` to the velocity, and feel
the force `v . grad log p + div v`. That flow keeps the posterior, whatever the fields are.
"""

from functools import lru_cache
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from numpyro.distributions import constraints

from bayesnet.inference.target import Target

LARGEST_FORCE = 2.5  # times the usual square; far from the posterior, one sweep may say only so much


class Fields(NamedTuple):
    """v(x) = stretch * x + shift, both (fields, dimension)."""

    stretch: Array
    shift: Array

    @property
    def divergence(self) -> Array:
        return self.stretch.sum(1)

    def mixed(self, weights: Array) -> Fields:
        return Fields(weights @ self.stretch, weights @ self.shift)

    def carry(self, coordinates: Array, drift: Array) -> Array:
        """Where one field and a steady drift take these coordinates in unit time. Negating both undoes it."""
        half, square = jnp.exp(self.stretch / 2), self.stretch**2
        # The series of sinh(s / 2) / (s / 2), without which a stretch about a distant point goes astray.
        return half * (half * coordinates + (drift + self.shift) * (1 + square / 24 * (1 + square / 80)))

    def force(self, coordinates: Array, gradient: Array) -> Array:
        return self.stretch @ (coordinates * gradient) + self.shift @ gradient + self.divergence


@lru_cache(maxsize=128)
def collective_fields(target: Target) -> Fields:
    """One for each group of sites that scale together, and one that raises the predictor's level."""
    terms = target.model.terms
    groups = [group for term in terms for group in term.scale_groups if group.keys() & target.sites.keys()]
    stretch, shift = np.zeros((2, len(groups) + 1, target.dimension), np.float32)
    for at, group in enumerate(groups):
        for name in group.keys() & target.sites.keys():
            span, logged = target.spans[name], target.sites[name].support is constraints.positive
            (shift if logged else stretch)[at, span] = group[name] * target.charts[name].sizing.ravel()
    for name in {name for term in terms for name in term.level_sites} & target.sites.keys():
        shift[-1, target.spans[name]] = 1
    used = stretch.any(1) | shift.any(1)
    return Fields(stretch[used], shift[used])  # type: ignore[arg-type]


def whiten(mixing: Array, force: Array, rate: Array) -> Array:
    """A step towards the mixing of the fields under which their forces are uncorrelated, with variance 1."""
    square = force @ force
    force *= jnp.minimum(1, jnp.sqrt(LARGEST_FORCE * max(force.size, 5) / square))
    step = rate / 2 * (mixing - jnp.outer(force, force @ mixing))
    return mixing + jnp.where(jnp.isfinite(square), step, 0)
