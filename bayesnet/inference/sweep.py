"""The default sweep, and how it tunes itself during warm-up."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from bayesnet.inference.collective import collective_fields, whiten
from bayesnet.inference.hamiltonian import Inertia, move_continuous, rough_mass
from bayesnet.inference.label_move import has_sides, move_labels, uses_likelihood
from bayesnet.inference.likelihood import Data
from bayesnet.inference.mixture import Mixture, is_mixture
from bayesnet.inference.shift_move import move_shifts
from bayesnet.inference.target import Heat, State, Target

ACCEPTANCE = 0.75
MAX_STEPS = 64
SAMPLING_LENGTH = 3.0  # half a swing, which ends on the far side of the mean
EXPLORING_LENGTH = 2.0  # where labels matter more than independent draws
COLLECTIVE_SPEED = 1.5  # so few fields can swing faster than the rest at little cost in accuracy


class Tuning(NamedTuple):
    step_size: Array
    stiffness: Array  # (dimension,) mean squared gradient over the rough mass
    restlessness: Array  # (N,) how often a visit changes the node's label
    mixing: Array  # (fields, fields) whitens the forces on the collective fields


class Order(NamedTuple):
    """What one sweep is asked to do."""

    key: Array
    heat: Heat
    length: Array  # of the trajectory, in conditional standard deviations
    learning_rate: Array  # 0 after warm-up, which freezes the tuning
    hold_labels: Array  # lets the continuous sites settle on a starting partition


def learning_rate(progress: Any) -> Any:
    """Quick at first and gentle at last, as `progress` through warm-up goes from 0 to 1."""
    return 0.06 * 0.15**progress


def length_stretch(target: Target) -> float:
    """Trajectories are longer where the likelihood has no labels to move between them."""
    return 1.0 if uses_likelihood(target) else 2.3


def first_tuning(target: Target) -> Tuning:
    mixing = np.eye(len(collective_fields(target).shift)) / 2
    return Tuning(np.array(0.1), np.ones(target.dimension), np.full(target.size, 0.1), mixing)  # type: ignore[arg-type]


def sweep(target: Target, data: Data, order: Order, state: State, tuning: Tuning) -> tuple[State, Tuning]:
    """Move labels, redundant shifts and continuous sites, each leaving the tempered posterior as it is."""
    label_key, shift_key, continuous_key, length_key = jax.random.split(order.key, 4)
    rate, restlessness = order.learning_rate, tuning.restlessness
    mixture = None
    if is_mixture(target):
        share_key, label_key = jax.random.split(label_key)
        mixture = Mixture.draw(share_key, state, target, order.heat, order.hold_labels)
    elif target.model.communities > 1 or has_sides(target):
        before = state
        state, picked = move_labels(
            label_key, state, target, data, order.heat, jnp.sqrt(restlessness) + 0.05, order.hold_labels
        )
        restlessness = restlessness.at[picked].add(
            rate * ((state.labels != before.labels) - restlessness)[picked]
        )
    state = move_shifts(shift_key, state, target, data, order.heat)

    nodes = mixture.stand_ins if mixture else target.nodes(state.labels)
    rough = rough_mass(target, data, nodes, order.heat.power)
    length = order.length
    if length_stretch(target) > 1:  # a whole swing would end where it began
        length *= length_stretch(target) * jax.random.uniform(length_key, minval=0.3, maxval=1.7)
    steps = jnp.clip(jnp.round(length / tuning.step_size), 1, MAX_STEPS).astype(int)
    fields = collective_fields(target).mixed(tuning.mixing * COLLECTIVE_SPEED * lax.rsqrt(rough.sum()))
    inertia, start = Inertia(rough * tuning.stiffness, fields), state.coordinates
    state, trajectory = move_continuous(
        continuous_key, state, target, data, order.heat, inertia, tuning.step_size, steps, mixture
    )
    if mixture:
        state = mixture.draw_labels(label_key, state)

    # Far from the posterior gradients are huge, so each one may say only so much.
    seen = jnp.fmin(_pool(target, trajectory.first_gradient**2 / rough), 10 * tuning.stiffness)
    stiffness = tuning.stiffness + rate / 2 * (seen - tuning.stiffness)
    step_size = tuning.step_size * jnp.exp(2 * rate * (trajectory.acceptance - ACCEPTANCE))
    mixing = whiten(tuning.mixing, fields.force(start, trajectory.first_gradient) / COLLECTIVE_SPEED, rate)
    return state, Tuning(step_size, stiffness, restlessness, mixing)


def _pool(target: Target, vector: Array) -> Array:
    """Average over the coordinates that relabelling or rotation could exchange."""
    parts = target.split(vector)
    for name, part in parts.items():
        plate = target.sites[name].plate
        if name in target.node_sites and part.ndim > 1:
            first = len(part) - target.sites[name].shape[-1]
            parts[name] = (
                part.at[first:].set(part[first:].mean(0))
                if first > 0
                else jnp.broadcast_to(part.mean(0), part.shape)
            )
        elif plate in ("group", "block"):
            parts[name] = jnp.full_like(part, part.mean())
    return target.join(parts)
