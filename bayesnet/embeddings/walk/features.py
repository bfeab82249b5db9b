"""What the probability of a tie is made from: two vectors, two degrees and, if directed, the reverse pair.

None depends on how the vectors are rotated, so a calibration carries over from one embedding to another.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from bayesnet.data import Network
from bayesnet.data.ties import pair_keys

PAIRS_A_CHUNK = 2**14


class PairFeatures:
    def __init__(self, net: Network, vectors: np.ndarray) -> None:
        self._net = net
        length = np.linalg.norm(vectors, axis=1)
        self.directions = vectors / np.maximum(length, 1e-20)[:, None]
        self._alone = (length == 0).astype(np.float32)
        self._length = length / (length[length > 0].mean() if length.any() else 1)
        self._sends, self._receives = _log_degree_ratios(net)
        if net.directed:
            self._ties, self._unobserved = pd.Index(net._ties.keys), pd.Index(net._ties.unobserved)

    def of_pairs(
        self, sources: np.ndarray, targets: np.ndarray, reverse_hidden: np.ndarray | bool = False
    ) -> np.ndarray:
        """(pairs, features). `reverse_hidden` marks pairs whose reverse is unknown, though the network says no."""
        cosine = np.empty(sources.size, np.float32)
        for start in range(0, sources.size, PAIRS_A_CHUNK):
            some = slice(start, start + PAIRS_A_CHUNK)
            cosine[some] = np.einsum(
                "nd,nd->n", self.directions[sources[some]], self.directions[targets[some]]
            )
        return np.stack(list(self._terms(sources, targets, cosine, reverse_hidden))).T

    def of_rows(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Each feature in turn, (rows, nodes)."""
        cosine = self.directions[rows] @ self.directions.T
        return self._terms(rows[:, None], np.arange(self._net.n_nodes), cosine, False)

    def _terms(
        self, sources: np.ndarray, targets: np.ndarray, cosine: np.ndarray, reverse_hidden: np.ndarray | bool
    ) -> Iterator[np.ndarray]:
        sends, receives = self._sends[sources], self._receives[targets]
        yield cosine
        yield cosine * cosine
        yield np.log(np.float32(1.02) - cosine)  # tells the very closest apart
        yield cosine * self._length[sources] * self._length[targets]
        yield self._length[sources] + self._length[targets]
        yield self._alone[sources] + self._alone[targets]
        yield sends * receives
        if not self._net.directed:
            yield sends + receives
            yield sends**2 + receives**2
            yield cosine * (sends + receives)
            return
        for degree in (sends, receives):
            yield from (np.broadcast_to(degree, cosine.shape), np.broadcast_to(degree**2, cosine.shape))
            yield cosine * degree
        yield from (
            np.broadcast_to(part, cosine.shape) for part in (self._receives[sources], self._sends[targets])
        )
        reverse = pair_keys(targets, sources, self._net.n_nodes, directed=True)
        for state in (_among(reverse, self._ties), _among(reverse, self._unobserved) | reverse_hidden):
            yield from (state.astype(np.float32), state * cosine)


def _among(keys: np.ndarray, known: pd.Index) -> np.ndarray:
    return (known.get_indexer(keys.ravel()) >= 0).reshape(keys.shape)


def _log_degree_ratios(net: Network) -> tuple[np.ndarray, np.ndarray]:
    """Out- and in-degrees over those of an average node with as many observed pairs."""
    size, modes = net.n_nodes, net.modes

    def tally(keys: np.ndarray) -> np.ndarray:
        counts = np.stack([np.bincount(ends, minlength=size) for ends in np.divmod(keys, size)])
        return counts if net.directed else counts + counts[::-1]

    partners = size - 1 if modes is None else np.where(modes, (~modes).sum(), modes.sum())
    degree, observed = tally(net._ties.keys), np.maximum(partners - tally(net._ties.unobserved), 0)
    expected = observed * (degree.sum() / max(observed.sum(), 1))
    sends, receives = np.log((degree + 0.5) / (expected + 0.5)).astype(np.float32)
    return sends, receives
