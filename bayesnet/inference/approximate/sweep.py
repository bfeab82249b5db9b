"""One sweep: some Langevin steps, then the redundant shifts and the labels."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from bayesnet.compiling import with_large_loops
from bayesnet.inference.approximate import langevin
from bayesnet.inference.approximate.estimate import Sample
from bayesnet.inference.approximate.labels import move_labels
from bayesnet.inference.approximate.langevin import Motion
from bayesnet.inference.approximate.strata import Strata
from bayesnet.inference.label_move import has_sides
from bayesnet.inference.shift_move import move_shifts
from bayesnet.inference.target import Heat, State, Target


class Order(NamedTuple):
    key: Array
    steps: Array
    curvature_rate: Array  # 0 spares the probe
    noise_rate: Array
    hold_labels: Array


@with_large_loops
def sweep(target: Target, strata: Strata, order: Order, state: State, motion: Motion) -> tuple[State, Motion]:
    """The state's log-likelihood is an estimate too."""
    keys = jax.random.split(jax.random.wrap_key_data(order.key, impl="philox4x32"), 6)
    labels = state.labels

    def gradient(key: Array, coordinates: Array) -> Array:
        (factors, family, _), pull_back = target.linearised(coordinates, target.nodes(labels))
        slopes = Sample(key, target, strata, factors).gradient(family)
        ways = (*slopes, jnp.zeros(())), (*jax.tree.map(jnp.zeros_like, slopes), jnp.ones(()))
        return jnp.stack([pull_back(way)[0] for way in ways])

    def step(number: Array, carry: tuple[Array, Motion]) -> tuple[Array, Motion]:
        own = jax.random.split(jax.random.fold_in(keys[2], number))
        return langevin.step(own, gradient, *carry, order.noise_rate)

    motion = lax.cond(
        order.curvature_rate > 0,
        lambda: langevin.probe(keys[:2], gradient, state.coordinates, motion, order.curvature_rate),
        lambda: motion,
    )
    coordinates, motion = lax.fori_loop(0, order.steps, step, (state.coordinates, motion))
    cold = Heat(jnp.ones(()), jnp.full(target.model.communities, target.model.concentration))
    state = move_shifts(keys[3], state._replace(coordinates=coordinates), target, strata, cold)
    if target.model.communities > 1 or has_sides(target):
        state = lax.cond(
            order.hold_labels, lambda: state, lambda: move_labels(keys[4], state, target, strata)
        )
    factors, family, _ = target.evaluate(target.split(state.coordinates), target.nodes(state.labels))[0]
    by_node = Sample(keys[5], target, strata, factors).log_likelihoods(factors, family)
    return state._replace(log_likelihood=by_node.sum() / 2), motion
