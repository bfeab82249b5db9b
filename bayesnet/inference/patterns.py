"""How many communities a network's spectrum can tell apart."""

import numpy as np
from scipy.sparse import csr_array

from bayesnet.data.louvain import louvain_levels
from bayesnet.inference.starts import leading_svd, normalised
from bayesnet.models.ties import Ties

SIZEABLE = 0.02  # of all ties
MARGIN = 1.03  # over the edge of the noise, which one shuffle shows only roughly


def visible_patterns(ties: Ties, most: int) -> int:
    """How many patterns, beyond the degrees, stand out of the noise. K communities make at least K - 1.

    These are the singular values of the standardised residuals that lie past the edge of a random matrix's.
    """
    outcome, observed = ties.strength.astype(np.float32).toarray(), ties.observed
    sent, received = (outcome.sum(axis) / observed.sum(axis).clip(1) for axis in (1, 0))
    expected = np.outer(sent, received) * (observed.sum() / max(outcome.sum(), 1e-9))
    expected = expected.clip(1e-6, 0.95).astype(np.float32)
    residual = observed * (outcome - expected) / np.sqrt(expected * (1 - expected))
    edge = sum(np.linalg.norm(residual, axis=axis).mean() for axis in (0, 1))
    # Ties that run both ways between two modes show each pattern twice.
    times = 2 if ties.modes is not None and not ties.directed else 1
    return int(min(most - 1, (leading_svd(residual, times * most)[1] > edge).sum() // times))


def sparse_count(ties: Ties, most: int) -> int:
    """How many sizeable communities Louvain finds, or fewer if the spectrum shows that they are noise."""
    shares = np.bincount(louvain_levels(ties.strength, np.random.default_rng(0))[-1], ties.degrees)
    sizeable = int((shares >= min(SIZEABLE * shares.sum(), shares.max() / 2)).sum())
    return 1 + _sparse_patterns(ties, min(most, sizeable))


def _sparse_patterns(ties: Ties, most: int) -> int:
    """`visible_patterns` with nothing dense. The noise is that of the same ties with their targets shuffled.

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
    shuffled = csr_array((np.ones(sources.size), (sources, targets)), tied.shape)
    # The first pattern is the degrees', and between two modes each shows twice.
    times = 1 if ties.modes is None else 2
    found, noise = (leading_svd(normalised(one + one.T), times * most)[1] for one in (tied, shuffled))
    return int(np.clip((found > MARGIN * noise[min(times, noise.size - 1)]).sum() // times - 1, 0, most - 1))
