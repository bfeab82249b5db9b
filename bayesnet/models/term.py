"""What a term is: its NumPyro sites and its share of the linear predictor, each declared once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

import jax.numpy as jnp
import numpyro
from jax import Array
from jax.tree_util import register_dataclass

type Values = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Nodes:
    """The nodes that a term is asked about: the whole network, or trial copies of a few nodes."""

    index: Array  # (n,) each one's position in the network
    labels: Array  # (n,) each one's community
    communities: int
    directed: bool

    @cached_property
    def membership(self) -> Array:
        """The labels, one-hot: (communities, n)."""
        return (self.labels == jnp.arange(self.communities)[:, None]).astype(float)

    def plate(self) -> numpyro.plate:
        """The plate for sites that have one value a node."""
        return numpyro.plate("node", self.labels.shape[-1])

    def community_plate(self) -> numpyro.plate:
        """The plate for sites that have one value a community; they are relabelled with it."""
        return numpyro.plate("group", self.communities)


@register_dataclass
@dataclass(frozen=True)
class Factors:
    """A share of the predictor: `link(sender[:, i] . receiver[:, j])` for the pair i -> j.

    Both arrays are (features, n), and column i may depend on no node but i. In this form all pairs cost
    one matrix product, and a move of one node changes one column.
    """

    sender: Array
    receiver: Array
    link: Callable[[Array], Array] | None = field(default=None, metadata={"static": True})


class Tallies(NamedTuple):
    """Ties and observed pairs between each community and each node, all (communities, n)."""

    sent: Array
    could_send: Array
    received: Array
    could_receive: Array
    information: Callable[
        [Array, Array], Array
    ]  # from sums of these, about a predictor common to their pairs


class Symmetry(NamedTuple):
    """Sites of shape (points, dimensions) that can be turned or mirrored together with no effect on the predictor."""

    sites: tuple[str, ...]
    per_community: bool = False  # each community's nodes can be turned on their own
    translation: bool = False  # they can be moved together too


class Term:
    """One summand of the linear predictor. A term must not change once made: its compiled code is reused.

    `sample` and `factors` define the term. The rest are hints that can speed up sampling, and never
    change the posterior.
    """

    polar_sites: ClassVar[tuple[str, ...]] = ()  # moved by radius and direction
    # Sites are reported in the weights' own units by these two, and trajectories move them together.
    # Those not named stay in standard units.
    level_sites: ClassVar[tuple[str, ...]] = ()  # adding c to all of these adds c to the predictor
    powers: ClassVar[Mapping[str, float]] = {}  # each times c ** its power makes the share c times as large

    @property
    def uses_labels(self) -> bool:
        """False if `factors` ignores the labels, which spares label moves the likelihood."""
        return True

    @property
    def symmetry(self) -> Symmetry | None:
        """What alignment may do to the term's positions, if it has any."""
        return None

    @property
    def can_fold(self) -> bool:
        """True if groups of nodes cannot pass each other. A start is then reheated, to let its folds out."""
        return False

    @property
    def scale_groups(self) -> Sequence[Mapping[str, float]]:
        """`powers`, cut into the sets of sites that trajectories stretch together."""
        return [self.powers]

    def sample(self, nodes: Nodes) -> Values:
        """Declare the sites with `numpyro.sample`, and return the values that `factors` needs."""
        raise NotImplementedError

    def factors(self, values: Values, nodes: Nodes) -> Sequence[Factors]:
        """The term's share of the predictor, from what `sample` returned."""
        raise NotImplementedError

    def information(self, tallies: Tallies, nodes: Nodes) -> Values:
        """Roughly how much the data say about each site, given only the labels."""
        return {}

    def levels(self, values: Values, nodes: Nodes) -> Values:
        """For node sites, a value a community: a node that changes community is offset by the difference.

        `values` holds every site of the model that is not a node site.
        """
        return {}
