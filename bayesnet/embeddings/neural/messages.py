"""Sums of neighbours' vectors, a few hundred ties at a time, so that no ties x width array is ever built."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

CHUNK = 256
IN_BOUNDS: dict[str, Any] = {"mode": "promise_in_bounds", "wrap_negative_indices": False}


class Relation(NamedTuple):
    """Who sends to whom, in order of receiver. Only nodes that receive have a slot, and the last is spare."""

    sender: np.ndarray  # (messages,) node
    slot: np.ndarray  # (messages,) the receiver's
    tie: np.ndarray  # (messages,) the place of its weight
    receiver: np.ndarray  # (slots,) node
    slot_of: np.ndarray  # (nodes,)


def padded_size(count: int, least: int = 32) -> int:
    """A little above `count`, so that the folds of one network share their compiled code."""
    step = max(least, 2 ** (int(count).bit_length() - 5))
    return max(1, -(-count // step)) * step


def pad(array: np.ndarray, size: int, value: float = 0) -> np.ndarray:
    filler = np.full((size - len(array), *array.shape[1:]), value, array.dtype)
    return np.concatenate([array, filler])


def relation(
    senders: np.ndarray, receivers: np.ndarray, ties: np.ndarray, n_nodes: int, no_tie: int
) -> Relation:
    """Padding messages go to the spare slot, with the weight at `no_tie`, which is zero."""
    order = np.argsort(receivers, kind="stable")
    receiving, slot = np.unique(receivers[order], return_inverse=True)
    messages, slots = padded_size(order.size, CHUNK), padded_size(receiving.size + 1)
    slot_of = np.full(n_nodes, slots - 1)
    slot_of[receiving] = np.arange(receiving.size)
    columns = (
        pad(senders[order], messages),
        pad(slot, messages, slots - 1),
        pad(ties[order], messages, no_tie),
    )
    return Relation(*(column.astype(np.int32) for column in (*columns, pad(receiving, slots), slot_of)))


def take(rows: jax.Array, at: Any) -> jax.Array:
    return jnp.asarray(rows).at[at].get(**IN_BOUNDS)


def total_by_slot(values: jax.Array, to: Relation) -> jax.Array:
    return jnp.zeros(len(to.receiver)).at[to.slot].add(values, **IN_BOUNDS)


@jax.custom_vjp
def weighted_sums(states: jax.Array, shares: jax.Array, to: Relation) -> jax.Array:
    """(slots, width): each receiver's sum of its senders' `states`, times each message's share."""
    return _spread(states, shares, to.sender, to.slot, len(to.receiver))


def _spread(rows: jax.Array, shares: jax.Array, origin: Any, destination: Any, size: int) -> jax.Array:
    def add(sums: jax.Array, chunk: tuple) -> tuple[jax.Array, None]:
        share, start, end = chunk
        return sums.at[end].add(share[:, None] * take(rows, start), **IN_BOUNDS), None

    return jax.lax.scan(add, jnp.zeros((size, rows.shape[1])), _chunks(shares, origin, destination))[0]


def _chunks(*columns: Any) -> tuple:
    return tuple(column.reshape(-1, CHUNK) for column in columns)


def _forward(states: jax.Array, shares: jax.Array, to: Relation) -> tuple[jax.Array, tuple]:
    return weighted_sums(states, shares, to), (states, shares, to)


def _backward(saved: tuple, gradient: jax.Array) -> tuple[jax.Array, jax.Array, None]:
    states, shares, to = saved

    def agreement(chunk: tuple) -> jax.Array:
        # On a CPU, a product with ones is twice as fast as a sum along the rows.
        return (take(states, chunk[0]) * take(gradient, chunk[1])) @ jnp.ones(states.shape[1])

    of_shares = jax.lax.map(agreement, _chunks(to.sender, to.slot)).ravel()
    return _spread(gradient, shares, to.slot, to.sender, len(states)), of_shares, None


weighted_sums.defvjp(_forward, _backward)
