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
    """The predictor of each pair `sources[m] -> targets[m]`. Factors that lead with draws give (pair, draw)."""
    # Without the barriers, XLA looks up one number at a time, and computes it again for each pair.
    tables = lax.optimization_barrier([(share.sender.T, share.receiver.T) for share in factors])
    products = [
        (sender.at[sources].get(**IN_BOUNDS) * receiver.at[targets].get(**IN_BOUNDS)).sum(1)
        for sender, receiver in tables
    ]
    return combine(factors, lax.optimization_barrier(products))


def sample_pairs(size: int, count: int, seed: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """A fixed sample of the ordered pairs i != j, numbered row by row."""
    total = size * (size - 1)
    sources, rest = np.divmod(
        np.random.default_rng(seed).choice(total, min(count, total), replace=False), size - 1
    )
    return sources, rest + (rest >= sources)
