"""A network's ties as arrays, and all that a model may know of the visible ones."""

from functools import cached_property

import numpy as np
from scipy.sparse import coo_array

from bayesnet.data import Network
from bayesnet.data.click_network import ClickNetwork
from bayesnet.data.ties import pair_keys
from bayesnet.embeddings.neural.messages import Relation, pad, padded_size, relation

NODE_FEATURES = 10


class Graph:
    """Every feature is a function of `visible`, one flag a tie, so hiding a tie leaves no trace of it."""

    def __init__(self, net: Network) -> None:
        self.net, self.size, self.directed = net, net.n_nodes, net.directed
        ties = coo_array(net.adjacency())
        keys, first = np.unique(pair_keys(ties.row, ties.col, self.size, self.directed), return_index=True)
        self.keys, (self.sources, self.targets) = keys, np.divmod(keys, self.size)
        weights = np.abs(ties.data[first])
        self.weights = np.clip(weights / np.median(weights), 1e-6, 1e6)  # the unit does not matter
        # An undirected tie is an arc each way.
        ends = np.stack([self.sources, self.targets, np.arange(keys.size)])
        self.arcs = ends if self.directed else np.c_[ends, ends[[1, 0, 2]]]

    def present(self) -> np.ndarray:
        """The nodes to learn from. One that a log has no click on yet is unknown, and not known to be lonely."""
        return self.net.clicked() if isinstance(self.net, ClickNetwork) else np.ones(self.size, bool)

    def relations(self, by_direction: bool, loops: bool) -> tuple[Relation, ...]:
        """Incoming and outgoing ties, or both as one. With `loops`, each node also sends to itself."""
        count = self.keys.size
        groups = [self.arcs, self.arcs[[1, 0, 2]]] if self.directed else [self.arcs]
        if not by_direction:
            own = np.arange(self.size if loops else 0)
            groups = [np.c_[*groups, np.stack([own, own, np.full_like(own, count + 1)])]]
        return tuple(relation(*group, self.size, no_tie=count) for group in groups)  # type: ignore[call-arg, misc]

    def tie_weights(self, visible: np.ndarray) -> np.ndarray:
        """What `relations` point into: each tie's weight, or 0 if hidden; then padding's 0 and a loop's 1."""
        weights = np.r_[self.weights * visible, 0, 1].astype(np.float32)
        return pad(weights, padded_size(weights.size))

    def node_features(self, visible: np.ndarray) -> np.ndarray:
        """(nodes, NODE_FEATURES): degrees, strengths and neighbours' degrees each way, and dwell times."""
        sources, targets, tie = self.arcs[:, visible[self.arcs[2]]]
        degree = self._total(sources) + self._total(targets)
        columns = []
        for own, other in ((sources, targets), (targets, sources)):
            count = self._total(own)
            neighbours = self._total(own, np.log(degree[other])) / np.maximum(count, 1)
            columns += [
                np.log1p(count) - 1,
                np.log1p(self._total(own, self.weights[tie])) - 1,
                neighbours - 2,
            ]
        columns += [degree == 0, *self._dwell_features(visible)]
        return np.stack(columns, axis=1, dtype=np.float32) / 2

    def _dwell_features(self, visible: np.ndarray) -> list[np.ndarray]:
        """The time spent on a node before its visible jumps and its loops: whether known, typical, total."""
        node, tie, count, logs, seconds = self._dwell
        seen = np.append(visible, True)[tie]
        count, logs, seconds = (self._total(node, part * seen) for part in (count, logs, seconds))
        typical = logs.sum() / max(count.sum(), 1)
        return [count > 0, (logs - count * typical) / (count + 1), np.log1p(seconds / np.exp(typical)) / 2]

    @cached_property
    def _dwell(self) -> tuple[np.ndarray, ...]:
        """By timed pair: source, tie (-1 for a loop), jumps, and the sums of log seconds and of seconds."""
        sources, targets, seconds = np.empty(0, int), np.empty(0, int), np.empty(0)
        if isinstance(self.net, ClickNetwork):
            sources, targets, seconds = self.net.timed_jumps()
        keys, pair = np.unique(pair_keys(sources, targets, self.size, True), return_inverse=True)
        node, target = np.divmod(keys, self.size)
        tie = np.where(node == target, -1, np.searchsorted(self.keys, keys))
        return node, tie, *(np.bincount(pair, part, keys.size) for part in (None, np.log1p(seconds), seconds))

    def _total(self, nodes: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(nodes, values, self.size)
