"""Every kernel behind one signature, and a way to apply one to many independent replicas."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from bayesnet.compiling import call_in_batches
from bayesnet.inference import hamiltonian, label_move, shift_move, sweep
from bayesnet.inference.collective import collective_fields
from bayesnet.inference.likelihood import Data
from bayesnet.inference.proportions import draw_proportions
from bayesnet.inference.published import between_move, node_move, within_move
from bayesnet.inference.published import sweep as published
from bayesnet.inference.target import Heat
from tests.proofs.cases import ties_of
from tests.proofs.program import as_key, keys

BATCH = 256
# Long steps, so that many are rejected and a wrong ratio matters.
STEP_SIZE, LENGTH = 0.4, 2.0
WALKS = published.Tuning(np.float32(1.5), np.float32(5.0))


def _unequal(size):
    return jnp.linspace(0.02, 1.0, size) ** 2


def _mixing(target):
    count = len(collective_fields(target).shift)
    return jnp.asarray(np.eye(count) + 0.3 * np.random.default_rng(0).normal(size=(count, count)), float)


def labels(target, data, order, state):
    return label_move.move_labels(order.key, state, target, data, order.heat, _unequal(target.size))[0]


def shifts(target, data, order, state):
    return shift_move.move_shifts(order.key, state, target, data, order.heat)


def trajectory(target, data, order, state):
    power, steps = order.heat.power, jnp.array(round(LENGTH / STEP_SIZE))
    mass = hamiltonian.rough_mass(target, data, target.nodes(state.labels), power)
    inertia = hamiltonian.Inertia(mass, collective_fields(target).mixed(_mixing(target) / target.size))
    return hamiltonian.move_continuous(order.key, state, target, data, order.heat, inertia, STEP_SIZE, steps)[
        0
    ]


def default_sweep(target, data, order, state):
    tuning = sweep.Tuning(
        jnp.array(STEP_SIZE), 1 + _unequal(target.dimension), _unequal(target.size), _mixing(target)
    )
    return sweep.sweep(target, data, order, state, tuning)[0]


def nodes(target, data, order, state):
    first, second = jax.random.split(order.key)
    values, proportions = target.values(state.coordinates), draw_proportions(first, target, state.labels)
    values, labels, _ = node_move.move_nodes(
        second, target, data, values, state.labels, proportions, WALKS.position_step
    )
    return state._replace(coordinates=target.coordinates(values), labels=labels)


def within(target, data, order, state):
    values = target.values(state.coordinates)
    values, _ = within_move.move_within(order.key, target, data, values, state.labels, WALKS.beta_step)
    return state._replace(coordinates=target.coordinates(values))


def between(target, data, order, state):
    values = between_move.move_between(
        order.key, target, data, target.values(state.coordinates), state.labels
    )
    return state._replace(coordinates=target.coordinates(values))


def published_sweep(target, data, order, state):
    return published.sweep(target, data, order, state, WALKS)[0]


def cold(target):
    return Heat(1.0, np.full(target.model.communities, target.model.concentration))


def apply(kernel, target, state, ties, random, steps=1, heat=None):
    """`steps` of the kernel on each replica, under its own ties or all under the same."""
    count = len(state.labels)
    ties = np.broadcast_to(ties, (count, target.size, target.size)).astype(ties_of(target).outcome.dtype)
    rows = keys(random, count), state, ties
    return call_in_batches(_apply, (kernel, target), rows, BATCH, heat or cold(target), steps)


def _apply(job, rows, heat, steps):
    kernel, target = job
    frame = Data.of(ties_of(target))

    def tiled(ties):
        return jnp.pad(ties, (0, frame.tie.shape[-1] - target.size)).reshape(frame.tie.shape)

    def replica(row):
        key, state, ties = row
        data = frame._replace(tie=tiled(ties), tie_back=tiled(ties.T))

        def step(number, state):
            own_key = jax.random.fold_in(as_key(key), number)
            order = sweep.Order(own_key, heat, jnp.array(LENGTH), jnp.zeros(()), jnp.array(False))
            return kernel(target, data, order, state)

        return lax.fori_loop(0, steps, step, state)

    return lax.map(replica, rows)
