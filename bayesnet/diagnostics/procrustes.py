"""Turn every draw of a set of positions onto one reference layout, found by weighted MDS."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, eigh
from scipy.spatial.distance import cdist

REFERENCE_DRAWS = 64  # the reference only fixes an orientation, so a few draws are enough
SMACOF_ROUNDS = 30
LANDMARKS = 400  # the most points of a layout, whose cost grows with their square


def reference_layout(positions: np.ndarray, present: np.ndarray) -> np.ndarray:
    """(n, d) points whose distances, from each other and from the origin, match their means over the draws.

    `positions` is (draws, n, d). A pair's weight is the number of draws in which both are `present`.
    """
    size, dimensions = positions.shape[1:]
    # The origin is one more point, present in every draw: distances alone would lose it.
    points = np.pad(positions, ((0, 0), (0, 1), (0, 0)))
    present = np.pad(present, ((0, 0), (0, 1)), constant_values=True).astype(float)
    weights = present.T @ present
    total = sum(cdist(draw, draw) * np.outer(here, here) for draw, here in zip(points, present, strict=True))

    side_by_side = (points * present[..., None]).transpose(1, 0, 2).reshape(size + 1, -1)
    gram = side_by_side @ side_by_side.T / np.maximum(weights, 1)
    spread, axes = eigh(gram, subset_by_index=(max(0, size + 1 - dimensions), size))
    layout = np.zeros((size + 1, dimensions))
    layout[:, : spread.size] = (axes * np.sqrt(spread.clip(0)))[:, ::-1]

    laplacian = cho_factor((np.diag(weights.sum(1) + 1e-9) - weights)[:size, :size])
    for _ in range(SMACOF_ROUNDS):
        pull = total / np.maximum(cdist(layout, layout), 1e-9)
        layout[:size] = cho_solve(laplacian, (pull.sum(1, keepdims=True) * layout - pull @ layout)[:size])
    return layout[:size]


def rotations(positions: np.ndarray, present: np.ndarray) -> np.ndarray:
    """(draws, d, d) rotations or reflections, applied on the right, that best match the reference."""
    occupied = np.flatnonzero(present.any(1))
    if not occupied.size:
        return np.tile(np.eye(positions.shape[2]), (len(positions), 1, 1))
    sample = occupied[:: -(-occupied.size // REFERENCE_DRAWS)]
    seen = np.flatnonzero(present[sample].any(0))
    marks = seen[:: -(-seen.size // LANDMARKS)]
    reference = reference_layout(positions[sample][:, marks].astype(float), present[sample][:, marks])
    turns = _best_turns(positions[:, marks], present[:, marks], reference)
    if marks.size == seen.size:
        return turns
    # The landmarks fix the orientation, and all the nodes then refine each draw's.
    return _best_turns(
        positions, present, sum((positions[at] * present[at, :, None]) @ turns[at] for at in sample)
    )


def _best_turns(positions: np.ndarray, present: np.ndarray, reference: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(
        [(draw.T * here) @ reference for draw, here in zip(positions, present, strict=True)]
    )
    return left @ right
