"""The skip-gram with negative sampling, which every walk embedding trains."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesnet.compiling import call
from bayesnet.data.walks import END, Corpus
from bayesnet.embeddings.skipgram_step import BATCH, LANES, PLACES, SHIFTS, Batches, Pull, Table, run_batches

HEAD_START = 2000  # of Adagrad's sums: rare nodes then take plain small steps, and only hubs are slowed
MOST_STEP = 0.25  # for all of a node's visits in a batch together, which see one stale vector
PULLS = 10  # how often a pull is refreshed in one pass

# From the vectors and the share of training that is done, a `Pull`'s force and stiffness.
type Puller = Callable[[np.ndarray, float], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class SkipGram:
    """word2vec's objective: `window` is its shrinking window, and `negatives` counts for each pair.

    `rate` falls linearly to zero. With `add_contexts`, a node's vector is joined by its context vector, which
    is a second estimate of much the same thing, so that noise cancels.
    """

    dimensions: int
    window: int = 10
    negatives: int = 10
    rate: float = 1.2
    add_contexts: bool = False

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
        size, shape = corpus.n_nodes, self.table_shape(corpus.n_nodes)
        types = np.zeros(size, int) if types is None else np.unique(types, return_inverse=True)[1]
        tables = self._start(size, random)
        capacity, counts, pull = max(128, 16 * shape[0] // BATCH), np.zeros(size), None
        done, next_pull = 0.0, 1 / PULLS
        for part in corpus.parts:
            counts += np.bincount(part.ravel("K") - END, minlength=size + 1)[1:]
            tables = self._braked(tables, counts)
            most = math.ceil(corpus.n_walks / PULLS) if puller else len(part)
            for nodes, walk, walks in _pieces(part, most, capacity * BATCH):
                if puller and done >= next_pull - 1e-9:
                    found = puller(tables[0].vectors[:size, : self.dimensions], done)
                    pull, next_pull = Pull(*(_padded(each, shape) for each in found)), next_pull + 1 / PULLS
                share, steps = walks / corpus.n_walks, math.ceil(nodes.size / BATCH)
                arrays: tuple[Any, ...] = (
                    _padded(nodes, (capacity * BATCH,)).reshape(capacity, BATCH),
                    _padded(walk, (capacity * BATCH,), END).reshape(capacity, BATCH),
                    draw_shifts(max(min(self.window, part.shape[1] - 1), 1), capacity, random),
                    _padded(draw_negatives(counts, types, steps, random), (capacity,)),
                    self.rate * (1 - done - share * np.arange(capacity) / steps),
                )
                shared = steps, float(self.negatives), _padded(types, shape[:1]), pull
                tables = call(run_batches, self.window, tables, Batches(*arrays), *shared)
                done += share
                report(share)
        own, context = (table.vectors[:size, : self.dimensions] for table in tables)
        return centred((own + context) / math.sqrt(2) if self.add_contexts else own, counts > 0)

    def table_shape(self, size: int) -> tuple[int, int]:
        """One of a few shapes, so that most networks find their code already compiled."""
        unit = 2 ** max(size.bit_length() - 3, 0)
        rows = next((rows for rows in (2**13, 2**16) if size <= rows), unit * math.ceil(size / unit))
        return rows, LANES * math.ceil(self.dimensions / LANES)

    def _braked(self, tables: Any, counts: np.ndarray) -> Any:
        """A hub, or any node of a small network, is visited so often in one batch that it would overshoot."""
        visits = BATCH * counts / max(counts.sum(), 1)
        least = _padded((self.rate * visits / MOST_STEP) ** 2, tables[0].squares.shape)
        return tuple(table._replace(squares=np.maximum(table.squares, least)) for table in tables)

    def _start(self, size: int, random: np.random.Generator) -> Any:
        shape = self.table_shape(size)
        start = (random.random((size, self.dimensions), np.float32) - 0.5) / self.dimensions
        squares: Any = np.full(shape[0], HEAD_START, np.float32)
        return Table(_padded(start, shape), squares), Table(_padded(start[:0], shape), squares)


def centred(vectors: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Skip-gram vectors share a large mean that says nothing of any one node."""
    shifted = vectors.copy()
    if present.any():
        shifted -= vectors.mean(axis=0, where=present[:, None], dtype=float).astype(vectors.dtype)
    shifted[~present] = 0
    return shifted


def draw_shifts(window: int, steps: int, random: np.random.Generator) -> np.ndarray:
    """(steps, SHIFTS): a shift of k either way has weight window + 1 - k. Each row is a stratified sample."""
    shifts = np.r_[-window:0, 1 : window + 1]
    bounds = np.cumsum(window + 1 - np.abs(shifts))
    places = (np.arange(SHIFTS) + random.random((steps, SHIFTS))) / SHIFTS
    return shifts[np.searchsorted(bounds, places * bounds[-1])]


def draw_negatives(
    counts: np.ndarray, types: np.ndarray, steps: int, random: np.random.Generator
) -> np.ndarray:
    """(steps, SHIFTS, types, PLACES): nodes of each type, by their frequency to the power 3/4."""
    drawn = []
    for kind in range(types.max() + 1):
        members = np.flatnonzero(types == kind)
        weight = counts[members] ** 0.75 if counts[members].any() else np.ones(members.size)
        # Counting and shuffling is several times faster than a search for each draw.
        nodes = np.repeat(members, random.multinomial(steps * SHIFTS * PLACES, weight / weight.sum()))
        random.shuffle(nodes)
        drawn.append(nodes.astype(np.int32).reshape(steps, SHIFTS, PLACES))
    return np.stack(drawn, axis=2)


def _pieces(
    walks: np.ndarray, most_walks: int, most_nodes: int
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Walks end to end without their padding: the nodes, the walk of each, and how many walks that makes."""
    for first in range(0, len(walks), max(most_walks, 1)):
        some = np.ascontiguousarray(walks[first : first + most_walks], np.int32)
        walked = some != END
        nodes, walk = some[walked], np.repeat(np.arange(len(some), dtype=np.int32), walked.sum(axis=1))
        for at in range(0, nodes.size, most_nodes):
            piece = slice(at, at + most_nodes)
            yield nodes[piece], walk[piece], len(some) * nodes[piece].size / nodes.size


def _padded(array: np.ndarray, shape: tuple[int, ...], value: int = 0) -> Any:
    """The array with its leading axes filled out to `shape`."""
    padded = np.full(shape + array.shape[len(shape) :], value, f"{array.dtype.kind}4")
    padded[tuple(map(slice, array.shape))] = array
    return padded
