"""The skip-gram with negative sampling, which every walk embedding trains."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bayesnet.compiling import call
from bayesnet.data.walks import END, Corpus
from bayesnet.embeddings.skipgram_step import BATCH, PLACES, SHARED, Batches, Pull, Table, run_batches

RATE = 0.3
PULLS = 10  # how often a pull is refreshed in one pass

# Given the vectors and the share of training done, a further gradient for each vector.
Puller = Callable[[np.ndarray, float], Pull | None]


@dataclass(frozen=True)
class SkipGram:
    """word2vec's objective: `window` is its shrinking window, and `negatives` counts for each pair."""

    dimensions: int
    window: int = 10
    negatives: int = 10

    def train(
        self,
        corpus: Corpus,
        random: np.random.Generator,
        *,
        types: np.ndarray | None = None,
        puller: Puller | None = None,
        report: Callable[[float], object] = lambda share: None,
    ) -> np.ndarray:
        """(nodes, dimensions) after one pass, centred, with zeros for nodes that are on no walk.

        With `types`, a small whole number for each node, a negative has the type of the context that it
        stands in for, as in metapath2vec++. `report` is told each further share of the work that is done.
        """
        size, rows = corpus.n_nodes, _padded_size(corpus.n_nodes)
        types = np.zeros(size, int) if types is None else np.unique(types, return_inverse=True)[1]
        start = (random.random((rows, self.dimensions), np.float32) - 0.5) / self.dimensions
        tables = Table.of(start), Table.of(np.zeros_like(start))
        del start
        capacity, counts, pull = max(64, 16 * rows // BATCH), np.zeros(size), None
        done, next_pull = 0.0, 1 / PULLS
        for part in corpus.parts:
            counts += np.bincount(part.ravel("K") - END, minlength=size + 1)[1:]
            most = math.ceil(corpus.n_walks / PULLS) if puller else len(part)
            for nodes, walk, walks in _pieces(part, most, capacity * BATCH):
                if puller and done >= next_pull - 1e-9:
                    pull = _padded_pull(puller(tables[0].vectors[:size], done), rows)
                    next_pull += 1 / PULLS
                share, steps = walks / corpus.n_walks, math.ceil(nodes.size / BATCH)
                batches = Batches(
                    _padded(nodes, capacity * BATCH, 0).reshape(capacity, BATCH),
                    _padded(walk, capacity * BATCH, END).reshape(capacity, BATCH),
                    _padded(_negatives(counts, types, steps, random), capacity, 0),
                    _padded(RATE * (1 - done - share * np.arange(steps) / steps), capacity, 0),
                )
                static = self.window, self.negatives
                tables = call(run_batches, static, tables, batches, steps, _padded(types, rows, 0), pull)
                done += share
                report(share)
        return centred(tables[0].vectors[:size], counts > 0)


def centred(vectors: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Skip-gram vectors share a large mean that says nothing of any one node."""
    shifted = vectors.copy()
    if present.any():
        shifted -= vectors.mean(axis=0, where=present[:, None], dtype=float).astype(vectors.dtype)
    shifted[~present] = 0
    return shifted


def _pieces(
    walks: np.ndarray, most_walks: int, most_nodes: int
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Walks end to end without their padding: the nodes, the walk of each, and how many walks that makes."""
    for first in range(0, len(walks), most_walks):
        some = np.ascontiguousarray(walks[first : first + most_walks])
        walked = some != END
        nodes, walk = some[walked], np.repeat(np.arange(len(some), dtype=np.int32), walked.sum(axis=1))
        for at in range(0, nodes.size, most_nodes):
            piece = slice(at, at + most_nodes)
            yield nodes[piece], walk[piece], len(some) * nodes[piece].size / nodes.size


def _negatives(counts: np.ndarray, types: np.ndarray, steps: int, random: np.random.Generator) -> np.ndarray:
    """(steps, PLACES, types, SHARED): nodes of each type, by their frequency to the power 3/4."""
    drawn = []
    for kind in range(types.max() + 1):
        members = np.flatnonzero(types == kind).astype(np.int32)
        weight = counts[members] ** 0.75 if counts[members].any() else np.ones(members.size)
        times = random.multinomial(steps * PLACES * SHARED, weight / weight.sum())
        drawn.append(random.permutation(np.repeat(members, times)).reshape(steps, PLACES, SHARED))
    return np.stack(drawn, axis=2)


def _padded_size(size: int) -> int:
    """One of a few sizes, so that most networks find their code already compiled."""
    if size <= 2**16:
        return next(rows for rows in (2**12, 2**14, 2**16) if size <= rows)
    unit = 2 ** (size.bit_length() - 3)
    return unit * math.ceil(size / unit)


def _padded(array: np.ndarray, length: int, value: int) -> np.ndarray:
    if len(array) == length:
        return array
    return np.concatenate([array, np.full((length - len(array), *array.shape[1:]), value, array.dtype)])


def _padded_pull(pull: Pull | None, rows: int) -> Pull | None:
    return None if pull is None else Pull(*(_padded(part.astype(np.float32), rows, 0) for part in pull))
