"""The predictor of many pairs at once, and the ties it is held against."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from bayesnet.data import Network
from bayesnet.data.ids import listing
from bayesnet.data.notices import notify
from bayesnet.errors import InputError
from bayesnet.models.design import Design
from bayesnet.models.families import Bernoulli, Family, Poisson
from bayesnet.models.term import Factors

LARGEST_WEIGHT, LEAST_WEIGHT = 1e15, 1e-15  # their squares must fit in single precision
LARGEST_POISSON_COUNT = 10_000


class Ties(NamedTuple):
    """N x N arrays, symmetric if the network is undirected. `model.bind(net)` makes them for any model."""

    tie: np.ndarray  # 0 or 1
    observed: np.ndarray
    directed: bool
    modes: np.ndarray | None = None
    weight: np.ndarray | None = None  # only for a family that models weights
    units: dict[str, np.float32] = {}  # noqa: RUF012 (never changed)
    design: Design = Design()

    @classmethod
    def of(cls, net: Network, family: Family = Bernoulli()) -> "Ties":  # noqa: B008 (it is frozen)
        adjacency, observed = net.adjacency(), net.observed()
        ties = cls(
            (adjacency != 0).astype(np.uint8).toarray(), observed.view(np.uint8), net.directed, net.modes
        )
        if family.outcome == "binary":
            return ties
        _check_weights(net, family)
        weight = adjacency.toarray()
        units = {name: np.float32(value) for name, value in family.units(weight[observed]).items()}
        return ties._replace(weight=weight.astype(np.float32), units=units)

    @property
    def outcome(self) -> np.ndarray:
        """What the family models: the weights, or else whether there is a tie. 0 where unobserved."""
        return self.tie if self.weight is None else self.weight

    @property
    def strength(self) -> np.ndarray:
        """How close each pair is, for first guesses at communities. Weights count by rank, so none dominates."""
        strength = self.tie
        if self.weight is not None and np.ptp(seen := np.sort(self.weight[self.observed > 0])):
            strength = self.observed * np.searchsorted(seen, self.weight) / seen.size
        if self.modes is None:
            return strength
        # By their ties alone, the two modes would look like the most different communities.
        strength = strength.astype(np.float32)
        shared = strength @ strength
        return strength + shared * (strength.sum() / max(shared.sum(), 1))

    def observed_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The sources and targets of the observed pairs, an undirected one once."""
        sources, targets = np.nonzero(self.observed if self.directed else np.triu(self.observed))
        return sources, targets

    def sample_pairs(self, count: int, seed: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """A fixed sample of the ordered pairs that could have a tie."""
        if self.modes is None:
            return sample_pairs(len(self.tie), count, seed)
        first, second = np.flatnonzero(~self.modes), np.flatnonzero(self.modes)
        shape = (2 if self.directed else 1, first.size, second.size)
        total = math.prod(shape)
        picked = np.random.default_rng(seed).choice(total, min(count, total), replace=False)
        back, rows, columns = np.unravel_index(picked, shape)
        return np.where(back, second[columns], first[rows]), np.where(back, first[rows], second[columns])


def _check_weights(net: Network, family: Family) -> None:
    edges = net.edges
    weight = edges["weight"].to_numpy()
    faults = [(np.abs(weight) > LARGEST_WEIGHT, "is too large. Divide the weights by a power of ten")]
    if np.abs(weight).max(initial=0) < LEAST_WEIGHT:
        faults.append((weight != 0, "is too small. Multiply the weights by a power of ten"))
    if family.outcome == "count":
        advice = 'Round the weights, or use family="gaussian"'
        faults.insert(0, ((weight < 0) | (weight % 1 != 0), f"is not a count, as {family!r} needs. {advice}"))
    for faulty, fault in faults:
        if faulty.any():
            at = int(faulty.argmax())
            ends = listing([edges["source"].iloc[at], edges["target"].iloc[at]])
            raise InputError(f"The weight {weight[at]:.10g} of the pair ({ends}) {fault}.")
    if family == Poisson() and weight.max(initial=0) > LARGEST_POISSON_COUNT:
        notify(
            f"Poisson takes a count of {weight.max():,.0f} to be exact to within {weight.max() ** -0.5:.2%}. "
            'Its chains will hardly move, and its intervals will be too narrow. Use family="negative_binomial".'
        )


def stack(shares: Sequence[Factors]) -> list[Factors]:
    """The same predictor in as few and as thin matrix products as possible."""
    plain: list[Factors] = []
    for share in shares:
        if share.link is None:
            twin = next((at for at, other in enumerate(plain) if other.receiver is share.receiver), None)
            if twin is None:
                plain.append(share)
            else:
                plain[twin] = Factors(plain[twin].sender + share.sender, share.receiver)
    linked = [share for share in shares if share.link is not None]
    if not plain:
        return linked
    senders, receivers = [share.sender for share in plain], [share.receiver for share in plain]
    return [Factors(jnp.concatenate(senders), jnp.concatenate(receivers)), *linked]


def combine(factors: Sequence[Factors], products: Sequence[Array]) -> Array:
    """The predictor, from the product of each share's two factors."""
    shares = zip(factors, products, strict=True)
    return reduce(add, (product if share.link is None else share.link(product) for share, product in shares))


def all_pairs(factors: Sequence[Factors]) -> Array:
    """The N x N predictor; the row sends."""
    return combine(factors, [share.sender.T @ share.receiver for share in factors])


def listed_pairs(factors: Sequence[Factors], sources: Array, targets: Array) -> Array:
    """The predictor of each pair `sources[m] -> targets[m]`."""
    return combine(
        factors, [(share.sender.T[sources] * share.receiver.T[targets]).sum(-1) for share in factors]
    )


def sample_pairs(size: int, count: int, seed: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """A fixed sample of the ordered pairs i != j, numbered row by row."""
    total = size * (size - 1)
    sources, rest = np.divmod(
        np.random.default_rng(seed).choice(total, min(count, total), replace=False), size - 1
    )
    return sources, rest + (rest >= sources)
