"""The unconstrained coordinates in which the sampler moves each site. Node sites have the node axis last."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpyro.distributions.transforms import biject_to

from bayesnet.models.families import softplus
from bayesnet.models.sites import Site

TRIAL_JITTER = 0.4
LENGTH_STIFFNESS = 4  # holds a direction's spare length near 1, away from the singular origin


class Plain(NamedTuple):
    """NumPyro's own map from the real line to the site's support."""

    site: Site

    @property
    def shape(self) -> tuple[int, ...]:
        shape = biject_to(self.site.support).inverse_shape(self.site.shape)
        return (*shape[1:], shape[0]) if self.site.plate == "node" else shape

    @property
    def sizing(self) -> np.ndarray:
        """1 at the coordinates that set the value's size."""
        return np.ones(self.shape)

    def value(self, coordinates: Array) -> tuple[Array, Array]:
        """The site's value and the log Jacobian, which has the shape of the site's log prior."""
        free = jnp.moveaxis(coordinates, -1, 0) if self.site.plate == "node" else coordinates
        transform = biject_to(self.site.support)
        value = transform(free)
        return value, transform.log_abs_det_jacobian(free, value)

    def coordinates(self, value: Array) -> Array:
        free = biject_to(self.site.support).inv(value)
        return jnp.moveaxis(free, 0, -1) if self.site.plate == "node" else free

    def mass(self, information: Array) -> Array:
        return jnp.broadcast_to(information + 0.5, self.shape)

    def scatter(self, current: Array, noise: Array, own_noise: Array) -> Array:
        """Trial coordinates, one for each `noise`, exchangeable with the current ones, which have `own_noise`."""
        return current + TRIAL_JITTER * (noise - own_noise)


class Polar(NamedTuple):
    """Radius softplus(row 0) and the direction of the other rows, for vectors whose direction counts alone.

    The length of those rows is a spare variable, which `value` gives a density of its own.
    """

    site: Site

    @property
    def shape(self) -> tuple[int, ...]:
        return self.site.shape[1] + 1, self.site.shape[0]

    @property
    def sizing(self) -> np.ndarray:
        return np.broadcast_to(np.eye(self.shape[0], 1), self.shape)

    def value(self, coordinates: Array) -> tuple[Array, Array]:
        soft_radius, direction = coordinates[0], coordinates[1:]
        radius = softplus(soft_radius) + 1e-6
        square = (direction**2).sum(0)
        log_jacobian = (len(direction) - 1) * jnp.log(radius) - softplus(-soft_radius)
        spare = LENGTH_STIFFNESS / 2 * (jnp.log(square) - square)
        return (direction * (radius * jax.lax.rsqrt(square))).T, log_jacobian + spare

    def coordinates(self, value: Array) -> Array:
        radius = jnp.linalg.norm(value, axis=-1)
        return jnp.concatenate([(radius + jnp.log(-jnp.expm1(-radius)))[None], value.T / radius])

    def mass(self, information: Array) -> Array:
        turning = jnp.broadcast_to(2 * (information + LENGTH_STIFFNESS), (self.shape[0] - 1, self.shape[1]))
        return jnp.concatenate([0.2 * information[None] + 0.5, turning])

    def scatter(self, current: Array, noise: Array, own_noise: Array) -> Array:
        soft_radius = current[:1] + 2 * TRIAL_JITTER * (noise[:1] - own_noise[:1])
        length = jnp.sqrt((current[1:] ** 2).sum(0) / (noise[1:] ** 2).sum(0))
        return jnp.concatenate([soft_radius, noise[1:] * length])
