"""Several sweeps in one compiled call: one each for a ladder's replicas, or one after another for one."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from bayesnet.inference.likelihood import Data
from bayesnet.inference.sweep import Order
from bayesnet.inference.target import State, Target

SLOTS = 32


class Sampler(NamedTuple):
    sweep: Callable[[Target, Data, Order, State, Any], tuple[State, Any]]
    first_tuning: Callable[[Target], Any]
    tempers: bool  # whether the sweep heeds its order's heat


def run_batch(
    job: tuple[Sampler, Target],
    data: Data,
    orders: Order,
    slots: tuple[State, Any],
    count: Array,
    chained: Array,
) -> tuple[State, Any]:
    """Carry out the first `count` orders, each on its own slot or, if `chained`, on the result before it.

    How many, and which way, are not fixed at compile time, so every phase of a fit runs the same code.
    """

    def carry_out(slot: Array, slots: tuple[State, Any]) -> tuple[State, Any]:
        result = _sweep(job, data, _take(orders, slot), _take(slots, jnp.maximum(slot - chained, 0)))
        return jax.tree.map(
            lambda whole, new: lax.dynamic_update_index_in_dim(
                whole, new, slot, 0, allow_negative_indices=False
            ),
            slots,
            result,
        )

    return lax.fori_loop(0, count, carry_out, slots)


def fills_a_device() -> bool:
    """An accelerator wants all replicas at once. On a CPU that is slower than one after another."""
    return jax.default_backend() != "cpu"


def run_side_by_side(
    job: tuple[Sampler, Target], data: Data, orders: Order, slots: tuple[State, Any]
) -> tuple[State, Any]:
    """Carry out every order on its own slot, all in the same operations."""
    return jax.vmap(lambda order, slot: _sweep(job, data, order, slot))(orders, slots)


def _sweep(
    job: tuple[Sampler, Target], data: Data, order: Order, slot: tuple[State, Any]
) -> tuple[State, Any]:
    key = jax.random.wrap_key_data(order.key, impl="philox4x32")
    return job[0].sweep(job[1], data, order._replace(key=key), *slot)


def _take(stacked: Any, slot: Array) -> Any:
    return jax.tree.map(
        lambda whole: lax.dynamic_index_in_dim(whole, slot, keepdims=False, allow_negative_indices=False),
        stacked,
    )
