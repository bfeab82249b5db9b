"""The plan by which a few pairs stand for all.

Nodes are put in an order that keeps communities together, and taken in small bands. For each band, that
order is cut into strata. Every node tied to a member is a stratum by itself, so all ties count exactly, and
so do the likeliest non-ties: those to a neighbour of a fellow member. Each other stratum is stood for by one
node, drawn afresh at every step.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import eye_array

from bayesnet.models.design import Design
from bayesnet.models.term import Values
from bayesnet.models.ties import Ties

BAND, TILE, CHUNK = 8, 32, 32  # nodes a band, strata a tile, and tiles a chunk, which stays in the cache
EVEN_CUTS = 32
MANY_HIDDEN = 1 / 100  # of all pairs; past this, a bit for every pair takes less room than listing them


class Strata(NamedTuple):
    """A node's place is its rank in `order`. It has tickets by its degree, and a stratum is a run of tickets."""

    order: Any  # (N,)
    place: Any
    holders: Any  # the place that holds each ticket
    tickets: Any  # (N,) how many each place has
    chunks: Any  # how many are in use; the rest are padding, so that similar networks share compiled code
    band: Any  # (chunk, tile)
    first: Any  # (chunk, tile, stratum)
    count: Any
    outcomes: list[Any]  # (chunk, tile, member, stratum): of the pair from the member and, if directed, to it
    hidden: list[Any]  # the same ways, with a bit a member: (chunk, tile, stratum), or (band, place) if many
    modes: Any
    design: Design
    units: Values

    @classmethod
    def of(cls, ties: Ties, levels: np.ndarray) -> Strata:
        """`levels` is (levels, N): nested communities, finest first."""
        degrees, size = ties.degrees, ties.size
        order = np.lexsort((-degrees, *levels))
        place = np.argsort(order)
        tickets = 1 + np.round(2 * degrees[order] / degrees.mean()).astype(int)
        starts = np.r_[0, np.cumsum(tickets)]

        def entries(matrix: Any) -> list[Any]:
            ordered = matrix[order][:, order].tocoo()
            return [ordered, ordered.T] if ties.directed else [ordered]

        known, hidden = entries(ties.known), entries(ties.hidden + eye_array(size, dtype=bool))
        many_hidden = ties.hidden.nnz > MANY_HIDDEN * size**2
        cuts = _cuts(known if many_hidden else known + hidden, starts)
        band, begins = np.divmod(cuts, size)
        ends = np.where(np.diff(band, append=-1) == 0, np.roll(begins, -1), size)

        tiles = -(-np.bincount(band) // TILE)
        chunks = math.ceil(tiles.sum() / CHUNK)
        shape = (_rounded_up(chunks), CHUNK, TILE)
        within = np.arange(cuts.size) - np.searchsorted(band, band)
        slot = TILE * (np.cumsum(tiles) - tiles)[band] + within

        def laid_out(slots: Any, values: np.ndarray, shape: tuple[int, ...] = shape) -> np.ndarray:
            array = np.zeros(math.prod(shape), values.dtype)
            np.add.at(array, slots, values)
            return array.reshape(shape)

        def slots(way: Any) -> np.ndarray:
            return slot[np.searchsorted(cuts, _keys(way))]

        def outcomes(way: Any) -> np.ndarray:
            tile, stratum = np.divmod(slots(way), TILE)
            return laid_out(
                (tile * BAND + way.row % BAND) * TILE + stratum, way.data, (*shape[:2], BAND, TILE)
            )

        def bits(way: Any) -> np.ndarray:
            bit = (1 << way.row % BAND).astype(np.uint8)
            return laid_out(_keys(way), bit, (tiles.size, size)) if many_hidden else laid_out(slots(way), bit)

        return cls(
            order,
            place,
            np.resize(np.repeat(np.arange(size), tickets), 4 * size),
            tickets.astype(np.float32),
            chunks,
            laid_out(np.arange(tiles.sum()), np.repeat(np.arange(tiles.size), tiles), shape[:2]),
            laid_out(slot, starts[begins]),
            laid_out(slot, starts[ends] - starts[begins]),
            [outcomes(way) for way in known],
            [bits(way) for way in hidden],
            ties.modes,
            ties.design,
            ties.units,  # type: ignore[arg-type]
        )


def _keys(way: Any) -> np.ndarray:
    return way.row.astype(np.int64) // BAND * way.shape[0] + way.col


def _cuts(listed: list[Any], starts: np.ndarray) -> np.ndarray:
    """`band * N + place` where each stratum begins, sorted."""
    size = starts.size - 1
    bands = np.arange(math.ceil(size / BAND))[:, None]
    singles = np.concatenate([_keys(way) for way in listed])
    # A band's own neighbourhood holds its likely partners, so strata there are narrow.
    reach = BAND * 2 ** np.arange(max(1, math.ceil(math.log2(size / BAND / EVEN_CUTS))))
    near = (BAND * bands + BAND // 2 + np.r_[-reach, reach]).clip(0, size - 1)
    even = np.searchsorted(starts, np.arange(EVEN_CUTS) * starts[-1] / EVEN_CUTS, side="right") - 1
    cuts = np.unique(
        np.r_[singles, singles + 1, (bands * size + near).ravel(), (bands * size + even).ravel()]
    )
    return cuts[cuts < bands.size * size]


def _rounded_up(count: int) -> int:
    return math.ceil(2 ** (math.ceil(2 * math.log2(count)) / 2))
