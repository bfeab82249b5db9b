"""An encoder and a decoder put together: the training loss, and scores for any pairs."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from bayesnet.compiling import call, call_in_batches
from bayesnet.embeddings.neural.decoders import Role, decode, roles
from bayesnet.embeddings.neural.encoder import Parameters, encode
from bayesnet.embeddings.neural.messages import Relation, pad, padded_size, take
from bayesnet.embeddings.neural.pair_features import PairFeatures
from bayesnet.embeddings.neural.recipe import Encoder

PAIRS_A_CALL = 4096
CELLS_A_CALL = 2**17


class Head(NamedTuple):
    decoder: str
    directed: bool


class Batch(NamedTuple):
    """One step of training. Its ties are hidden from its weights and from both kinds of features."""

    weights: np.ndarray
    node_features: np.ndarray
    rows: np.ndarray  # the nodes at the ends of its pairs
    sources: np.ndarray  # positions in `rows`
    targets: np.ndarray
    pair_features: np.ndarray
    tied: np.ndarray
    offset: np.ndarray  # what the way of sampling adds to a pair's log odds
    share: np.ndarray  # of the loss; 0 for padding


def loss(
    design: tuple[Encoder, Head], parameters: Parameters, batch: Batch, relations: tuple[Relation, ...]
) -> jax.Array:
    encoder, head = design
    states = encode(encoder, parameters["encoder"], relations, batch.weights, batch.node_features, batch.rows)
    ends = roles(head.decoder, parameters["decoder"], states, take(batch.node_features, batch.rows))
    scores = _pair_scores(
        head, (batch.sources, batch.targets, batch.pair_features), parameters["decoder"], ends
    )
    return batch.share @ optax.sigmoid_binary_cross_entropy(scores + batch.offset, batch.tied)


class Scorer:
    """Uncalibrated scores by node position, from the nodes' final vectors."""

    def __init__(
        self,
        head: Head,
        decoder: Parameters,
        states: np.ndarray,
        features: np.ndarray,
        pairs: PairFeatures | None,
    ) -> None:
        self._head, self._pairs, self._size = head, pairs, len(states)
        self._shared = jax.device_put((decoder, call(roles, head.decoder, decoder, states, features)))

    def of_pairs(
        self, sources: np.ndarray, targets: np.ndarray, features: np.ndarray | None = None
    ) -> np.ndarray:
        if not sources.size:
            return np.empty(0)
        if features is None:
            features = (
                np.empty((sources.size, 0)) if self._pairs is None else self._pairs.of_pairs(sources, targets)
            )
        rows = sources, targets, features
        return call_in_batches(_pair_scores, self._head, rows, PAIRS_A_CALL, *self._shared).astype(float)

    def of_rows(self, rows: np.ndarray) -> np.ndarray:
        """(rows, N)"""
        step, scores = (
            min(max(1, CELLS_A_CALL // self._size), padded_size(self._size)),
            np.empty((rows.size, self._size)),
        )
        for start in range(0, rows.size, step):
            part = rows[start : start + step]
            features = np.empty((step, self._size, 0)) if self._pairs is None else self._pairs.of_rows(part)
            full = features if len(features) == step else pad(features, step)
            scores[start : start + step] = call(
                _row_scores, self._head, pad(part, step), full, *self._shared
            )[: part.size]
        return scores


def node_states(
    encoder: Encoder, parameters: Parameters, relations: Any, weights: Any, features: Any
) -> jax.Array:
    return encode(encoder, parameters, relations, weights, features, jnp.arange(len(features)))


def _pair_scores(head: Head, pairs: tuple, decoder: Parameters, ends: tuple[Role, Role]) -> jax.Array:
    sources, targets, features = pairs
    orders = [(sources, targets)] if head.directed else [(sources, targets), (targets, sources)]
    scores = [decode(head.decoder, decoder, _of(ends[0], i), _of(ends[1], j), features) for i, j in orders]
    return sum(scores[1:], scores[0]) / len(orders)


def _row_scores(
    head: Head, rows: jax.Array, features: jax.Array, decoder: Parameters, ends: tuple[Role, Role]
) -> jax.Array:
    scores = decode(head.decoder, decoder, _of(ends[0], rows), ends[1], features)
    # `decode` treats its two roles alike, so they can change places.
    return (
        scores
        if head.directed
        else (scores + decode(head.decoder, decoder, _of(ends[1], rows), ends[0], features)) / 2
    )


def _of(role: Role, nodes: jax.Array) -> Role:
    return Role(take(role.vector, nodes), take(role.hidden, nodes))
