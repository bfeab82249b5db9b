"""The skip-gram's compiled step. It scores blocks of a walk by matrix products, not pair by pair.

A batch is walks laid end to end. Each node meets the contexts near it with a weight, the chance that
word2vec's shrinking window holds the pair. Nodes `PLACES` apart share their negatives, weighted up: sharing
them between neighbours on a walk loses quality.
"""

import math
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from bayesnet.data.walks import END

PLACES, SHARERS, SHARED = 80, 32, 4
BATCH = PLACES * SHARERS
BLOCK = 40


class Table(NamedTuple):
    """Vectors, and for row-wise Adagrad each one's sum of squared gradients."""

    vectors: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray) -> Self:
        return cls(vectors, np.full(len(vectors), 1e-6, np.float32))


class Batches(NamedTuple):
    nodes: ArrayLike  # (batches, BATCH)
    walk: ArrayLike  # (batches, BATCH): which walk each is on, or END
    negatives: ArrayLike  # (batches, PLACES, types, SHARED)
    rate: ArrayLike  # (batches,)


class Pull(NamedTuple):
    """Each visit to node i adds `force[i] - stiffness[i] * vector[i]` to its gradient."""

    force: np.ndarray
    stiffness: np.ndarray


def run_batches(
    static: tuple[int, int],
    tables: tuple[Table, Table],
    batches: Batches,
    count: Array,
    types: Array,
    pull: Pull | None,
) -> tuple[Table, Table]:
    """The node and context tables after the first `count` batches."""

    def step(at: Array, tables: tuple[Table, Table]) -> tuple[Table, Table]:
        batch = jax.tree.map(lambda part: part[at], batches)
        own, context = tables
        vectors = _rows(own.vectors, batch.nodes)
        contexts, negatives = _rows(context.vectors, batch.nodes), _rows(context.vectors, batch.negatives)
        of_vectors, of_contexts, of_negatives = gradients(
            *static, vectors, contexts, negatives, batch.walk, _rows(types, batch.nodes)
        )
        if pull is not None:
            pulled = _rows(pull.force, batch.nodes) - _rows(pull.stiffness, batch.nodes) * vectors
            of_vectors += jnp.where(batch.walk[:, None] == END, 0, pulled)
        touched = jnp.concatenate([batch.nodes, batch.negatives.ravel()])
        of_touched = jnp.concatenate([of_contexts, of_negatives.reshape(-1, vectors.shape[1])])
        return _climb(own, batch.nodes, of_vectors, batch.rate), _climb(
            context, touched, of_touched, batch.rate
        )

    return lax.fori_loop(0, count, step, tables)


def gradients(
    window: int, ratio: int, vectors: Array, contexts: Array, negatives: Array, walk: Array, types: Array
) -> tuple[Array, Array, Array]:
    """The gradient of one batch's objective in its first three arrays, with `ratio` negatives a pair."""
    width, n_types = vectors.shape[1], negatives.shape[1]
    offset = math.log(ratio)  # at the start, pairs and negatives balance
    distance = np.abs(np.arange(BLOCK)[:, None] + window - np.arange(BLOCK + 2 * window))
    band = np.where(distance > 0, np.maximum(window + 1 - distance, 0) / window, 0).astype(np.float32)
    own_walk = walk.reshape(-1, BLOCK, 1)
    weight = jnp.where((own_walk == _around(walk, window, END)[:, None]) & (own_walk != END), band, 0)

    blocks, near = vectors.reshape(-1, BLOCK, width), _around(contexts, window, 0)
    attract = weight * _sigmoid(offset - jnp.einsum("bid,bjd->bij", blocks, near))
    of_vectors = jnp.einsum("bij,bjd->bid", attract, near).reshape(BATCH, width)
    of_contexts = _folded(jnp.einsum("bij,bid->bjd", attract, blocks), window)

    if n_types == 1:
        pairs = weight.sum(axis=2)
    else:
        pairs = weight @ jax.nn.one_hot(_around(types, window, 0), n_types)
    pairs = jnp.repeat(pairs.reshape(SHARERS, PLACES, n_types).swapaxes(0, 1), SHARED, axis=2)
    placed, shared = (
        vectors.reshape(SHARERS, PLACES, width).swapaxes(0, 1),
        negatives.reshape(PLACES, -1, width),
    )
    repel = -ratio / SHARED * pairs * _sigmoid(jnp.einsum("pid,pkd->pik", placed, shared) - offset)
    of_vectors += jnp.einsum("pik,pkd->pid", repel, shared).swapaxes(0, 1).reshape(BATCH, width)
    return of_vectors, of_contexts, jnp.einsum("pik,pid->pkd", repel, placed).reshape(negatives.shape)


def _sigmoid(x: Array) -> Array:
    return 0.5 + 0.5 * jnp.tanh(0.5 * x)


def _around(values: Array, window: int, fill: int) -> Array:
    """(blocks, BLOCK + 2 window, ...): each block with the window on either side of it."""
    reach = math.ceil(2 * window / BLOCK)
    padding = [(window, reach * BLOCK - window)] + [(0, 0)] * (values.ndim - 1)
    blocks = jnp.pad(values, padding, constant_values=fill).reshape(-1, BLOCK, *values.shape[1:])
    parts = [blocks[at : at + BATCH // BLOCK, : BLOCK + 2 * window - at * BLOCK] for at in range(reach + 1)]
    return jnp.concatenate(parts, axis=1)


def _folded(spread: Array, window: int) -> Array:
    """The transpose of `_around`: what belongs to one place is added up."""
    like = jax.ShapeDtypeStruct((BATCH, spread.shape[2]), spread.dtype)
    return jax.linear_transpose(lambda values: _around(values, window, 0), like)(spread)[0]


def _rows(table: ArrayLike, rows: Array) -> Array:
    return jnp.asarray(table).at[rows].get(mode="promise_in_bounds", wrap_negative_indices=False)


def _climb(table: Table, rows: Array, gradient: Array, rate: Array) -> Table:
    """Adagrad keeps hubs stable, where plain steps at word2vec's rate diverge."""
    known = {"mode": "promise_in_bounds", "wrap_negative_indices": False}
    squares = jnp.asarray(table.squares).at[rows].add(jnp.mean(gradient**2, axis=1), **known)
    step = rate * lax.rsqrt(_rows(squares, rows))
    return Table(jnp.asarray(table.vectors).at[rows].add(step[:, None] * gradient, **known), squares)
