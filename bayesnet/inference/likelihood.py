"""The log-likelihood of all pairs with its gradient, and of one node's pairs: nearly all of the running time."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from bayesnet.inference.target import Target
from bayesnet.models.families import Side
from bayesnet.models.pairs import Ties, combine
from bayesnet.models.term import Factors, Nodes, Tallies, Values

TILE_PAIRS = 50_000  # a tile's predictor and residual stay in a core's own cache
LANES = 16


class Data(NamedTuple):
    """The ties as bytes, (tiles, rows a tile, padded N). Padding is unobserved; `back` is the transpose."""

    tie: Array
    observed: Array
    tie_back: Array
    observed_back: Array

    @classmethod
    def of(cls, ties: Ties) -> "Data":
        size = len(ties.tie)
        tiles = math.ceil(size / max(LANES, TILE_PAIRS // size))
        rows = (
            math.ceil(size / tiles / (LANES // 2)) * (LANES // 2)
            if tiles > 1
            else math.ceil(size / LANES) * LANES
        )
        padded = math.ceil(size / rows) * rows
        matrices = (ties.tie, ties.observed, ties.tie.T, ties.observed.T)
        return cls(
            *(jax.device_put(np.pad(m, (0, padded - size)).reshape(-1, rows, padded)) for m in matrices)
        )

    def rows(self, index: Array) -> "Data":
        """The rows of these nodes, (n, padded N), as floats."""
        return Data(*(matrix.reshape(-1, matrix.shape[-1])[index].astype(float) for matrix in self))

    def square(self, size: int) -> tuple[Array, Array]:
        """`tie` and `observed` as N x N floats."""
        tie, observed = (
            matrix.reshape(-1, matrix.shape[-1])[:size, :size].astype(float) for matrix in self[:2]
        )
        return tie, observed

    def pad(self, columns: Array) -> Array:
        """(features, N) widened with zeros to the padded size."""
        return jnp.pad(columns, ((0, 0), (0, self.tie.shape[-1] - columns.shape[-1])))

    def tallies(self, nodes: Nodes) -> Tallies:
        membership = self.pad(nodes.membership)
        blocks = membership.reshape(len(membership), *self.tie.shape[:2]).swapaxes(0, 1)

        def add_tile(totals: list[Array], tile: tuple[Array, Data]) -> tuple[list[Array], None]:
            block, data = tile
            return [
                total + block @ rows.astype(float) for total, rows in zip(totals, data, strict=True)
            ], None

        totals, _ = lax.scan(add_tile, [jnp.zeros_like(membership)] * 4, (blocks, self))
        received, could_receive, sent, could_send = (total[:, : nodes.labels.size] for total in totals)
        return Tallies(sent, could_send, received, could_receive)


def log_likelihood_and_gradient(
    target: Target, data: Data, factors: list[Factors], family: Values, with_value: Array | bool
) -> tuple[Array, list[Factors], Values]:
    """The log-likelihood (0 unless `with_value`), and its gradient by the factors and the family's values."""
    law = target.model.family
    # A sum over the whole matrix meets an undirected pair, or a dyad, twice.
    share = 0.5 if law.dyadic or not target.directed else 1.0
    factors = jax.tree.map(data.pad, factors)
    tiles = jax.tree.map(lambda part: part.reshape(len(part), *data.tie.shape[:2]).swapaxes(0, 1), factors)

    # Left to fold this transpose into the product, XLA picks a kernel that is several times slower.
    receivers = lax.optimization_barrier([whole.receiver.T for whole in factors])

    def add_tile(totals: tuple, tile: tuple[list[Factors], Data]) -> tuple[tuple, list[Array]]:
        own, rows = tile
        pairs = list(zip(own, factors, strict=True))
        products = [mine.sender.T @ whole.receiver for mine, whole in pairs]
        returns = [mine.receiver.T @ whole.sender for mine, whole in pairs] if law.dyadic else []

        def total(products: list[Array], family: Values) -> Array:
            tie, observed, tie_back, observed_back = (matrix.astype(float) for matrix in rows)
            sides = [Side(combine(factors, products), tie, observed)]
            if law.dyadic:
                sides.append(Side(combine(factors, returns), tie_back, observed_back))
            return law.log_prob(family, *sides).sum()

        value = lax.cond(with_value, total, lambda *_: jnp.zeros(()), products, family)
        residuals, by_family = jax.grad(total, argnums=(0, 1))(products, family)
        shares = list(zip(own, residuals, strict=True))
        summed = [mine.sender @ residual for mine, residual in shares]
        if target.directed:
            by_row = [residual @ whole for whole, residual in zip(receivers, residuals, strict=True)]
        else:  # the residuals are symmetric, so the senders' side needs no transpose
            summed, by_row = summed + [mine.receiver @ residual for mine, residual in shares], []
        return jax.tree.map(jnp.add, totals, (value, summed, by_family)), by_row

    like = [whole.receiver for whole in factors] * (1 if target.directed else 2)
    (value, summed, by_family), by_row = lax.scan(
        add_tile, jax.tree.map(jnp.zeros_like, (0.0, like, family)), (tiles, data)
    )
    summed += [part.reshape(-1, part.shape[-1]).T for part in lax.optimization_barrier(by_row)]
    summed = [part[:, : target.size] * (1.0 if target.directed else 0.5) for part in summed]
    gradient = [
        Factors(summed[len(factors) + at], summed[at], whole.link) for at, whole in enumerate(factors)
    ]
    return share * value, gradient, {name: share * part for name, part in by_family.items()}


def node_log_likelihood(
    target: Target, rows: Data, trials: list[Factors], others: list[Factors], family: Values
) -> Array:
    """The log-likelihood of one node's pairs under each of its trial columns. `others` is padded."""
    pairs = list(zip(trials, others, strict=True))
    sent = combine(others, [trial.sender.T @ other.receiver for trial, other in pairs])
    sides = [Side(sent, rows.tie, rows.observed)]
    if target.directed:
        received = combine(others, [trial.receiver.T @ other.sender for trial, other in pairs])
        sides.append(Side(received, rows.tie_back, rows.observed_back))
    return target.model.family.log_prob(family, *sides).sum(-1)


def set_column(others: list[Factors], node: Array, trials: list[Factors], choice: Array) -> list[Factors]:
    """`others` with one of a node's trial columns as its own."""

    def replace(whole: Array, trial: Array) -> Array:
        column = lax.dynamic_slice_in_dim(trial, choice, 1, axis=1, allow_negative_indices=False)
        return lax.dynamic_update_slice_in_dim(whole, column, node, axis=1, allow_negative_indices=False)

    return jax.tree.map(replace, others, trials)
