"""How many communities a network's ties and spectrum show, found with nothing dense."""

import math

import numpy as np
from scipy.sparse import csr_array

from bayesnet.data.louvain import louvain_levels
from bayesnet.inference.starts import leading_svd, normalised
from bayesnet.models.ties import Ties

SIZEABLE = 0.02  # of all ties
MOST_TIED = 0.25  # of all pairs
FEW_RETURNED = 0.05
CLEARLY_MODULAR = 1.6  # returned ties alone can raise the modularity by the root of 2
MARGIN = 1.03  # over the edge of the noise, which one shuffle shows only roughly


def count_communities(ties: Ties, most: int) -> int:
    """How many sizeable communities Louvain finds, or fewer if the spectrum shows that they are noise."""
    strength = ties.strength
    # Where most pairs have a weight, having one says little, so only the strongest count as tied.
    strongest = np.sort(strength.data)[-math.ceil(MOST_TIED * ties.possible_pairs) :][0]
    tied = csr_array(strength >= strongest, dtype=float)
    labels = louvain_levels(strength * tied, np.random.default_rng(0))[-1]
    shares = np.bincount(labels, tied.sum(0) + tied.sum(1))
    most = min(most, int((shares >= min(SIZEABLE * shares.sum(), shares.max() / 2)).sum()))
    # Communities stand out further without direction, but returned ties would then pass for a pattern.
    folded = ties.modes is not None or (tied * tied.T).nnz < FEW_RETURNED * tied.nnz or not ties.directed
    # The first pattern is the degrees', and between two modes each shows twice.
    times = 1 if ties.modes is None else 2
    shuffled = _shuffled(tied, ties)
    found, noise = (
        leading_svd(normalised(one + one.T if folded else one), times * most)[1] for one in (tied, shuffled)
    )
    count = int(np.clip((found > MARGIN * noise[min(times, noise.size - 1)]).sum() // times, 1, most))
    # The spectrum of a few dozen nodes can miss even plain factions.
    return (
        most if count == 1 < most and _modularity(tied) > CLEARLY_MODULAR * _modularity(shuffled) else count
    )


def _modularity(tied: csr_array) -> float:
    either = tied + tied.T
    labels = louvain_levels(either, np.random.default_rng(0))[-1]
    ends, total = either.tocoo(), max(either.sum(), 1)
    shares = np.bincount(labels, either.sum(0)) / total
    return ends.data @ (labels[ends.row] == labels[ends.col]) / total - shares @ shares


def _shuffled(tied: csr_array, ties: Ties) -> csr_array:
    """About the same degrees, with partners at random. An undirected tie is listed once."""
    (sources, targets), modes, random = tied.nonzero(), ties.modes, np.random.default_rng(0)
    once = ties.directed | (sources < targets if modes is None else modes[targets])
    sources, targets = sources[once], targets[once]
    if modes is not None:
        for side in (modes[targets], ~modes[targets]):
            targets[side] = random.permutation(targets[side])
    elif ties.directed:
        targets = random.permutation(targets)
    else:
        sources, targets = random.permutation(np.r_[sources, targets]).reshape(2, -1)
    return csr_array((sources != targets, (sources, targets)), tied.shape).astype(float)
