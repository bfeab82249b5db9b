"""The predictor of many pairs at once."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from bayesnet.models.term import Factors

IN_BOUNDS: dict[str, Any] = {"mode": "promise_in_bounds", "wrap_negative_indices": False}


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
    """The predictor of each pair `sources[m] -> targets[m]`. Factors with a last axis of draws give (pair, draw)."""

    def product(share: Factors) -> Array:
        # A loop over the features is several times quicker on a CPU than a sum along them.
        def add_feature(feature: Array, total: Array) -> Array:
            own, other = share.sender.at[feature, sources], share.receiver.at[feature, targets]
            return total + own.get(**IN_BOUNDS) * other.get(**IN_BOUNDS)

        return lax.fori_loop(
            0, len(share.sender), add_feature, jnp.zeros(sources.shape + share.sender.shape[2:])
        )

    return combine(factors, [product(share) for share in factors])


def sample_pairs(size: int, count: int, seed: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """A fixed sample of the ordered pairs i != j, numbered row by row."""
    total = size * (size - 1)
    sources, rest = np.divmod(
        np.random.default_rng(seed).choice(total, min(count, total), replace=False), size - 1
    )
    return sources, rest + (rest >= sources)
