"""Which of several short runs would predict unseen pairs best, by the widely applicable information criterion."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from bayesnet.diagnostics.mixing import bulk_ess
from bayesnet.models.draws import Draws
from bayesnet.models.pairs import Ties

MOST_PAIRS = 40_000  # of ties, and of pairs without one


class Scoreboard:
    """Runs scored on the same observed pairs: all of them, or in a large network a weighted sample."""

    def __init__(self, ties: Ties) -> None:
        sources, targets = ties.observed_pairs()
        tied, random = ties.tie[sources, targets] > 0, np.random.default_rng(0)
        strata = [np.flatnonzero(kind) for kind in (tied, ~tied) if kind.any()]
        picked = [random.choice(pairs, min(pairs.size, MOST_PAIRS), replace=False) for pairs in strata]
        self._weights = np.concatenate(
            [np.full(some.size, pairs.size / some.size) for some, pairs in zip(picked, strata, strict=True)]
        )
        self._ties, self._pairs = ties, (sources[np.concatenate(picked)], targets[np.concatenate(picked)])
        self._scores: list[np.ndarray] = []
        self._noise: list[float] = []

    def add(self, runs: Sequence[Draws]) -> None:
        for draws in runs:
            scores, trace = np.empty(self._weights.size), draws.log_likelihood
            for place, block in draws.log_likelihood_blocks(self._ties, *self._pairs):
                scores[place] = logsumexp(block, axis=(0, 1)) - np.log(trace.size) - block.var((0, 1), ddof=1)
            self._scores.append(self._weights * scores)
            self._noise.append(float(trace.std() / np.sqrt(bulk_ess(trace[..., None])[0])))

    @property
    def totals(self) -> np.ndarray:
        """Each run's expected log score, summed over all observed pairs."""
        return np.nan_to_num(np.sum(self._scores, axis=1), nan=-np.inf)

    def first_good_enough(self) -> int:
        """The first run within a standard error of the best, allowing as well for the shortness of the runs."""
        totals, noise = self.totals, np.array(self._noise)
        best = totals.argmax()
        variances = self._weights.size * np.var(self._scores - self._scores[best], axis=1)
        return int(np.argmax(totals[best] - totals <= np.sqrt(variances + 4 * (noise**2 + noise[best] ** 2))))
