"""An exact draw along the directions that only the prior holds, where gradient steps would crawl."""

import jax
import jax.numpy as jnp
from jax import Array
from jax.scipy.linalg import cho_solve

from bayesnet.inference.target import State, Target
from bayesnet.models.redundancy import find_redundancy


def move_shifts(key: Array, state: State, target: Target) -> State:
    """Draw the shifts between node effects and block rates from their normal conditional."""
    redundancy = find_redundancy(target.model, target.directed)
    if redundancy is None:
        return state
    nodes, parts = target.nodes(state.labels), target.split(state.coordinates)
    priors = target.evaluate(parts, nodes)[0].priors
    groups = nodes.membership if redundancy.groups > 1 else jnp.ones((1, target.size))

    names = [*redundancy.effects, *redundancy.absorbers]
    prior_precision = {name: 1 / jnp.mean(priors[name].variance) for name in names}

    precision = jnp.diag(
        jnp.concatenate([groups.sum(1) * prior_precision[name] for name in redundancy.effects])
    )
    pull = jnp.concatenate([-(groups @ parts[name]) * prior_precision[name] for name in redundancy.effects])
    for name, absorber in redundancy.absorbers.items():
        precision += absorber.T @ absorber * prior_precision[name]
        pull += parts[name].ravel() @ absorber * prior_precision[name]
    # The ridge is at the level of float32 rounding, which could otherwise make the factorisation fail.
    root = jnp.linalg.cholesky(precision + 1e-5 * jnp.diag(jnp.diag(precision)))
    shifts = cho_solve((root, True), pull + root @ jax.random.normal(key, pull.shape))
    for name, shift in zip(redundancy.effects, shifts.reshape(-1, redundancy.groups), strict=True):
        parts[name] += shift @ groups
    for name, absorber in redundancy.absorbers.items():
        parts[name] -= (absorber @ shifts).reshape(parts[name].shape)
    return state._replace(coordinates=target.join(parts))
