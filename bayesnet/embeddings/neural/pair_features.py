"""What the default decoder knows of a pair: two-step paths, the reverse tie, and closeness further out."""

import numpy as np
from scipy.sparse import eye_array

from bayesnet.embeddings.neural.graph import Graph
from bayesnet.embeddings.neural.overlap import PATHS, Neighbourhoods

# Steps and width. A long walk forgets all but the broadest structure, which few columns can hold.
SKETCHES = ((2, 128), (5, 128), (12, 64), (48, 32))
PAIR_FEATURES = PATHS + 1 + len(SKETCHES)
PAIRS_AT_ONCE = 512


class PairFeatures:
    """Of the visible ties alone. The last axis holds `Neighbourhoods`' features, then one cosine a sketch."""

    def __init__(self, graph: Graph, visible: np.ndarray, random: np.random.Generator) -> None:
        self.near = Neighbourhoods(graph, visible)
        self._sketches = diffusion_sketches(self.near, random)

    def of_pairs(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        cosines = np.empty((sources.size, len(SKETCHES)), np.float32)
        for start in range(0, sources.size, PAIRS_AT_ONCE):
            part = slice(start, start + PAIRS_AT_ONCE)
            for column, sketch in enumerate(self._sketches):
                ends = sketch.take(sources[part], axis=0), sketch.take(targets[part], axis=0)
                cosines[part, column] = np.einsum("pw,pw->p", *ends)
        return np.concatenate([self.near.of_pairs(sources, targets), cosines], axis=-1)

    def of_rows(self, rows: np.ndarray) -> np.ndarray:
        found = np.empty((rows.size, self.near.size, PAIR_FEATURES), np.float32)
        self.near.fill_rows(rows, found)
        for column, sketch in enumerate(self._sketches, PATHS + 1):
            found[..., column] = sketch[rows] @ sketch.T
        return found


def diffusion_sketches(near: Neighbourhoods, random: np.random.Generator) -> list[np.ndarray]:
    """Unit vectors by node, whose products say how alike two nodes' lazy random walks end.

    Random signs are averaged over neighbours again and again, which takes time in proportion to the ties.
    A small network starts from the identity, and so is exact.
    """
    weight = np.log1p(near.sent + near.received)
    strength = np.bincount(near.owner, weight, near.size)
    root = np.sqrt(strength).astype(np.float32)
    spread = near.matrix((weight / root[near.owner] / root[near.neighbour]).astype(np.float32))
    spread += eye_array(near.size, dtype=np.float32) / 2
    exact = near.size <= SKETCHES[0][1]
    if exact:
        state = np.eye(near.size, dtype=np.float32)
    else:
        state = 2 * random.integers(2, size=(near.size, SKETCHES[0][1]), dtype=np.int8) - np.float32(1)
    state *= (strength > 0)[:, None]
    trend = root / np.float32(max(np.sqrt(strength.sum()), 1e-9))
    sketches, taken = [], 0
    for steps, width in SKETCHES:
        state = state if exact else state[:, :width]
        for _ in range(steps - taken):
            state = spread @ state
        # Every walk tends to the same end, which says nothing about any pair.
        state, taken = state - np.outer(trend, np.einsum("n,nw->w", trend, state)), steps
        sketches.append(state / (np.sqrt(np.einsum("nw,nw->n", state, state))[:, None] + 1e-4))
    return sketches
