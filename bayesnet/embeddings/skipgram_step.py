"""The skip-gram's compiled step, which handles every node of a batch of walks at once.

A batch is walks laid end to end. It draws a few shifts from word2vec's shrinking window, and pairs each node
with the context that far along its walk: shifted arrays, with no list of pairs. Each pair meets one negative,
weighted up. Nodes `PLACES` apart share their negatives; sharing them along a walk loses quality.
"""

import operator
from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from bayesnet.data.walks import END

PLACES, SHARERS, SHIFTS = 320, 8, 4
BATCH = PLACES * SHARERS
LANES = 16  # vectors are padded with zeros to a multiple of this


class Table(NamedTuple):
    """Vectors, and for row-wise Adagrad each one's sum of squared gradients."""

    vectors: Array
    squares: Array


class Batches(NamedTuple):
    nodes: Array  # (batches, BATCH)
    walk: Array  # (batches, BATCH): which walk each is on, or END
    shifts: Array  # (batches, SHIFTS)
    negatives: Array  # (batches, SHIFTS, types, PLACES)
    rate: Array  # (batches,)


class Pull(NamedTuple):
    """Each visit to node i adds `force[i] - stiffness[i] * vector[i]` to its gradient."""

    force: Array
    stiffness: Array


def run_batches(
    window: int,
    tables: tuple[Table, Table],
    batches: Batches,
    count: Array,
    ratio: Array,
    types: Array,
    pull: Pull | None,
) -> tuple[Table, Table]:
    """The node and context tables after the first `count` batches."""

    def step(at: Array, tables: tuple[Table, Table]) -> tuple[Table, Table]:
        batch = jax.tree.map(lambda part: part[at], batches)
        own, context = tables
        of_vectors, of_contexts, of_negatives = gradients(
            window, own.vectors, context.vectors, batch, ratio, types
        )
        if pull is not None:
            force, stiffness, vectors = (_rows(part, batch.nodes) for part in (*pull, own.vectors))
            of_vectors += jnp.where(batch.walk[:, None] == END, 0, force - stiffness * vectors)
        touched = [(batch.nodes, of_contexts), (batch.negatives.ravel(), of_negatives)]
        return _climb(own, [(batch.nodes, of_vectors)], batch.rate), _climb(context, touched, batch.rate)

    return lax.fori_loop(0, count, step, tables)


def gradients(
    window: int, own: Array, context: Array, batch: Batches, ratio: Array, types: Array
) -> tuple[Array, Array, Array]:
    """The gradient of one batch's objective: a row for each node, each context and each negative."""
    width, n_types = own.shape[1], batch.negatives.shape[1]
    nodes, walk = jnp.pad(batch.nodes, window), jnp.pad(batch.walk, window, constant_values=END)
    # The barriers keep XLA from repeating a gather or a score in each of the loops that use it.
    padded, contexts, negatives, kinds = lax.optimization_barrier(
        (_rows(own, nodes), _rows(context, nodes), _rows(context, batch.negatives), _rows(types, nodes))
    )
    vectors, offset = padded[window:-window], jnp.log(ratio)  # at the start, pairs and negatives balance

    def shifted(values: Array, by: Array) -> Array:
        return lax.dynamic_slice_in_dim(values, window + by, BATCH, allow_negative_indices=False)

    def by_place(values: Array) -> Array:
        return values.reshape(SHARERS, PLACES, -1)

    of_vectors, of_contexts, of_negatives = [], [], []
    for shift, shared in zip(batch.shifts, negatives, strict=True):
        paired = (shifted(walk, shift) == batch.walk) & (batch.walk != END)
        near, kind = shifted(contexts, shift), by_place(shifted(kinds, shift))
        chosen: list[Any] = [kind == at for at in range(n_types)] if n_types > 1 else [True]
        far = _total(jnp.where(mask, rows, 0) for mask, rows in zip(chosen, shared, strict=True))
        attract = paired * _sigmoid(offset - _dot(vectors, near))
        repel = -ratio * paired * _sigmoid(_dot(by_place(vectors), far).ravel() - offset)
        attract, repel = lax.optimization_barrier((jnp.pad(attract, window), repel))
        of_vectors += [by_place(attract[window:-window, None] * near), by_place(repel) * far]
        of_contexts.append(shifted(attract, -shift)[:, None] * shifted(padded, -shift))
        of_negatives += [_total(jnp.where(mask, by_place(repel), 0) * by_place(vectors)) for mask in chosen]
    return _total(of_vectors).reshape(BATCH, width), _total(of_contexts), jnp.concatenate(of_negatives)


def _dot(left: Array, right: Array) -> Array:
    """Along the last axis. XLA's own long reductions are several times slower."""
    pieces = range(0, left.shape[-1], LANES)
    return _total(left[..., at : at + LANES] * right[..., at : at + LANES] for at in pieces).sum(axis=-1)


def _total(terms: Iterable[Array]) -> Array:
    """Term by term, which XLA fuses into one loop."""
    return reduce(operator.add, terms)


def _sigmoid(x: Array) -> Array:
    return 0.5 + 0.5 * jnp.tanh(0.5 * x)


def _rows(table: Array, rows: Array) -> Array:
    return table.at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def _add(table: Array, rows: Array, values: Array) -> Array:
    return table.at[rows].add(values, mode="promise_in_bounds", wrap_negative_indices=False)


def _climb(table: Table, gradients: list[tuple[Array, Array]], rate: Array) -> Table:
    """Adagrad keeps hubs stable, where plain steps at word2vec's rate diverge."""
    vectors, squares = table
    for rows, gradient in gradients:
        squares = _add(squares, rows, _dot(gradient, gradient))
    for rows, gradient in gradients:
        vectors = _add(vectors, rows, rate * lax.rsqrt(_rows(squares, rows))[:, None] * gradient)
    return Table(vectors, squares)
