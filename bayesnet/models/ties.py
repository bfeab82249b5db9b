"""What a model is held against: each pair's outcome, and whether it was observed."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from bayesnet.data import Network
from bayesnet.data.ids import listing
from bayesnet.data.limits import MAX_DENSE_NODES, check_size
from bayesnet.data.notices import notify
from bayesnet.data.splits import count_non_ties
from bayesnet.data.ties import can_tie
from bayesnet.errors import InputError
from bayesnet.models.design import Design
from bayesnet.models.families import Bernoulli, Family, Poisson
from bayesnet.models.pairs import sample_pairs

LARGEST_WEIGHT, LEAST_WEIGHT = 1e15, 1e-15  # their squares must fit in single precision
LARGEST_POISSON_COUNT = 10_000
WHOLE_NODES = 2000  # the most for which results work with all pairs at once


@dataclass(frozen=True, eq=False)
class Ties:
    """Matrices by node position, symmetric if undirected. `model.bind(net)` makes them for any model.

    Only `outcome`, `tie` and `observed` are dense, and they are made when first asked for.
    """

    known: csr_array  # what the family models: the weights, or else 1 for a tie
    hidden: csr_array
    directed: bool
    modes: np.ndarray | None = None
    units: dict[str, np.float32] = field(default_factory=dict)
    design: Design = field(default_factory=Design)

    @classmethod
    def of(cls, net: Network, family: Family = Bernoulli()) -> Self:  # noqa: B008 (it is frozen)
        adjacency, hidden = net.adjacency(), net.hidden()
        if family.outcome == "binary":
            return cls((adjacency != 0).astype(np.uint8), hidden, net.directed, net.modes)
        _check_weights(net, family)
        zeros = count_non_ties(net) * (1 if net.directed else 2)
        count = max(adjacency.nnz + zeros, 1)
        mean = adjacency.data.sum() / count
        deviation = math.sqrt((np.square(adjacency.data - mean).sum() + zeros * mean**2) / count)
        units = {name: np.float32(value) for name, value in family.units(mean, deviation).items()}
        return cls(adjacency.astype(np.float32), hidden, net.directed, net.modes, units)

    @property
    def size(self) -> int:
        return self.known.shape[0]

    @property
    def possible_pairs(self) -> int:
        """How many ordered pairs could have a tie."""
        if self.modes is None:
            return self.size * (self.size - 1)
        return 2 * int(self.modes.sum()) * int((~self.modes).sum())

    @cached_property
    def outcome(self) -> np.ndarray:
        """0 where unobserved."""
        check_size(self.size, MAX_DENSE_NODES, "nodes in a dense matrix")
        return self.known.toarray()

    @cached_property
    def tie(self) -> np.ndarray:
        return (self.outcome != 0).view(np.uint8)

    @cached_property
    def observed(self) -> np.ndarray:
        check_size(self.size, MAX_DENSE_NODES, "nodes in a dense matrix")
        everyone = np.arange(self.size)
        return (can_tie(self.modes, everyone[:, None], everyone) & ~self.hidden.toarray()).view(np.uint8)

    def at(self, sources: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`outcome` and `observed` of the pairs `sources[m] -> targets[m]`."""
        if not sources.size:  # SciPy would answer with a sparse array
            return np.zeros(0, self.known.dtype), np.zeros(0, np.uint8)
        observed = can_tie(self.modes, sources, targets) & ~self.hidden[sources, targets]
        return self.known[sources, targets], observed.view(np.uint8)

    @property
    def degrees(self) -> np.ndarray:
        """Ties sent and received."""
        return np.diff(self.known.indptr) + np.bincount(self.known.indices, minlength=self.size)

    @cached_property
    def strength(self) -> csr_array:
        """How close each pair is, for first guesses at communities. Weights count by rank, so none dominates."""
        strength, weights = self.known.astype(float), self.known.data
        zeros = self.possible_pairs - self.hidden.nnz - weights.size
        if weights.size and np.ptp(weights):
            ranks = np.searchsorted(np.sort(weights), weights, side="right") + zeros * (weights > 0)
            strength.data = ranks / (zeros + weights.size)
        else:
            strength.data = np.ones(weights.size)
        return strength

    @cached_property
    def core(self) -> np.ndarray:
        """The positions of all nodes or, of a large network, of those with most ties (in each mode)."""
        order = np.argsort(-self.degrees, kind="stable")
        if self.modes is not None:
            rank = np.where(self.modes[order], np.cumsum(self.modes[order]), np.cumsum(~self.modes[order]))
            order = order[np.argsort(rank, kind="stable")]
        return np.sort(order[:WHOLE_NODES])

    def among(self, nodes: np.ndarray) -> Ties:
        """Those of a part of the network."""
        known, hidden = (matrix[nodes][:, nodes] for matrix in (self.known, self.hidden))
        modes = None if self.modes is None else self.modes[nodes]
        return Ties(known, hidden, self.directed, modes, self.units, self.design.among(nodes))

    def observed_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The sources and targets of the observed pairs, an undirected one once."""
        sources, targets = np.nonzero(self.observed if self.directed else np.triu(self.observed))
        return sources, targets

    def sample_pairs(self, count: int, seed: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """A fixed sample of the ordered pairs that could have a tie."""
        if self.modes is None:
            return sample_pairs(self.size, count, seed)
        first, second = np.flatnonzero(~self.modes), np.flatnonzero(self.modes)
        shape = (2 if self.directed else 1, first.size, second.size)
        total = math.prod(shape)
        picked = np.random.default_rng(seed).choice(total, min(count, total), replace=False)
        back, rows, columns = np.unravel_index(picked, shape)
        return np.where(back, second[columns], first[rows]), np.where(back, first[rows], second[columns])


def _check_weights(net: Network, family: Family) -> None:
    edges = net.edges
    weight = edges["weight"].to_numpy()
    faults = [(np.abs(weight) > LARGEST_WEIGHT, "is too large. Divide the weights by a power of ten")]
    if np.abs(weight).max(initial=0) < LEAST_WEIGHT:
        faults.append((weight != 0, "is too small. Multiply the weights by a power of ten"))
    if family.outcome == "count":
        advice = 'Round the weights, or use family="gaussian"'
        faults.insert(0, ((weight < 0) | (weight % 1 != 0), f"is not a count, as {family!r} needs. {advice}"))
    for faulty, fault in faults:
        if faulty.any():
            at = int(faulty.argmax())
            ends = listing([edges["source"].iloc[at], edges["target"].iloc[at]])
            raise InputError(f"The weight {weight[at]:.10g} of the pair ({ends}) {fault}.")
    if family == Poisson() and weight.max(initial=0) > LARGEST_POISSON_COUNT:
        notify(
            f"Poisson takes a count of {weight.max():,.0f} to be exact to within {weight.max() ** -0.5:.2%}. "
            'Its chains will hardly move, and its intervals will be too narrow. Use family="negative_binomial".'
        )
