"""Terms made of latent positions."""

from contextlib import nullcontext
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from jax import Array

from bayesnet.models.scales import Learned, Scale, sample_scale
from bayesnet.models.term import Factors, Nodes, Symmetry, Tallies, Term, Values


def _sample_vectors(
    name: str, nodes: Nodes, dimensions: int, scale: Array | float, centre: Array | float = 0.0
) -> Array:
    with nodes.plate():
        prior = dist.Normal(centre, scale).expand([nodes.labels.size, dimensions])
        return numpyro.sample(name, prior.to_event(1))


def _node_information(tallies: Tallies) -> Array:
    sent = tallies.information(tallies.sent, tallies.could_send)
    return sent + tallies.information(tallies.received, tallies.could_receive)


@dataclass(frozen=True)
class Projection(Term):
    """Z_i . Z_j / |Z_j|, on all pairs or only within communities; undirected, the mean of both ways."""

    dimensions: int = 2
    scale: Scale = 3.0
    within_only: bool = False

    polar_sites = ("position",)
    powers = dict.fromkeys(("position", "position_scale"), 1.0)

    @property
    def uses_labels(self) -> bool:
        return self.within_only

    @property
    def symmetry(self) -> Symmetry:
        return Symmetry(("position",), per_community=self.within_only)

    def sample(self, nodes: Nodes) -> Values:
        scale = sample_scale("position_scale", self.scale)
        return {"position": _sample_vectors("position", nodes, self.dimensions, scale)}

    def factors(self, values: Values, nodes: Nodes) -> list[Factors]:
        position = values["position"].T
        direction = position * jax.lax.rsqrt((position**2).sum(0))
        if self.within_only:
            position, direction = (
                (nodes.membership[:, None] * part).reshape(-1, part.shape[-1])
                for part in (position, direction)
            )
        if nodes.directed:
            return [Factors(position, direction)]
        return [Factors(position / 2, direction), Factors(direction, position / 2)]

    def information(self, tallies: Tallies, nodes: Nodes) -> Values:
        reach = nodes.membership if self.within_only else 1
        return {"position": (reach * _node_information(tallies)).sum(0)}


def _minus_root(square: Array) -> Array:
    # Rounding can leave the square of a tiny distance below zero.
    return -jnp.sqrt(jnp.maximum(square, 1e-6))


@dataclass(frozen=True)
class Distance(Term):
    """Minus the distance between Z_i and Z_j."""

    dimensions: int = 2
    scale: Scale = 3.0

    uses_labels = False
    symmetry = Symmetry(("position", "centre"), translation=True)
    powers = dict.fromkeys(("position", "position_scale", "centre", "centre_scale", "spread"), 1.0)

    @property
    def can_fold(self) -> bool:
        return self.dimensions <= 2

    def sample(self, nodes: Nodes) -> Values:
        scale = sample_scale("position_scale", self.scale)
        return {"position": _sample_vectors("position", nodes, self.dimensions, scale)}

    def factors(self, values: Values, nodes: Nodes) -> list[Factors]:
        position = values["position"].T
        square = (position**2).sum(0, keepdims=True)
        ones = jnp.ones_like(square)
        sender = jnp.concatenate([position, square, ones])
        return [Factors(sender, jnp.concatenate([-2 * position, ones, square]), _minus_root)]

    def information(self, tallies: Tallies, nodes: Nodes) -> Values:
        return {"position": _node_information(tallies).sum(0) / self.dimensions}


@dataclass(frozen=True)
class ClusteredDistance(Distance):
    """Minus the distance, with each position drawn around its community's centre."""

    spread: Learned = Learned()  # noqa: RUF009 (it is frozen)
    equal_spreads: bool = False

    def sample(self, nodes: Nodes) -> Values:
        scale = sample_scale("centre_scale", self.scale)
        with nodes.community_plate():
            prior = dist.Normal(0.0, scale).expand([nodes.communities, self.dimensions])
            centre = numpyro.sample("centre", prior.to_event(1))
        with nullcontext() if self.equal_spreads else nodes.community_plate():
            spread = sample_scale("spread", self.spread)
        membership = nodes.membership.T
        own_spread = spread if self.equal_spreads else (membership @ spread)[:, None]
        return {
            "position": _sample_vectors("position", nodes, self.dimensions, own_spread, membership @ centre)
        }

    def information(self, tallies: Tallies, nodes: Nodes) -> Values:
        sizes = nodes.membership.sum(1)
        hints = {"centre": sizes[:, None], "spread": sizes.sum() if self.equal_spreads else sizes}
        return super().information(tallies, nodes) | hints


@dataclass(frozen=True)
class Bilinear(Term):
    """U_i . V_j: a position to send from and one to receive at. Undirected, V is U."""

    dimensions: int = 2
    scale: Scale = 1.0

    uses_labels = False
    symmetry = Symmetry(("position", "receiver_position"))
    powers = dict.fromkeys(("position", "receiver_position", "position_scale"), 0.5)

    def sample(self, nodes: Nodes) -> Values:
        scale = sample_scale("position_scale", self.scale)
        names = ("position", "receiver_position") if nodes.directed else ("position",)
        return {name: _sample_vectors(name, nodes, self.dimensions, scale) for name in names}

    def factors(self, values: Values, nodes: Nodes) -> list[Factors]:
        return [Factors(values["position"].T, values.get("receiver_position", values["position"]).T)]

    def information(self, tallies: Tallies, nodes: Nodes) -> Values:
        return {
            "position": tallies.information(tallies.sent, tallies.could_send).sum(0),
            "receiver_position": tallies.information(tallies.received, tallies.could_receive).sum(0),
        }
