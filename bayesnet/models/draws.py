"""Draws of a model's sites, and what they say about pairs."""

import math
from collections.abc import Callable, Iterable, Iterator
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
from bayesnet.models.pairs import all_pairs, listed_pairs
from bayesnet.models.sites import Site, describe_sites, evaluate
from bayesnet.models.term import Factors, Nodes, Values
from bayesnet.models.ties import WHOLE_NODES, Ties

# Lists of pairs are padded to one of these lengths, so that few shapes are compiled.
WIDTHS = (256, 4096, 32_768, 262_144, 1_048_576)
NODE_COST = 20  # of evaluating a node, in pairs
VALUES_A_BLOCK = 2**25

type Blocks = Iterator[
    tuple[slice, np.ndarray]
]  # (chain, draw, pair) arrays, each with its place in the list
type Draw = tuple[Values, Array]


def draws_a_call(size: int) -> int:
    return int(np.clip(2**20 // size // 8 * 8, 8, 64))


class Given(NamedTuple):
    """What a prediction knows of the data."""

    units: Values
    design: Design
    index: Any  # each node's position in the whole network
    back: Any  # the outcome of each pair's reverse and whether it is observed, for a family that asks


class Draws(NamedTuple):
    """Every array leads with (chain, draw). Values are in standard units; `Units` gives the user's."""

    model: Model
    directed: bool
    values: dict[str, np.ndarray]
    labels: np.ndarray
    log_likelihood: np.ndarray
    places: np.ndarray | None = None  # the nodes' positions, if they are only a part of the network

    @property
    def size(self) -> int:
        return self.labels.shape[-1]

    @property
    def sites(self) -> dict[str, Site]:
        return describe_sites(self.model, self.size, self.directed)

    def among(self, nodes: np.ndarray) -> Draws:
        """Those of a part of the network, which go with `ties.among(nodes)`."""
        values = {
            name: part[:, :, nodes] if self.sites[name].plate == "node" else part
            for name, part in self.values.items()
        }
        return self._replace(values=values, labels=self.labels[..., nodes], places=self._index()[nodes])

    def thinned(self, most: int) -> Draws:
        """About `most` evenly spaced draws over all chains, or all if there are fewer."""
        every = np.s_[:, :: math.ceil(self.log_likelihood.size / most)]
        values = {name: part[every] for name, part in self.values.items()}
        return self._replace(
            values=values, labels=self.labels[every], log_likelihood=self.log_likelihood[every]
        )

    def logits(self, ties: Ties, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """(chain, draw, pair) log odds of a tie, given what is known of the reverse pair.

        For counts these are log means, and for real weights means.
        """
        blocks = [logits for _, logits in self.logit_blocks(ties, sources, targets)]
        return np.concatenate(blocks, axis=-1) if blocks else np.empty((*self.log_likelihood.shape, 0))

    def logit_blocks(self, ties: Ties, sources: np.ndarray, targets: np.ndarray) -> Blocks:
        """`logits`, for as many pairs at a time as take little memory."""
        return self._by_draw(ties, sources, targets, None)

    def log_likelihood_blocks(
        self, ties: Ties, sources: np.ndarray, targets: np.ndarray, outcomes: Any = None
    ) -> Blocks:
        """The log probability of each pair's outcome, or of these weights, given what is known of its reverse."""
        outcomes = ties.at(sources, targets)[0] if outcomes is None else np.asarray(outcomes)
        if self.model.family.outcome == "binary":
            outcomes = outcomes != 0
        return self._by_draw(
            ties, sources, targets, np.broadcast_to(outcomes, sources.shape).astype(np.float32)
        )

    def means(self, ties: Ties, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The mean over draws of each tie's probability or expected weight."""
        means = np.empty(sources.size)
        for place, part, given, ends in self._padded(ties, sources, targets, WIDTHS[-1]):
            means[place] = part._mean(given, ends)[: place.stop - place.start]
        return means

    def mean_matrix(self, ties: Ties) -> np.ndarray:
        """`means` of all pairs, N x N."""
        return self._mean(self._given(ties, ties.outcome.T, ties.observed.T), None)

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

    def _mean(self, given: Given, ends: Any) -> np.ndarray:
        count, step, flat = self.log_likelihood.size, draws_a_call(self.size), self._flat()
        given, total = jax.device_put(given), np.zeros(())
        for index in np.arange(math.ceil(count / step) * step).reshape(-1, step):
            batch = jax.tree.map(itemgetter(index % count), flat)
            total = total + call(
                _summed_means, (self.model, self.directed), batch, index < count, given, ends
            )
        return total / count

    def _by_draw(self, ties: Ties, sources: np.ndarray, targets: np.ndarray, outcomes: Any) -> Blocks:
        shape = self.log_likelihood.shape
        for place, part, given, ends in self._padded(
            ties, sources, targets, VALUES_A_BLOCK // math.prod(shape)
        ):
            own = None if outcomes is None else np.resize(outcomes[place], ends[0].size)
            found = call_in_batches(
                _listed_by_draw,
                (self.model, self.directed),
                part._flat(),
                draws_a_call(part.size),
                given,
                ends,
                own,
            )
            yield place, found.reshape(*shape, -1)[..., : place.stop - place.start]

    def _padded(
        self, ties: Ties, sources: np.ndarray, targets: np.ndarray, widest: int
    ) -> Iterator[tuple[slice, Draws, Given, Any]]:
        """Lists of one length. Each draw evaluates all nodes, so a list is long, or takes only its own nodes."""

        def cost(width: int) -> int:
            return math.ceil(sources.size / width) * (width + NODE_COST * min(self.size, 4 * width))

        # Short lists all take the first width, which spares compiling.
        usable = [width for width in WIDTHS[1:] if width <= widest and sources.size > 4 * WIDTHS[0]]
        width = min(usable or WIDTHS[:1], key=cost)
        for start in range(0, sources.size, width):
            place = slice(start, min(start + width, sources.size))
            ends = [np.resize(part[place], width) for part in (sources, targets)]
            part, given = self, self._given(ties, *ties.at(ends[1], ends[0]))
            if self.size > max(WHOLE_NODES, 4 * width):
                nodes, ends = np.concatenate(ends), list(np.arange(2 * width).reshape(2, -1))
                part = self.among(nodes)
                given = given._replace(design=ties.design.among(nodes), index=part.places)
            yield place, part, given, ends

    def _given(self, ties: Ties, *back: np.ndarray) -> Given:
        return Given(ties.units, ties.design, self._index(), back if self.model.family.dyadic else (0.0, 0.0))  # type: ignore[arg-type]

    def _index(self) -> np.ndarray:
        return np.arange(self.size) if self.places is None else self.places

    def _flat(self) -> tuple[dict[str, np.ndarray], np.ndarray]:
        return jax.tree.map(lambda part: part.reshape(-1, *part.shape[2:]), (self.values, self.labels))


def _declared(setting: tuple[Model, bool], draw: Draw, given: Given) -> tuple[list[Factors], Values]:
    (model, directed), (values, labels) = setting, draw
    return evaluate(model, values, Nodes(given.index, labels, model.communities, directed))[:2]


def _matrix(setting: tuple[Model, bool], draw: Draw, given: Given) -> tuple[Values, Array]:
    """The family's values, and its link for all pairs."""
    (factors, family), everyone = _declared(setting, draw, given), jnp.arange(given.index.size)
    family |= given.units
    # The reverse is computed afresh, since a transpose would keep XLA from vectorising the link.
    swapped = [Factors(share.receiver, share.sender, share.link) for share in factors]
    there, returned = (
        with_effects(all_pairs(shares), family, design.rows(everyone))
        for shares, design in ((factors, given.design), (swapped, given.design.reversed()))
    )
    return family, setting[0].family.link(family, there, Side(returned, *(part * 1.0 for part in given.back)))


def _listed(
    setting: tuple[Model, bool], draws: Draw, given: Given, ends: Any, outcomes: Any, finish: Callable
) -> Array:
    """`finish(family's values, link, outcomes)`, a tile of (pair, draw) at a time: one look-up serves all draws."""
    factors, family = jax.vmap(lambda draw: _declared(setting, draw, given), out_axes=-1)(draws)
    family |= given.units

    def one(tile: Any) -> Array:
        ends, back, own = tile
        there, returned = (
            with_effects(
                listed_pairs(factors, *(end[:, 0] for end in way)), family, given.design.listed(*way)
            )
            for way in (ends, ends[::-1])
        )
        back = Side(returned, *(part * 1.0 for part in back))
        return finish(family, setting[0].family.link(family, there, back), own)

    tiles = jax.tree.map(
        lambda part: jnp.broadcast_to(part, ends[0].shape).reshape(-1, WIDTHS[0], 1),
        (ends, given.back, outcomes),
    )
    found = jax.lax.map(one, tiles)
    return found.reshape(-1, *found.shape[2:])


def _linked_matrix(setting: tuple[Model, bool], draw: Draw, given: Given) -> Array:
    return _matrix(setting, draw, given)[1]


def _listed_by_draw(
    setting: tuple[Model, bool], draws: Draw, given: Given, ends: Any, outcomes: Array | None
) -> Array:
    finish = (lambda family, linked, _: linked) if outcomes is None else setting[0].family.log_density
    return _listed(setting, draws, given, ends, outcomes, finish).T


def _summed_means(setting: tuple[Model, bool], draws: Draw, wanted: Array, given: Given, ends: Any) -> Array:
    law = setting[0].family.law
    if ends is not None:
        return _listed(
            setting,
            draws,
            given,
            ends,
            None,
            lambda family, linked, _: law(family, linked).mean @ (wanted * 1.0),
        )

    def add(total: Array, step: tuple) -> tuple[Array, None]:
        draw, weight = step
        return total + weight * law(*_matrix(setting, draw, given)).mean, None

    return jax.lax.scan(add, jnp.zeros(given.index.shape * 2), (draws, wanted))[0]
