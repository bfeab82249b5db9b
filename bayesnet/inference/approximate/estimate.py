"""Unbiased estimates of each node's log-likelihood, and of the gradient, from one draw of the strata."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from bayesnet.inference.approximate.strata import BAND, Strata
from bayesnet.inference.target import Target
from bayesnet.models.design import with_effects
from bayesnet.models.families import Side
from bayesnet.models.pairs import combine
from bayesnet.models.term import Factors, Values

# From the members' own rows and the family's values, to the log-likelihood of (tile, member, stratum).
type Terms = Callable[[list[Factors], Values], Array]


class Sample:
    """One stand-in for every stratum. Factors are held as (band, member, feature), in the strata's order."""

    def __init__(self, key: Array, target: Target, strata: Strata, factors: list[Factors]) -> None:
        self._key, self._target, self._strata = key, target, strata
        self._factors = self._banded(factors)

    def log_likelihoods(self, own: list[Factors], family: Values) -> Array:
        """(N,): of each node's pairs, were its columns those of `own` and all the others' as they are."""
        banded = self._banded(own)

        def add(chunk: Array, totals: Array) -> Array:
            band = self._strata.band[chunk]
            return totals.at[band].add(self._terms(chunk)(_take(banded, band), family).sum(-1))

        zeros = jnp.zeros(banded[0].sender.shape[:2])
        return self._by_node(lax.fori_loop(0, self._strata.chunks, add, zeros)[..., None])[0]

    def gradient(self, family: Values) -> tuple[list[Factors], Values]:
        """Of the log-likelihood, by the factors and by the family's values."""

        def add(chunk: Array, totals: tuple) -> tuple:
            band, terms = self._strata.band[chunk], self._terms(chunk)
            by_own, by_family = jax.grad(lambda *both: terms(*both).sum(), (0, 1))(
                _take(self._factors, band), family
            )
            by_own = jax.tree.map(lambda total, part: total.at[band].add(part), totals[0], by_own)
            return by_own, jax.tree.map(jnp.add, totals[1], by_family)

        zeros = jax.tree.map(jnp.zeros_like, (self._factors, family))
        by_own, by_family = lax.fori_loop(0, self._strata.chunks, add, zeros)
        # Every pair is met from both of its ends.
        return jax.tree.map(self._by_node, by_own), {name: part / 2 for name, part in by_family.items()}

    def _terms(self, chunk: Array) -> Terms:
        strata, target = self._strata, self._target
        band, first, count = strata.band[chunk], strata.first[chunk], strata.count[chunk]
        luck = jax.random.uniform(jax.random.fold_in(self._key, chunk), count.shape)
        partner = _take(strata.holders, first + jnp.minimum((luck * count).astype(int), count - 1))
        others = _take(jax.tree.map(lambda part: part.reshape(-1, part.shape[-1]), self._factors), partner)
        member, partner = (BAND * band[:, None] + jnp.arange(BAND))[..., None], partner[:, None]
        weight = lax.optimization_barrier(count[:, None] / _take(strata.tickets, partner))
        bits = lax.optimization_barrier(
            [
                way[band[:, None, None], partner] if way.ndim == 2 else way[chunk, :, None]
                for way in strata.hidden
            ]
        )
        possible = (member < target.size) & (weight > 0)
        member, partner = _take(strata.order, member), _take(strata.order, partner)
        if strata.modes is not None:
            possible &= _take(strata.modes, member) != _take(strata.modes, partner)

        def side(products: list[Array], family: Values, way: int) -> Side:
            ends = (partner, member) if way else (member, partner)
            predictor = with_effects(combine(others, products), family, strata.design.listed(*ends))
            observed = possible & (bits[way] >> jnp.arange(BAND)[:, None] & 1 == 0)
            return Side(predictor, strata.outcomes[way][chunk].astype(float), observed.astype(float))

        def terms(own: list[Factors], family: Values) -> Array:
            pairs = list(zip(own, others, strict=True))
            sent = [_product(mine.sender, other.receiver) for mine, other in pairs]
            received = [_product(mine.receiver, other.sender) for mine, other in pairs]
            ways = [sent, received]
            if not target.directed:  # they are equal, but a shared site may sit in either factor
                ways = [[(there + back) / 2 for there, back in zip(*ways, strict=True)]]
            sides = [side(products, family, way) for way, products in enumerate(ways)]
            return weight * target.model.family.log_prob(family | strata.units, *sides)

        return terms

    def _banded(self, factors: list[Factors]) -> list[Factors]:
        order = jnp.pad(self._strata.order, (0, -self._target.size % BAND)).reshape(-1, BAND)
        return _take(lax.optimization_barrier(jax.tree.map(jnp.transpose, factors)), order)

    def _by_node(self, banded: Array) -> Array:
        return lax.optimization_barrier(_take(banded.reshape(-1, banded.shape[-1]), self._strata.place).T)


def _take(tables: Any, index: Array) -> Any:
    """Rows of each table. Without the barriers, XLA repeats the look-up wherever they are used."""
    index = lax.optimization_barrier(index)
    return lax.optimization_barrier(
        jax.tree.map(lambda table: jnp.take(table, index, 0, mode="clip"), tables)
    )


@jax.custom_vjp
def _product(own: Array, others: Array) -> Array:
    """(tile, member, stratum), with a gradient by `own` alone. A transpose folded in would triple its time."""
    return own @ lax.optimization_barrier(others.swapaxes(1, 2))


_product.defvjp(
    lambda own, others: (_product(own, others), others),
    lambda others, residual: (lax.optimization_barrier(residual) @ others, None),
)
