"""The distinct partitions among a posterior's draws.

Within a mode, nodes waver independently. Draws are split in two for as long as that describes them in
fewer nats and the halves' partitions differ by more than a few nodes.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from bayesnet.diagnostics.relabelling import best_names, label_counts, rename, stephens, telling

SAMPLE = 400
LEAST_WEIGHT = 0.02
LEAST_NODES, LEAST_SHARE = 2, 0.03  # by which two modes differ
MAX_MODES = 8
ROUNDS = 6


class Mode(NamedTuple):
    weight: float
    partition: np.ndarray


def find_modes(labels: np.ndarray, communities: int) -> list[Mode]:
    """The modes of relabelled (draws, N) labels, heaviest first, under the draws' own community names."""
    some = telling(labels)
    sample = some[:: -(-len(labels) // SAMPLE)]
    waiting = [sample]
    settled: list[np.ndarray] = []
    while waiting:
        group = waiting.pop(0)
        room = len(waiting) + len(settled) + 2 <= MAX_MODES
        halves = _split(group, communities, max(2, LEAST_WEIGHT * len(sample))) if room else None
        if halves:
            waiting += halves
        else:
            settled.append(group)
    assigned = _assign(some, [_profile(group, communities) for group in settled])
    groups = [labels[assigned == mode] for mode in np.unique(assigned)]
    weights, overall = [len(group) / len(labels) for group in groups], label_counts(labels, communities)
    partitions = np.stack([_profile(group, communities).argmax(1) for group in groups])
    partitions = rename(partitions, best_names(partitions, overall)[0])
    merged: dict[bytes, Mode] = {}
    for weight, partition in zip(weights, partitions, strict=True):
        twin = merged.get(partition.tobytes())
        merged[partition.tobytes()] = Mode(float(weight) + (twin.weight if twin else 0), partition)
    return sorted(merged.values(), key=lambda mode: -mode.weight)


def _profile(group: np.ndarray, communities: int) -> np.ndarray:
    """(N, K) label counts, after relabelling the group on its own."""
    return label_counts(rename(group, stephens(group, communities)), communities)


def _assign(labels: np.ndarray, profiles: list[np.ndarray]) -> np.ndarray:
    """The likeliest profile for each draw."""
    scores = []
    for counts in profiles:
        smoothed = counts + 1 / counts.shape[1]
        fit = best_names(labels, np.log(smoothed / smoothed.sum(1, keepdims=True)))[1]
        scores.append(fit + np.log(counts[0].sum()))
    return np.argmax(scores, axis=0)


def _description_length(counts: np.ndarray) -> float:
    prior = 1 / counts.shape[1]
    return float(gammaln(counts.sum(1) + 1).sum() - (gammaln(counts + prior) - gammaln(prior)).sum())


def _split(group: np.ndarray, communities: int, least: float) -> list[np.ndarray] | None:
    """Two modes in place of one, if the draws bear that out."""
    one_hot = (group[..., None] == np.arange(communities)).reshape(len(group), -1)
    centred = one_hot - one_hot.mean(0)
    side = np.linalg.eigh(centred @ centred.T)[1][:, -1] > 0
    for _ in range(ROUNDS):
        if min(side.sum(), (~side).sum()) < least:
            return None
        halves = [group[~side], group[side]]
        profiles = [_profile(half, communities) for half in halves]
        side, previous = _assign(group, profiles) == 1, side
        if (side == previous).all():
            break
    sizes = np.array([len(half) for half in halves])
    cost = sum(map(_description_length, profiles)) - sizes @ np.log(sizes / len(group))
    first, second = (profile.argmax(1) for profile in profiles)
    differing = first.size - best_names(first[None], np.eye(communities)[second])[1][0]
    distinct = differing >= max(LEAST_NODES, LEAST_SHARE * first.size)
    return halves if distinct and cost < _description_length(_profile(group, communities)) else None
