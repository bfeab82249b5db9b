"""How many communities a network's ties and spectrum show, found with nothing dense."""

import numpy as np
from scipy.sparse import csr_array

from bayesnet.data.louvain import louvain_levels
from bayesnet.inference.starts import leading_svd, normalised
from bayesnet.models.ties import Ties

SIZEABLE = 0.02  # of all ties
MARGIN = 1.03  # over the edge of the noise, which one shuffle shows only roughly


def count_communities(ties: Ties, most: int) -> int:
    """How many sizeable communities Louvain finds, or fewer if the spectrum shows that they are noise."""
    shares = np.bincount(louvain_levels(ties.strength, np.random.default_rng(0))[-1], ties.degrees)
    sizeable = int((shares >= min(SIZEABLE * shares.sum(), shares.max() / 2)).sum())
    return 1 + _patterns(ties, min(most, sizeable))


def _patterns(ties: Ties, most: int) -> int:
    """How many singular values, beyond the degrees', stand out of those of the same ties shuffled.

    Direction is dropped, which makes communities stand out further.
    """
    tied = csr_array(ties.known != 0, dtype=float)
    sources, targets = tied.nonzero()
    once = ties.directed | (sources < targets if ties.modes is None else ties.modes[targets])
    sources, targets, random = sources[once], targets[once], np.random.default_rng(0)
    if ties.modes is not None:
        for side in (ties.modes[targets], ~ties.modes[targets]):
            targets[side] = random.permutation(targets[side])
    elif ties.directed:
        targets = random.permutation(targets)
    else:
        sources, targets = random.permutation(np.r_[sources, targets]).reshape(2, -1)
    shuffled = csr_array((sources != targets, (sources, targets)), tied.shape).astype(float)
    # The first pattern is the degrees', and between two modes each shows twice.
    times = 1 if ties.modes is None else 2
    found, noise = (leading_svd(normalised(one + one.T), times * most)[1] for one in (tied, shuffled))
    return int(np.clip((found > MARGIN * noise[min(times, noise.size - 1)]).sum() // times - 1, 0, most - 1))
