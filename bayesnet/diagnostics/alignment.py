"""Remove from the draws what no probability depends on: label names, orientation and redundant shifts."""

import numpy as np

from bayesnet.diagnostics.procrustes import rotations
from bayesnet.diagnostics.relabelling import rename, stephens
from bayesnet.models.blocks import block_index, block_pairs
from bayesnet.models.draws import Draws
from bayesnet.models.redundancy import find_redundancy
from bayesnet.models.term import Symmetry

type Flat = dict[str, np.ndarray]  # each site's draws, with the chains end to end


def align(draws: Draws) -> Draws:
    """The same draws, each with the same tie probabilities, made comparable across all chains."""
    labels = draws.labels.reshape(-1, draws.size)
    values = {name: site.reshape(len(labels), *site.shape[2:]).copy() for name, site in draws.values.items()}
    if draws.model.communities > 1:
        names = stephens(labels, draws.model.communities)
        labels = rename(labels, names).astype(labels.dtype)
        _rename_sites(draws, values, np.argsort(names, axis=1))
    _centre_effects(draws, values, labels)
    for term in draws.model.terms:
        if term.symmetry is not None:
            _turn(values, labels, term.symmetry)
    aligned = {name: site.reshape(draws.values[name].shape) for name, site in values.items()}
    return draws._replace(values=aligned, labels=labels.reshape(draws.labels.shape))


def _rename_sites(draws: Draws, values: Flat, old_names: np.ndarray) -> None:
    count = draws.model.communities
    senders, receivers = block_pairs(count, draws.directed)
    old_blocks = block_index(count, draws.directed)[old_names[:, senders], old_names[:, receivers]] - count
    for name, site in draws.sites.items():
        if site.plate in ("group", "block"):
            values[name] = values[name][
                np.arange(len(old_names))[:, None], old_names if site.plate == "group" else old_blocks
            ]


def _centre_effects(draws: Draws, values: Flat, labels: np.ndarray) -> None:
    """Effects that sum to zero in each community, with the block rates shifted to match."""
    redundancy = find_redundancy(draws.model, draws.directed)
    if redundancy is None:
        return
    cells = np.arange(len(labels))[:, None] * redundancy.groups + labels % redundancy.groups

    def sums(weights: np.ndarray) -> np.ndarray:
        return np.bincount(cells.ravel(), weights.ravel(), len(labels) * redundancy.groups)

    sizes = np.maximum(sums(np.ones(labels.shape)), 1)
    means = [sums(values[name]) / sizes for name in redundancy.effects]
    for name, mean in zip(redundancy.effects, means, strict=True):
        values[name] -= mean[cells]
    shifts = np.hstack([mean.reshape(len(labels), -1) for mean in means])
    for name, absorber in redundancy.absorbers.items():
        values[name] += (shifts @ absorber.T).reshape(values[name].shape)


def _turn(values: Flat, labels: np.ndarray, symmetry: Symmetry) -> None:
    names = [name for name in symmetry.sites if name in values]
    if symmetry.translation:
        middle = values[names[0]].mean(1, keepdims=True)
        for name in names:
            values[name] -= middle
    points = np.concatenate([values[name] for name in names], axis=1) if names[1:] else values[names[0]]
    groups = np.tile(labels, len(names)) if symmetry.per_community else np.zeros(points.shape[:2], np.int8)
    for group in np.flatnonzero(np.bincount(groups.ravel())):
        present = groups == group
        # In place and draw by draw, since a large network leaves no room for copies.
        for draw, here, turn in zip(points, present, rotations(points, present), strict=True):
            np.copyto(draw, draw @ turn.astype(draw.dtype), where=here[:, None])
    ends = np.cumsum([values[name].shape[1] for name in names])[:-1]
    values.update(zip(names, np.split(points, ends, axis=1), strict=True))
