"""The posterior as the kernels see it: one vector of coordinates, the labels, and arrays of ties."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from bayesnet.inference.coordinates import Plain, Polar
from bayesnet.models.blocks import Blocks
from bayesnet.models.model import Model
from bayesnet.models.sites import Evaluation, Site, describe_sites, evaluate
from bayesnet.models.sociality import Sociality
from bayesnet.models.term import Nodes, Values


class State(NamedTuple):
    """One replica of one chain. The community proportions are integrated out."""

    coordinates: Array  # (dimension,)
    labels: Array  # (N,)
    log_likelihood: Array  # as of the last sweep's end


class Heat(NamedTuple):
    """A tempered posterior: the likelihood's power, and how the priors stiffen."""

    power: Array
    concentration: Array  # (K,) a community with 0 stays empty, so one compiled sweep serves every smaller K
    rein: Array | float = 0.0  # precision added to the priors of `Target.reined`


@dataclass(frozen=True)
class Target:
    """All that is fixed at compile time. Equal targets share their compiled code."""

    model: Model
    size: int
    directed: bool

    @property
    def sites(self) -> dict[str, Site]:
        return describe_sites(self.model, self.size, self.directed)

    @cached_property
    def charts(self) -> dict[str, Plain | Polar]:
        polar = {name for term in self.model.terms for name in term.polar_sites}
        return {name: Polar(site) if name in polar else Plain(site) for name, site in self.sites.items()}

    @cached_property
    def spans(self) -> dict[str, slice]:
        """Where each site's coordinates lie in the vector."""
        spans, start = {}, 0
        for name, chart in self.charts.items():
            spans[name] = slice(start, start := start + math.prod(chart.shape))
        return spans

    @property
    def dimension(self) -> int:
        return max(span.stop for span in self.spans.values())

    @property
    def node_sites(self) -> list[str]:
        return [name for name, site in self.sites.items() if site.plate == "node"]

    @cached_property
    def reined(self) -> dict[str, float]:
        """The sites that a hot replica's likelihood can lose hold of, each with its share of the rein."""
        shares: dict[str, float] = {}
        for term in self.model.terms:
            if type(term) is Sociality and term.between_only:
                shares |= {"sender": 1.0, "receiver": 1.0}
            elif type(term) is Blocks:
                shares |= {"beta": 0.1, "eta": 0.1}
        return {name: share for name, share in shares.items() if name in self.sites}

    def nodes(self, labels: Array) -> Nodes:
        return self.model.nodes(labels, self.directed)

    def split(self, vector: Array) -> Values:
        pieces = jnp.split(vector, [span.stop for span in self.spans.values()][:-1])
        return {
            name: piece.reshape(chart.shape)
            for (name, chart), piece in zip(self.charts.items(), pieces, strict=True)
        }

    def join(self, parts: Values) -> Array:
        return jnp.concatenate([parts[name].ravel() for name in self.charts])

    def values(self, vector: Array) -> Values:
        """The sites' values, as the program has them."""
        return {name: self.charts[name].value(part)[0] for name, part in self.split(vector).items()}

    def coordinates(self, values: Values) -> Array:
        return self.join({name: chart.coordinates(values[name]) for name, chart in self.charts.items()})

    def evaluate(self, parts: Values, nodes: Nodes, rein: Array | float = 0.0) -> tuple[Evaluation, Values]:
        """The model at these coordinates, and each site's log prior density there, summed but for a node axis."""
        mapped = {name: self.charts[name].value(part) for name, part in parts.items()}
        evaluation = evaluate(self.model, {name: value for name, (value, _) in mapped.items()}, nodes)
        log_priors = {}
        for name, (value, log_jacobian) in mapped.items():
            log_prior = evaluation.priors[name].log_prob(value) + log_jacobian
            if name in self.reined:
                log_prior -= rein * self.reined[name] / 2 * value**2
            keep = self.sites[name].plate == "node"
            log_priors[name] = log_prior.sum(tuple(range(keep, log_prior.ndim)))
        return evaluation, log_priors

    def linearised(
        self,
        coordinates: Array,
        nodes: Nodes,
        rein: Array | float = 0.0,
        other_priors: Callable[[Values], Values] | None = None,
    ) -> tuple[Any, Any]:
        """The factors, the family's values and the log prior, and what pulls gradients by them back.

        `other_priors` gives log priors for some sites, in place of their own.
        """

        def prepare(coordinates: Array) -> tuple:
            parts = self.split(coordinates)
            evaluation, log_priors = self.evaluate(parts, nodes, rein)
            log_priors |= other_priors(parts) if other_priors else {}
            return evaluation.factors, evaluation.family, sum(part.sum() for part in log_priors.values())

        return jax.vjp(prepare, coordinates)
