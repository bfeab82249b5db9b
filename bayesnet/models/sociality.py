"""Sender and receiver effects."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from bayesnet.models.blocks import block_matrix
from bayesnet.models.scales import Scale, sample_scale
from bayesnet.models.term import Factors, Nodes, Tallies, Term, Values


@dataclass(frozen=True)
class Sociality(Term):
    """s_i + r_j, on all pairs or only between communities. In an undirected network r is s."""

    scale: Scale = 5.0
    between_only: bool = False

    powers = dict.fromkeys(("sender", "receiver", "sender_scale", "receiver_scale"), 1.0)

    @property
    def uses_labels(self) -> bool:
        return self.between_only

    @property
    def scale_groups(self) -> list[dict[str, float]]:
        return [{name: 1.0, f"{name}_scale": 1.0} for name in ("sender", "receiver")]

    def sample(self, nodes: Nodes) -> Values:
        values = {}
        for name in ("sender", "receiver") if nodes.directed else ("sender",):
            scale = sample_scale(f"{name}_scale", self.scale)
            with nodes.plate():
                values[name] = numpyro.sample(name, dist.Normal(0.0, scale))
        return values

    def factors(self, values: Values, nodes: Nodes) -> list[Factors]:
        sender, receiver = values["sender"], values.get("receiver", values["sender"])
        if self.between_only:
            partner = nodes.membership
            return [Factors(sender * (1 - partner), partner), Factors(partner, receiver * (1 - partner))]
        ones = jnp.ones((1, sender.size))
        return [Factors(sender[None], ones), Factors(ones, receiver[None])]

    def information(self, tallies: Tallies, nodes: Nodes) -> Values:
        reach = 1 - nodes.membership if self.between_only else 1
        return {
            "sender": (reach * tallies.information(tallies.sent, tallies.could_send)).sum(0),
            "receiver": (reach * tallies.information(tallies.received, tallies.could_receive)).sum(0),
        }

    def levels(self, values: Values, nodes: Nodes) -> Values:
        """Offsets that keep a node's expected degree, from least squares for eta_kl = a_k + b_l."""
        count = nodes.communities
        if "eta" not in values or count < 3:
            return {}
        blocks = block_matrix(values, nodes) * (1 - jnp.eye(count))
        rows, columns = blocks.sum(1), blocks.sum(0)
        return {
            "sender": -((count - 1) * rows + columns) / (count * (count - 2)),
            "receiver": -((count - 1) * columns + rows) / (count * (count - 2)),
        }
