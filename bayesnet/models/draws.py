"""Draws of a model's sites, and what they say about pairs."""

from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bayesnet.compiling import call, call_in_batches
from bayesnet.models.design import Design, with_effects
from bayesnet.models.families import Side
from bayesnet.models.model import Model
from bayesnet.models.pairs import Ties, all_pairs, listed_pairs
from bayesnet.models.sites import Site, describe_sites, evaluate
from bayesnet.models.term import Values

# Lists of pairs are padded to one of two lengths, so that few shapes are compiled.
FEW_PAIRS, MANY_PAIRS = 256, 4096
DRAWS_A_CALL = 64

Blocks = Iterator[tuple[slice, np.ndarray]]  # (chain, draw, pair) arrays, each with its place in the list
Draw = tuple[Values, Array]


class Given(NamedTuple):
    """What a prediction knows of the data."""

    units: Values
    design: Design
    back: Any  # the outcome of each pair's reverse and whether it is observed, for a family that asks


class Draws(NamedTuple):
    """Every array leads with (chain, draw). Values are in standard units; `Units` gives the user's."""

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
        """(chain, draw, pair) log odds of a tie, given what is known of the reverse pair.

        For counts these are log means, and for real weights means.
        """
        blocks = [logits for _, logits in self.logit_blocks(ties, sources, targets)]
        return np.concatenate(blocks, axis=-1) if blocks else np.empty((*self.log_likelihood.shape, 0))

    def logit_blocks(self, ties: Ties, sources: np.ndarray, targets: np.ndarray) -> Blocks:
        """`logits` a few thousand pairs at a time."""
        return self._blocks(ties, sources, targets, None)

    def log_likelihood_blocks(
        self, ties: Ties, sources: np.ndarray, targets: np.ndarray, outcomes: Any = None
    ) -> Blocks:
        """The log probability of each pair's outcome, or of these weights, given what is known of its reverse."""
        outcomes = ties.outcome[sources, targets] if outcomes is None else np.asarray(outcomes)
        if self.model.family.outcome == "binary":
            outcomes = outcomes != 0
        return self._blocks(
            ties, sources, targets, np.broadcast_to(outcomes, sources.shape).astype(np.float32)
        )

    def mean_matrix(self, ties: Ties) -> np.ndarray:
        """N x N: the mean over draws of each tie's probability or expected weight."""
        given = jax.device_put(self._given(ties, ties.outcome.T, ties.observed.T))
        count, total = self.log_likelihood.size, np.zeros((self.size, self.size))
        for start in range(0, count, DRAWS_A_CALL):
            index = np.arange(start, start + DRAWS_A_CALL)
            batch = jax.tree.map(itemgetter(index % count), self._flat())
            total += call(_summed_means, (self.model, self.directed), batch, index < count, given)
        return total / count

    def replicates(self, ties: Ties, which: Iterable[int], seed: Any) -> Iterator[np.ndarray]:
        """For each of these draws, with the chains end to end, new N x N outcomes: 0 where unobserved."""
        random, family, observed = np.random.default_rng(seed), self.model.family, ties.observed
        first = observed if self.directed and not family.dyadic else np.triu(observed)
        nothing = np.zeros_like(observed)
        given, flat = jax.device_put(self._given(ties, nothing, nothing)), self._flat()

        def outcomes(draw: Draw, given: Given) -> np.ndarray:
            linked = call(_linked_matrix, (self.model, self.directed), draw, given)
            return family.draw(random, draw[0] | ties.units, linked)

        for at in which:
            draw = jax.tree.map(itemgetter(at), flat)
            drawn = first * outcomes(draw, given)
            if family.dyadic:
                drawn += np.tril(observed) * outcomes(draw, given._replace(back=(drawn.T, observed.T)))
            yield drawn if self.directed else drawn + drawn.T

    def _blocks(self, ties: Ties, sources: np.ndarray, targets: np.ndarray, outcomes: Any) -> Blocks:
        width = FEW_PAIRS if sources.size <= 4 * FEW_PAIRS else MANY_PAIRS
        ties = ties._replace(design=jax.device_put(ties.design))
        for start in range(0, sources.size, width):
            place = slice(start, min(start + width, sources.size))
            *ends, own = jax.tree.map(
                lambda part, place=place: np.resize(part[place], width), (sources, targets, outcomes)
            )
            given = self._given(ties, ties.outcome[ends[1], ends[0]], ties.observed[ends[1], ends[0]])
            found = call_in_batches(
                _listed, (self.model, self.directed), self._flat(), DRAWS_A_CALL, given, ends, own
            )
            yield place, found.reshape(*self.log_likelihood.shape, width)[..., : place.stop - start]

    def _given(self, ties: Ties, *back: np.ndarray) -> Given:
        return Given(ties.units, ties.design, back if self.model.family.dyadic else (0.0, 0.0))  # type: ignore[arg-type]

    def _flat(self) -> tuple[dict[str, np.ndarray], np.ndarray]:
        return jax.tree.map(lambda part: part.reshape(-1, *part.shape[2:]), (self.values, self.labels))


def _linked(setting: tuple[Model, bool], draw: Draw, given: Given, ends: Any = None) -> tuple[Values, Array]:
    """The family's values, and its link for the listed pairs or else for all."""
    (model, directed), (values, labels) = setting, draw
    nodes = model.nodes(labels, directed)
    factors, family, _ = evaluate(model, values, nodes)
    family |= given.units
    if ends is None:
        there = with_effects(all_pairs(factors), family, given.design.rows(nodes.index))
        returned = there.T
    else:
        there, returned = (
            with_effects(listed_pairs(factors, *way), family, given.design.listed(*way))
            for way in (ends, ends[::-1])
        )
    return family, model.family.link(family, there, Side(returned, *given.back))


def _linked_matrix(setting: tuple[Model, bool], draw: Draw, given: Given) -> Array:
    return _linked(setting, draw, given)[1]


def _listed(
    setting: tuple[Model, bool], draws: Draw, given: Given, ends: Any, outcomes: Array | None
) -> Array:
    def one(draw: Draw) -> Array:
        family, linked = _linked(setting, draw, given, ends)
        return linked if outcomes is None else setting[0].family.log_density(family, linked, outcomes)

    return jax.lax.map(one, draws)


def _summed_means(setting: tuple[Model, bool], draws: Draw, wanted: Array, given: Given) -> Array:
    def add(total: Array, step: tuple) -> tuple[Array, None]:
        draw, weight = step
        return total + weight * setting[0].family.law(*_linked(setting, draw, given)).mean, None

    return jax.lax.scan(add, jnp.zeros((draws[1].shape[-1],) * 2), (draws, wanted))[0]
