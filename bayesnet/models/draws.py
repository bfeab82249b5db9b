"""Draws of a model's sites, and what they say about pairs."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bayesnet.compiling import call, call_in_batches
from bayesnet.models.families import Side
from bayesnet.models.model import Model
from bayesnet.models.pairs import Ties, all_pairs, listed_pairs
from bayesnet.models.sites import Site, describe_sites, evaluate
from bayesnet.models.term import Values

FEW_PAIRS, MANY_PAIRS = (
    256,
    4096,
)  # lists of pairs are padded to one of two lengths, so few shapes are compiled
DRAWS_A_CALL = 64


class Draws(NamedTuple):
    """Every array leads with (chain, draw)."""

    model: Model
    directed: bool
    values: dict[str, np.ndarray]
    labels: np.ndarray
    log_likelihood: np.ndarray

    @property
    def size(self) -> int:
        return self.labels.shape[-1]

    @property
    def sites(self) -> dict[str, Site]:
        return describe_sites(self.model, self.size, self.directed)

    def logits(self, ties: Ties, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """(chain, draw, pair) log odds of a tie, given what is known of the reverse pair."""
        blocks = [logits for _, logits in self.logit_blocks(ties, sources, targets)]
        return np.concatenate(blocks, axis=-1) if blocks else np.empty((*self.log_likelihood.shape, 0))

    def logit_blocks(
        self, ties: Ties, sources: np.ndarray, targets: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """`logits` a few thousand pairs at a time, each block with its place in the list."""
        width = FEW_PAIRS if sources.size <= 4 * FEW_PAIRS else MANY_PAIRS
        for start in range(0, sources.size, width):
            place = slice(start, min(start + width, sources.size))
            ends = np.resize(sources[place], width), np.resize(targets[place], width)
            back = ties.tie[ends[::-1]], ties.observed[ends[::-1]]
            logits = call_in_batches(
                _listed_logits, (self.model, self.directed), self._flat(), DRAWS_A_CALL, ends, back
            )
            yield place, logits.reshape(*self.log_likelihood.shape, width)[..., : place.stop - start]

    def mean_probabilities(self, ties: Ties) -> np.ndarray:
        """N x N: the mean over draws of each tie's probability."""
        back = jax.device_put((ties.tie.T, ties.observed.T))
        count, total = self.log_likelihood.size, np.zeros((self.size, self.size))
        for start in range(0, count, DRAWS_A_CALL):
            index = np.arange(start, start + DRAWS_A_CALL)
            batch = jax.tree.map(lambda part, index=index: part[index % count], self._flat())
            total += call(_summed_probabilities, (self.model, self.directed), batch, index < count, back)
        return total / count

    def _flat(self) -> tuple[dict[str, np.ndarray], np.ndarray]:
        return jax.tree.map(lambda part: part.reshape(-1, *part.shape[2:]), (self.values, self.labels))


def _logits(
    setting: tuple[Model, bool], draw: tuple[Values, Array], predictors: Callable, back: Any
) -> Array:
    (model, directed), (values, labels) = setting, draw
    evaluation = evaluate(model, values, model.nodes(labels, directed))
    there, returned = predictors(evaluation.factors)
    return model.family.logit(evaluation.family, there, Side(returned, *back))


def _listed_logits(
    setting: tuple[Model, bool], draws: tuple[Values, Array], ends: tuple[Array, Array], back: Any
) -> Array:
    def predictors(factors: list) -> tuple[Array, Array]:
        return listed_pairs(factors, *ends), listed_pairs(factors, *ends[::-1])

    return jax.lax.map(lambda draw: _logits(setting, draw, predictors, back), draws)


def _summed_probabilities(
    setting: tuple[Model, bool], draws: tuple[Values, Array], wanted: Array, back: Any
) -> Array:
    def predictors(factors: list) -> tuple[Array, Array]:
        predictor = all_pairs(factors)
        return predictor, predictor.T

    def add(total: Array, step: tuple) -> tuple[Array, None]:
        draw, weight = step
        return total + weight * jax.nn.sigmoid(_logits(setting, draw, predictors, back)), None

    return jax.lax.scan(add, jnp.zeros(back[0].shape), (draws, wanted))[0]
