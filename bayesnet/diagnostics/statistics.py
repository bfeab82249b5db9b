"""What a predictive check measures in a network. Only observed pairs count, in data and replicates alike."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from bayesnet.models.ties import Ties


class Measurement(NamedTuple):
    numbers: dict[str, float]  # NaN where a network leaves one undefined
    histograms: dict[str, np.ndarray]  # how many nodes, ties or pairs have each value from 0


class Measurer:
    """Measures N x N matrices that are 0 wherever this network is unobserved."""

    def __init__(self, ties: Ties, outcome: str) -> None:
        self._observed, self._directed, self._modes = ties.observed.astype(bool), ties.directed, ties.modes
        self._pairs, self._outcome = int(self._observed.sum()), outcome
        self._hidden = np.nonzero(~self._observed & ~np.eye(len(self._observed), dtype=bool))
        self._sent = self._observed.sum(1), self._observed.sum(0)

    def __call__(self, matrix: np.ndarray) -> Measurement:
        found = Measurement({}, {})
        with np.errstate(all="ignore"):
            found.numbers["density"] = np.divide(np.count_nonzero(matrix), self._pairs)
            if self._outcome != "real":  # where every pair has a value, there is no pattern of ties
                self._structure(matrix != 0, found)
            if self._outcome != "binary":
                self._weights(matrix.astype(float), found.numbers)
        return found

    def _by_side(self, out: np.ndarray, into: np.ndarray, what: str) -> dict[str, np.ndarray]:
        if self._directed:
            return {f"out-{what}": out, f"in-{what}": into}
        if self._modes is None:
            return {what: out}
        return {f"first-mode {what}": out[~self._modes], f"second-mode {what}": out[self._modes]}

    def _structure(self, tie: np.ndarray, found: Measurement) -> None:
        numbers, histograms = found
        sources, targets = np.divmod(np.flatnonzero(tie), len(tie))
        out, into = (np.bincount(ends, minlength=len(tie)) for ends in (sources, targets))
        returned, twice = tie[targets, sources].sum(), 1 if self._directed else 2
        for name, degrees in self._by_side(out, into, "degree").items():
            numbers[f"{name} spread"], histograms[name] = degrees.std(), np.bincount(degrees)
        numbers["isolates"] = int((out + into == 0).sum())
        if self._directed:
            numbers["reciprocity"] = np.divide(returned, self._observed[targets, sources].sum())
        if self._modes is None:
            bits = _words(tie), _words(tie.T)
            shared = _common(*bits, sources, targets)
            closable = out @ into - returned - _common(*bits, *self._hidden).sum()
            numbers["transitivity"] = np.divide(shared.sum(), closable)
            histograms["shared partners"] = np.bincount(shared) // twice
        else:  # no tie has a shared partner, but two nodes of one mode can
            matrix = sparse.csr_array(tie).astype(np.int32)
            histograms["shared partners"] = np.bincount(sparse.triu(matrix @ matrix.T, 1).data)
        histograms["path length"] = path_lengths(sources, targets, len(tie)) // twice
        numbers["mean shared partners"] = _mean(histograms["shared partners"])
        numbers["mean path length"] = _mean(histograms["path length"])
        numbers["reachable pairs"] = twice * histograms["path length"].sum() / (len(tie) * (len(tie) - 1))

    def _weights(self, weight: np.ndarray, numbers: dict[str, float]) -> None:
        values = weight[self._observed]
        numbers |= {
            "mean weight": values.mean(),
            "weight spread": values.std(),
            "largest weight": values.max(),
        }
        means = weight.sum(1) / self._sent[0], weight.sum(0) / self._sent[1]
        for name, mean in self._by_side(*means, "strength").items():
            numbers[f"{name} spread"] = np.nanstd(mean)
        scores = np.where(self._observed, (weight - values.mean()) / values.std(), 0)
        if self._directed:
            numbers["weight reciprocity"] = np.divide(
                (scores * scores.T).sum(), (self._observed & self._observed.T).sum()
            )
        if self._modes is None:
            scores = scores.astype(np.float32)
            numbers["weight transitivity"] = ((scores @ scores) * scores).sum() / (
                self._pairs * (len(scores) - 2)
            )


def _mean(histogram: np.ndarray) -> float:
    return np.divide(histogram @ np.arange(histogram.size), histogram.sum())


def _words(tie: np.ndarray) -> np.ndarray:
    """(N / 64, N): each row of the matrix as bits. Exact counts then cost ties x N / 64, however dense."""
    packed = np.zeros((len(tie), -(-len(tie) // 64) * 8), np.uint8)
    packed[:, : -(-len(tie) // 8)] = np.packbits(tie, axis=1)
    return np.ascontiguousarray(packed.view(np.uint64).T)


def _common(out: np.ndarray, into: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each pair i -> j, the number of nodes k with i -> k -> j."""
    counts = np.zeros(sources.size, int)
    for sent, received in zip(out, into, strict=True):
        counts += np.bitwise_count(sent[sources] & received[targets])
    return counts


def path_lengths(sources: np.ndarray, targets: np.ndarray, size: int) -> np.ndarray:
    """How many ordered pairs are each distance apart, by searches towards 64 nodes at once. `sources` is sorted."""
    starts = np.flatnonzero(np.diff(sources, prepend=-1))
    senders, counts = sources[starts], np.zeros(size + 1, int)
    for first in range(0, size if sources.size else 0, 64):
        reached = np.zeros(size, np.uint64)
        reached[first : first + 64] = np.uint64(1) << np.arange(min(64, size - first), dtype=np.uint64)
        for length in range(1, size):
            new = np.bitwise_or.reduceat(reached[targets], starts) & ~reached[senders]
            if not new.any():
                break
            counts[length] += int(np.bitwise_count(new).sum())
            reached[senders] |= new
    return np.trim_zeros(counts, "b")
