"""One message-passing encoder. AFP, R-GCN, GCN, GAT and GraphSAGE are its settings.

    h_i <- activation(b + h_i W + sum over relations r and senders j of share_r(i, j) h_j W_r)

The last layer has no activation. GCN and GAT have no W: a node sends to itself instead.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bayesnet.embeddings.neural.graph import NODE_FEATURES
from bayesnet.embeddings.neural.messages import IN_BOUNDS, Relation, take, total_by_slot, weighted_sums
from bayesnet.embeddings.neural.recipe import Encoder

type Parameters = dict[str, Any]
ACTIVATIONS = {"relu": jax.nn.relu, "sigmoid": jax.nn.sigmoid}


def glorot(random: np.random.Generator, *shape: int) -> np.ndarray:
    return random.normal(0, np.sqrt(2 / (shape[-2] + shape[-1])), shape).astype(np.float32)


def initial_layers(
    encoder: Encoder, layers: int, width: int, relations: int, random: np.random.Generator
) -> Parameters:
    def layer() -> Parameters:
        # The attention starts even, as R-GCN's mean.
        attention = {
            "ends": np.zeros((width, 2 * relations), np.float32),
            "weight": np.zeros(relations, np.float32),
        }
        return (
            {"relations": list(glorot(random, relations, width, width)), "bias": np.zeros(width, np.float32)}
            | ({} if encoder.loops else {"own": glorot(random, width, width)})
            | (attention if "attention" in encoder.shares else {})
        )

    return {"features": glorot(random, NODE_FEATURES, width), "layers": [layer() for _ in range(layers)]}


def encode(
    encoder: Encoder,
    parameters: Parameters,
    relations: tuple[Relation, ...],
    weights: jax.Array,
    features: jax.Array,
    rows: jax.Array,
) -> jax.Array:
    """The vectors of the nodes `rows`. Only they go through the last layer's products."""
    if "layers" not in parameters:
        return take(parameters["nodes"], rows)
    states = features @ parameters["features"] + parameters.get("nodes", 0)
    *inner, last = parameters["layers"]
    for layer in inner:
        states = ACTIVATIONS[encoder.activation](apply_layer(encoder, layer, states, relations, weights))
    return apply_layer(encoder, last, states, relations, weights, rows)


def apply_layer(
    encoder: Encoder,
    layer: Parameters,
    states: jax.Array,
    relations: tuple[Relation, ...],
    weights: jax.Array,
    rows: jax.Array | None = None,
) -> jax.Array:
    """One layer before its activation, for all nodes or for `rows`. A tie of weight 0 is hidden."""
    updated = layer["bias"]
    if "own" in layer:
        updated += (states if rows is None else take(states, rows)) @ layer["own"]
    ends = states @ layer["ends"] if "ends" in layer else None
    for number, to in enumerate(relations):
        weight = take(weights, to.tie)
        if ends is None:
            shares = _fixed_shares(weight > 0, to, symmetric=encoder.shares == "symmetric")
        else:
            liking = take(take(ends[:, 2 * number], to.receiver), to.slot) + take(
                ends[:, 2 * number + 1], to.sender
            )
            if encoder.shares == "weighted attention":
                liking += layer["weight"][number] * jnp.log1p(weight)
            shares = _softmax(jax.nn.leaky_relu(liking, 0.2), weight > 0, to)
        sums, transform = weighted_sums(states, shares, to), layer["relations"][number]
        updated += (
            take(sums @ transform, to.slot_of)
            if rows is None
            else take(sums, take(to.slot_of, rows)) @ transform
        )
    return updated


def _fixed_shares(visible: jax.Array, to: Relation, symmetric: bool) -> jax.Array:
    inverse = 1 / jnp.maximum(total_by_slot(visible.astype(float), to), 1)
    if symmetric:
        return visible * jnp.sqrt(take(inverse, to.slot) * take(take(inverse, to.slot_of), to.sender))
    return visible * take(inverse, to.slot)


def _softmax(liking: jax.Array, visible: jax.Array, to: Relation) -> jax.Array:
    liking = jnp.where(visible, liking, -1e30)
    highest = jnp.full(len(to.receiver), -1e30).at[to.slot].max(jax.lax.stop_gradient(liking), **IN_BOUNDS)
    raised = visible * jnp.exp(liking - take(highest, to.slot))
    return raised / take(total_by_slot(raised, to) + 1e-9, to.slot)
