"""The community proportions, which the default sweep integrates out."""

import jax
from jax import Array

from bayesnet.inference.target import Target


def draw_proportions(key: Array, target: Target, labels: Array) -> Array:
    """Draw the community proportions from their Dirichlet full conditional."""
    return jax.random.dirichlet(key, target.model.concentration + target.nodes(labels).membership.sum(1))
