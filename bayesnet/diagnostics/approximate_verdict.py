"""The verdict on an approximate fit: whether its chains have settled, and give the same answers.

Its log-likelihood is an estimate, and sums so many terms that chains differ in it by far more than they
waver. So that is judged by relative size, and R-hat is kept for predictions.
"""

import numpy as np

from bayesnet.diagnostics.alignment import align
from bayesnet.diagnostics.mixing import bulk_ess, rank_rhat
from bayesnet.diagnostics.verdict import Check, Verdict, count_checks, membership_gaps
from bayesnet.models.draws import Draws
from bayesnet.models.ties import Ties

SAMPLE = 128  # ties, and as many pairs of any kind


def judge_approximate(draws: Draws, ties: Ties) -> Verdict:
    aligned, checks = align(draws), count_checks(draws)
    if len(checks) > 1:
        return Verdict(checks, aligned)
    trace = draws.log_likelihood.astype(float)
    early, late = (half.mean() for half in np.array_split(trace, 2, axis=1))
    # A density can have any log-likelihood, zero included, so there the scale is a nat a weight.
    scale = max(abs(trace.mean()), ties.known.nnz / 2)
    tied = np.random.default_rng(1).permutation(np.stack(ties.known.nonzero()), axis=1)[:, :SAMPLE]
    logits = draws.logits(ties, *np.hstack([tied, ties.sample_pairs(SAMPLE)]))
    disputed = (membership_gaps(aligned) > 0.5).mean()
    checks += [
        Check("relative drift of the log-likelihood", abs(late - early) / scale, 0.005, True),
        Check("relative gap between chains' log-likelihoods", np.ptp(trace.mean(1)) / scale, 0.02, True),
        Check("R-hat of the median tie", float(np.median(rank_rhat(logits))), 1.05, True),
        Check("ESS of the median tie", float(np.median(bulk_ess(logits))), min(100, trace.size // 2), False),
        Check("share of nodes whose community is in dispute", disputed, 0.02, True),
    ]
    return Verdict(checks, aligned)
