"""Where a chain starts. There is no search for modes, so the start has to be good, and each chain has its own."""

import numpy as np

from bayesnet.data.louvain import louvain_levels
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import State, Target
from bayesnet.models.ties import Ties

GUESSES = 4
SCATTER = 0.1


def first_state(target: Target, ties: Ties, partitions: Partitions, random: np.random.Generator) -> State:
    """Levels at the network's density, and positions at random places that nested communities share."""
    levels = louvain_levels(ties.strength, random)
    coordinates = SCATTER * random.standard_normal(target.dimension, np.float32)
    layout = int(random.integers(2**63))  # one for all sites, so that a node sends from where it receives
    for term in target.model.terms:
        for name in term.level_sites if target.model.family.outcome == "binary" else ():
            coordinates[target.spans[name]] += np.log(ties.known.nnz / ties.possible_pairs)
        for name in term.symmetry.sites if term.symmetry else ():
            if name in target.node_sites:
                coordinates[target.spans[name]] += _nested_noise(target.charts[name].shape, levels, layout)
    spectral = [partitions.spectral(random) for _ in range(GUESSES if target.model.communities > 1 else 0)]
    labels = partitions.likeliest([partitions.modular(levels[-1], random), *spectral])
    return State(coordinates, labels, np.zeros(()))  # type: ignore[arg-type]


def _nested_noise(shape: tuple[int, ...], levels: np.ndarray, seed: int) -> np.ndarray:
    random = np.random.default_rng(seed)
    offsets = (
        random.standard_normal((*shape[:-1], labels.max() + 1))[..., labels] for labels in levels[::-1]
    )
    return np.ravel(sum(max(0.5**depth, 0.3) * offset for depth, offset in enumerate(offsets)))
