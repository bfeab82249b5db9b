"""From two nodes' vectors to the score of a tie. Each node's part is worked out once, whatever its pairs."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bayesnet.embeddings.neural.encoder import Parameters, glorot
from bayesnet.embeddings.neural.graph import NODE_FEATURES
from bayesnet.embeddings.neural.overlap import PATHS
from bayesnet.embeddings.neural.pair_features import PAIR_FEATURES

HIDDEN = (32, 16)


class Role(NamedTuple):
    """What a node brings to a pair, as its source or as its target."""

    vector: jax.Array  # multiplied with the other end's
    hidden: jax.Array  # added to the other end's


def initial_decoder(kind: str, width: int, start: float, random: np.random.Generator) -> Parameters:
    bias = np.array(start, np.float32)
    if kind != "pairs":
        relation = np.zeros(width) if kind == "transe" else np.ones(width)
        return {"relation": relation.astype(np.float32), "bias": bias}
    first, second = HIDDEN
    return {
        "ends": list(glorot(random, 2, width + NODE_FEATURES, first) / 2),
        "vectors": list(glorot(random, 2, width, width // 2 + 1) / 4),
        "pair": glorot(random, PAIR_FEATURES, first),
        "second": glorot(random, first, second),
        "last": glorot(random, second, 1)[:, 0] / 2,
        "direct": np.zeros(first, np.float32),
        "biases": [np.zeros(size, np.float32) for size in HIDDEN],
        "bias": bias,
    }


def roles(kind: str, parameters: Parameters, states: jax.Array, features: jax.Array) -> tuple[Role, Role]:
    """Each node as a source, and as a target."""
    if kind == "pairs":
        known = jnp.concatenate([states, features], axis=1)
        source, target = (
            Role(states @ parameters["vectors"][end], known @ parameters["ends"][end]) for end in (0, 1)
        )
        return source, target
    relation, nothing = parameters["relation"], states[:, :0]
    if kind == "transe":
        moved = states + relation
        return Role(moved, (moved**2).sum(1, keepdims=True)), Role(states, (states**2).sum(1, keepdims=True))
    if kind == "distmult":
        return Role(states * relation, nothing), Role(states, nothing)
    (real, imaginary), (cos, sin) = jnp.split(states, 2, axis=1), jnp.split(relation, 2)
    turned = jnp.concatenate([real * cos - imaginary * sin, real * sin + imaginary * cos], axis=1)
    return Role(turned, nothing), Role(states, nothing)


def decode(kind: str, parameters: Parameters, source: Role, target: Role, pair: jax.Array) -> jax.Array:
    """With `pair` as (pairs, features), one score a row; as (sources, targets, features), one for each two."""
    if pair.ndim == 3:
        product, hidden = source.vector @ target.vector.T, source.hidden[:, None] + target.hidden
    else:
        product = (source.vector * target.vector) @ jnp.ones(source.vector.shape[1])
        hidden = source.hidden + target.hidden
    if kind == "transe":
        return parameters["bias"] - jnp.sqrt(jnp.maximum(hidden[..., 0] - 2 * product, 1e-6))
    if kind != "pairs":
        return parameters["bias"] + product
    first = jax.nn.relu(hidden + _scaled(pair) @ parameters["pair"] + parameters["biases"][0])
    second = jax.nn.relu(first @ parameters["second"] + parameters["biases"][1])
    return parameters["bias"] + product + first @ parameters["direct"] + second @ parameters["last"]


def _scaled(pair: jax.Array) -> jax.Array:
    """Sums over paths span orders of magnitude, and cosines crowd near 1."""
    is_cosine = np.arange(PAIR_FEATURES) > PATHS
    return jnp.log1p(pair * np.where(is_cosine, -0.98, 1000).astype(np.float32)) * np.where(
        is_cosine, -1, 0.25
    )
