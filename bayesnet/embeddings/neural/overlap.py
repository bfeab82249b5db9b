"""What node vectors cannot see: how the neighbourhoods of a pair's two ends overlap."""

from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from bayesnet.embeddings.neural.graph import Graph

LOOKUPS_AT_ONCE = 2**18
PATHS_AT_ONCE = 2**20
TABLE_CELLS = 2**20
PATHS = 10


class Neighbourhoods:
    """Each node's visible neighbours, in either direction. An entry is one node's record of one neighbour.

    A path feature of (i, j) is the sum over common neighbours k of `first[entry(i, k)] * second[entry(j, k)]`.
    """

    def __init__(self, graph: Graph, visible: np.ndarray) -> None:
        sources, targets, tie = graph.arcs[:, visible[graph.arcs[2]]]
        self.size = graph.size
        # As complex numbers, the weights of both directions merge into one entry.
        arcs = csr_array((graph.weights[tie], (sources, targets)), shape=(self.size,) * 2)
        both = csr_array(arcs + 1j * arcs.T)
        both.sort_indices()
        self.starts, self.neighbour = both.indptr.astype(np.int64), both.indices
        self.degree = np.diff(self.starts)
        self.owner = np.repeat(np.arange(self.size), self.degree)
        self.sent, self.received = both.data.real, both.data.imag
        self._first, self._second = self._factors()

    def matrix(self, values: np.ndarray) -> csr_array:
        """One value an entry, as an N x N matrix."""
        return csr_array((values, self.neighbour, self.starts), shape=(self.size,) * 2)

    def _factors(self) -> tuple[np.ndarray, np.ndarray]:
        def share(values: np.ndarray) -> np.ndarray:
            """Of all that the neighbour has of the same kind."""
            totals = np.bincount(self.neighbour, values, self.size)
            return values / np.maximum(totals, 1e-9)[self.neighbour]

        one, sent, received = np.ones(self.owner.size), self.sent, self.received
        soft, soft_sent, soft_received = np.log1p(sent + received), np.log1p(sent), np.log1p(received)
        root = np.sqrt(sent + received)
        factors = [
            (one, share(one)),  # resource allocation
            (one / 1000, one),  # common neighbours
            (soft, share(soft)),
            (root * share(root), root),
            (soft_sent, share(soft_received)),  # i -> k -> j
            (soft_received, share(soft_sent)),  # i <- k <- j
            (soft_sent, share(soft_sent)),  # i -> k <- j
            (soft_received, share(soft_received)),  # i <- k -> j
            (sent, share(received)),  # the jumps that would flow from i through k to j
            (received, share(received)),
        ]
        first, second = (np.stack(side, axis=1, dtype=np.float32) for side in zip(*factors, strict=True))
        return first, second

    def step(self, nodes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A uniform neighbour of each node, or the node itself if it has none."""
        reached, movers = nodes.copy(), np.flatnonzero(self.degree[nodes])
        entries = self.starts[nodes[movers]] + random.integers(self.degree[nodes[movers]])
        reached[movers] = self.neighbour[entries]
        return reached

    def of_pairs(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """(pairs, PATHS + 1): the path features, then the weight of the reverse tie.

        The smaller neighbourhood of each pair is looked up in a table of the larger.
        """
        found = np.zeros((sources.size, PATHS + 1), np.float32)
        swapped = self.degree[sources] < self.degree[targets]
        large, small = np.where(swapped, targets, sources), np.where(swapped, sources, targets)
        order = np.argsort(large)
        order = order[self.degree[small[order]] > 0]
        rank = np.cumsum(np.diff(large[order], prepend=-1) > 0) - 1
        rows = max(32, TABLE_CELLS // self.size)
        block = rank // rows + np.cumsum(self.degree[small[order]]) // LOOKUPS_AT_ONCE
        table = np.full(min(rows, self.size) * self.size, -1, np.int32)
        for pairs in np.split(order, np.flatnonzero(np.diff(block)) + 1) if order.size else ():
            owners, row = np.unique(large[pairs], return_inverse=True)
            listed = self._entries(owners)
            cells = (
                np.repeat(np.arange(owners.size) * self.size, self.degree[owners]) + self.neighbour[listed]
            )
            table[cells] = listed
            counts, own = self.degree[small[pairs]], self._entries(small[pairs])
            other = table[np.repeat(row * self.size, counts) + self.neighbour[own]]
            direct = table[row * self.size + small[pairs]]
            table[cells] = -1

            common = np.flatnonzero(other >= 0)
            bounds = np.searchsorted(common, np.r_[0, np.cumsum(counts)])
            own, other, turned = own[common], other[common], np.repeat(swapped[pairs], np.diff(bounds))
            paths = self._first.take(np.where(turned, own, other), axis=0)
            paths *= self._second.take(np.where(turned, other, own), axis=0)
            adder = csr_array(
                (np.ones(common.size, np.float32), np.arange(common.size), bounds), (pairs.size, common.size)
            )
            found[pairs, :PATHS] = adder @ paths
            found[pairs, PATHS] = np.where(swapped[pairs], self.sent[direct], self.received[direct]) * (
                direct >= 0
            )
        return found

    def fill_rows(self, rows: np.ndarray, found: np.ndarray) -> None:
        """Write `of_pairs` for every target into `found[row, target]`, following each two-step path once."""
        own, row = self._entries(rows), np.repeat(np.arange(rows.size), self.degree[rows])
        middles = self.neighbour[own]
        block = np.cumsum(self.degree[middles]) // PATHS_AT_ONCE
        sums = np.zeros((rows.size * self.size, PATHS), np.float32)
        for part in np.split(np.arange(own.size), np.flatnonzero(np.diff(block)) + 1):
            onward, counts = self._entries(middles[part]), self.degree[middles[part]]
            paths = np.repeat(self._first[own[part]], counts, axis=0) * self._second.take(
                self._mirror[onward], axis=0
            )
            cells = np.repeat(row[part] * self.size, counts) + self.neighbour[onward]
            columns = np.ones(cells.size, np.float32), cells, np.arange(cells.size + 1)
            sums += csc_array(columns, shape=(len(sums), cells.size)) @ paths
        found[..., :PATHS], found[..., PATHS] = sums.reshape(rows.size, self.size, PATHS), 0
        found[row, middles, PATHS] = self.received[own]

    @cached_property
    def _mirror(self) -> np.ndarray:
        """From entry (k, j) to entry (j, k)."""
        return np.argsort(self.neighbour, kind="stable")

    def _entries(self, nodes: np.ndarray) -> np.ndarray:
        counts = self.degree[nodes]
        return np.arange(counts.sum()) + np.repeat(self.starts[nodes] - np.cumsum(counts) + counts, counts)
