"""The log-likelihood of all pairs with its gradient, and of one node's pairs: nearly all of the running time."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from bayesnet.inference.target import Target
from bayesnet.models.design import Design, with_effects
from bayesnet.models.families import Family, Side
from bayesnet.models.pairs import combine
from bayesnet.models.term import Factors, Nodes, Tallies, Values
from bayesnet.models.ties import Ties

TILE_PAIRS = 50_000  # a tile's predictor and residual stay in a core's own cache
LANES = 16


class Rows(NamedTuple):
    """The pairs of some nodes, each (*nodes, padded N) in floats. A scan can take one node at a time."""

    tie: Array
    observed: Array
    tie_back: Array
    observed_back: Array
    features: list[Array]
    features_back: list[Array]
    units: Values


class Data(NamedTuple):
    """The outcomes, binary ones as bytes: (tiles, rows a tile, padded N).

    Padding is unobserved, and `back` is the transpose.
    """

    tie: Array
    observed: Array
    tie_back: Array
    observed_back: Array
    design: Design
    design_back: Design
    units: Values
    modes: Array | None

    @classmethod
    def of(cls, ties: Ties) -> Data:
        size = ties.size
        tiles = math.ceil(size / max(LANES, TILE_PAIRS // size))
        rows = (
            math.ceil(size / tiles / (LANES // 2)) * (LANES // 2)
            if tiles > 1
            else math.ceil(size / LANES) * LANES
        )
        padded = math.ceil(size / rows) * rows
        matrices = (ties.outcome, ties.observed, ties.outcome.T, ties.observed.T)
        tiled = (jax.device_put(np.pad(m, (0, padded - size)).reshape(-1, rows, padded)) for m in matrices)
        design = ties.design.padded(padded - size)
        rest = design, design.reversed() if ties.directed else Design(), ties.units, ties.modes
        return cls(*tiled, *jax.device_put(rest))

    @property
    def matrices(self) -> tuple[Array, Array, Array, Array]:
        return self[:4]

    def rows(self, index: Array) -> Rows:
        tie, observed, tie_back, observed_back = (
            matrix.reshape(-1, matrix.shape[-1])[index].astype(float) for matrix in self.matrices
        )
        features, features_back = (
            [jnp.broadcast_to(feature, tie.shape) for feature in design.rows(index)]
            for design in (self.design, self.design_back)
        )
        units = {name: jnp.broadcast_to(value, tie.shape[:-1]) for name, value in self.units.items()}
        return Rows(tie, observed, tie_back, observed_back, features, features_back, units)

    def square(self, size: int) -> tuple[Array, Array]:
        """`tie` and `observed` as N x N floats."""
        tie, observed = (
            matrix.reshape(-1, matrix.shape[-1])[:size, :size].astype(float) for matrix in self[:2]
        )
        return tie, observed

    def pad(self, columns: Array) -> Array:
        """(features, N) widened with zeros to the padded size."""
        return jnp.pad(columns, ((0, 0), (0, self.tie.shape[-1] - columns.shape[-1])))

    def tallies(self, nodes: Nodes, family: Family) -> Tallies:
        membership = self.pad(nodes.membership)
        blocks = membership.reshape(len(membership), *self.tie.shape[:2]).swapaxes(0, 1)

        def add_tile(totals: list[Array], tile: tuple[Array, tuple]) -> tuple[list[Array], None]:
            block, matrices = tile
            tie, observed, tie_back, observed_back = (matrix.astype(float) for matrix in matrices)
            parts = family.tally(tie), observed, family.tally(tie_back), observed_back
            return [total + block @ part for total, part in zip(totals, parts, strict=True)], None

        totals, _ = lax.scan(add_tile, [jnp.zeros_like(membership)] * 4, (blocks, self.matrices))
        received, could_receive, sent, could_send = (total[:, : nodes.labels.size] for total in totals)
        return Tallies(sent, could_send, received, could_receive, family.information)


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

    def add_tile(totals: tuple, tile: tuple[list[Factors], tuple, Array]) -> tuple[tuple, list[Array]]:
        own, rows, index = tile
        pairs = list(zip(own, factors, strict=True))
        products = [mine.sender.T @ whole.receiver for mine, whole in pairs]
        returns = [mine.receiver.T @ whole.sender for mine, whole in pairs] if law.dyadic else []

        def total(products: list[Array], family: Values) -> Array:
            tie, observed, tie_back, observed_back = (matrix.astype(float) for matrix in rows)
            sent = with_effects(combine(factors, products), family, data.design.rows(index))
            sides = [Side(sent, tie, observed)]
            if law.dyadic:
                returned = with_effects(combine(factors, returns), family, data.design_back.rows(index))
                sides.append(Side(returned, tie_back, observed_back))
            return law.log_prob(family | data.units, *sides).sum()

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
    index = jnp.arange(data.tie.shape[-1]).reshape(data.tie.shape[:2])
    (value, summed, by_family), by_row = lax.scan(
        add_tile, jax.tree.map(jnp.zeros_like, (0.0, like, family)), (tiles, data.matrices, index)
    )
    summed += [part.reshape(-1, part.shape[-1]).T for part in lax.optimization_barrier(by_row)]
    summed = [part[:, : target.size] * (1.0 if target.directed else 0.5) for part in summed]
    gradient = [
        Factors(summed[len(factors) + at], summed[at], whole.link) for at, whole in enumerate(factors)
    ]
    return share * value, gradient, {name: share * part for name, part in by_family.items()}


def node_log_likelihood(
    target: Target, rows: Rows, trials: list[Factors], others: list[Factors], family: Values
) -> Array:
    """The log-likelihood of one node's pairs under each of its trial columns. `others` is padded."""
    pairs = list(zip(trials, others, strict=True))
    sent = combine(others, [trial.sender.T @ other.receiver for trial, other in pairs])
    sides = [Side(with_effects(sent, family, rows.features), rows.tie, rows.observed)]
    if target.directed:
        received = combine(others, [trial.receiver.T @ other.sender for trial, other in pairs])
        received = with_effects(received, family, rows.features_back)
        sides.append(Side(received, rows.tie_back, rows.observed_back))
    return target.model.family.log_prob(family | rows.units, *sides).sum(-1)


def set_column(others: list[Factors], node: Array, trials: list[Factors], choice: Array) -> list[Factors]:
    """`others` with one of a node's trial columns as its own."""

    def replace(whole: Array, trial: Array) -> Array:
        column = lax.dynamic_slice_in_dim(trial, choice, 1, axis=1, allow_negative_indices=False)
        return lax.dynamic_update_slice_in_dim(whole, column, node, axis=1, allow_negative_indices=False)

    return jax.tree.map(replace, others, trials)
