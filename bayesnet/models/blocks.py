"""Terms that set the overall level of the predictor: one intercept, or one for each pair of communities."""

from dataclasses import dataclass
from typing import ClassVar

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array

from bayesnet.models.term import Factors, Nodes, Tallies, Term, Values


def block_pairs(communities: int, directed: bool) -> tuple[np.ndarray, np.ndarray]:
    """The sending and receiving community of each entry of `eta`."""
    different = ~np.eye(communities, dtype=bool)
    senders, receivers = np.nonzero(different if directed else np.triu(different))
    return senders, receivers


def block_index(communities: int, directed: bool) -> np.ndarray:
    """For each pair of communities, its place in `beta` and `eta` laid end to end."""
    senders, receivers = block_pairs(communities, directed)
    index = np.diag(np.arange(communities))
    index[receivers, senders] = index[senders, receivers] = communities + np.arange(senders.size)
    return index


def block_matrix(values: Values, nodes: Nodes) -> Array:
    """`beta` on the diagonal and `eta` off it."""
    levels = jnp.concatenate([values[name] for name in ("beta", "eta") if name in values])
    return levels[block_index(nodes.communities, nodes.directed)]


@dataclass(frozen=True)
class Blocks(Term):
    """beta_k within community k, and eta_kl from community k to community l."""

    within_scale: float = 5.0
    between_scale: float = 5.0

    level_sites: ClassVar[tuple[str, ...]] = ("beta", "eta")
    powers = dict.fromkeys(level_sites, 1.0)

    def sample(self, nodes: Nodes) -> Values:
        with nodes.community_plate():
            values = {"beta": numpyro.sample("beta", dist.Normal(0.0, self.within_scale))}
        if nodes.communities > 1:
            with numpyro.plate("block", block_pairs(nodes.communities, nodes.directed)[0].size):
                values["eta"] = numpyro.sample("eta", dist.Normal(0.0, self.between_scale))
        return values

    def factors(self, values: Values, nodes: Nodes) -> list[Factors]:
        membership = nodes.membership
        return [Factors(block_matrix(values, nodes).T @ membership, membership)]

    def information(self, tallies: Tallies, nodes: Nodes) -> Values:
        membership = nodes.membership
        blocks = tallies.information(membership @ tallies.sent.T, membership @ tallies.could_send.T)
        return {"beta": jnp.diag(blocks), "eta": blocks[block_pairs(nodes.communities, nodes.directed)]}


class _Gap(dist.HalfNormal):
    # Far from zero the sampler then moves a gap in the same units as the rates that it lies between.
    support = dist.constraints.softplus_positive


@dataclass(frozen=True)
class PairedBlocks(Blocks):
    """`Blocks` for two modes: eta_kl = (beta_k + beta_l) / 2 - gap_kl, with every gap above zero.

    Ties never compare two nodes of one mode, so without that bound nothing would say which group of one
    mode shares a community with which group of the other.
    """

    level_sites = ("beta",)
    powers = dict.fromkeys(("beta", "gap"), 1.0)

    def sample(self, nodes: Nodes) -> Values:
        senders, receivers = block_pairs(nodes.communities, nodes.directed)
        with nodes.community_plate():
            beta = numpyro.sample("beta", dist.Normal(0.0, self.within_scale))
        with numpyro.plate("block", senders.size):
            gap = numpyro.sample("gap", _Gap(self.between_scale))
        return {"beta": beta, "eta": (beta[senders] + beta[receivers]) / 2 - gap}

    def information(self, tallies: Tallies, nodes: Nodes) -> Values:
        hints = super().information(tallies, nodes)
        return {"beta": hints["beta"] + hints["eta"].sum() / (2 * nodes.communities), "gap": hints["eta"]}


@dataclass(frozen=True)
class Intercept(Term):
    """One level for all pairs."""

    scale: float = 5.0

    uses_labels = False
    level_sites = ("intercept",)
    powers = dict.fromkeys(level_sites, 1.0)

    def sample(self, nodes: Nodes) -> Values:
        return {"intercept": numpyro.sample("intercept", dist.Normal(0.0, self.scale))}

    def factors(self, values: Values, nodes: Nodes) -> list[Factors]:
        ones = jnp.ones((1, nodes.labels.size))
        return [Factors(values["intercept"] * ones, ones)]

    def information(self, tallies: Tallies, nodes: Nodes) -> Values:
        return {"intercept": tallies.information(tallies.sent.sum(), tallies.could_send.sum())}
