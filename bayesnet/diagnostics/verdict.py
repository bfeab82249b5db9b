"""Whether independent chains agree, and on what they do not."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from bayesnet.diagnostics.alignment import align
from bayesnet.diagnostics.mixing import bulk_ess, rank_rhat
from bayesnet.diagnostics.relabelling import label_counts
from bayesnet.models.draws import Draws
from bayesnet.models.pairs import sample_pairs
from bayesnet.models.ties import Ties

TIE_SAMPLE, RHAT_SAMPLE, GAP_SAMPLE = 200, 400, 4000
LEAST_DRAWS = 8
CHAINS = "number of independent chains"
DISPUTED = 0.3  # how far two chains' membership probabilities must differ for a node to be named


class Check(NamedTuple):
    name: str
    value: float
    limit: float
    at_most: bool

    @property
    def passed(self) -> bool:
        return bool(self.value <= self.limit if self.at_most else self.value >= self.limit)

    @property
    def shortfall(self) -> float:
        """About how many times as long the run must be to pass, if the chains mix at all."""
        if not self.at_most:
            return self.limit / max(self.value, 1e-9)
        # An R-hat's excess over 1 falls with the length, and a gap with its root.
        return (self.value - 1) / (self.limit - 1) if self.limit > 1 else (self.value / self.limit) ** 2

    def __str__(self) -> str:
        return f"{self.name} is {self.value:.5g} (needs {'at most' if self.at_most else 'at least'} {self.limit:g})"


class Verdict(NamedTuple):
    checks: list[Check]
    aligned: Draws

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def needs_no_more_draws(self) -> bool:
        """More draws cannot make a lone chain into several."""
        return all(check.name == CHAINS for check in self.failures)

    @property
    def shortfall(self) -> float:
        """The largest of the failed checks'. It is NaN if one could not be made."""
        return float(np.max([check.shortfall for check in self.failures], initial=1))

    @property
    def disputed(self) -> np.ndarray:
        """The positions of the nodes that chains put in different communities, the most disputed first."""
        spread = membership_gaps(self.aligned)
        return np.argsort(-spread, kind="stable")[: (spread > DISPUTED).sum()]


def membership_gaps(aligned: Draws) -> np.ndarray:
    """For each node, the most by which two chains differ on its probability of being in a community."""
    shares = np.stack(
        [label_counts(chain, aligned.model.communities) / len(chain) for chain in aligned.labels]
    )
    return np.ptp(shares, axis=0).max(1)


def count_checks(draws: Draws) -> list[Check]:
    """That there are several chains and, only if it fails, that there are draws enough to judge."""
    chains, length = draws.log_likelihood.shape
    too_few = [Check("number of draws a chain", length, LEAST_DRAWS, False)] if length < LEAST_DRAWS else []
    return [Check(CHAINS, chains, 2, False), *too_few]


def label_checks(draws: Draws) -> list[Check]:
    """The checks that need only the log-likelihood and the labels, and take no time."""
    trace = draws.log_likelihood[..., None]
    shares = _together(draws, GAP_SAMPLE).mean(1)
    gaps = [np.abs(first - second).mean() for first, second in combinations(shares, 2)]
    return [
        Check("R-hat of the log-likelihood", rank_rhat(trace)[0], 1.01, True),
        Check("ESS of the log-likelihood", bulk_ess(trace)[0], 400, False),
        Check("mean co-assignment gap between chains", float(np.mean(gaps or 0.0)), 0.04, True),
    ]


def judge(draws: Draws, ties: Ties) -> Verdict:
    """Align the draws, and make every check."""
    aligned, checks = align(draws), count_checks(draws)
    if len(checks) > 1:
        return Verdict(checks, aligned)
    logits = draws.logits(ties, *ties.sample_pairs(TIE_SAMPLE))
    rest = [logits, _sample_parameters(aligned)]
    if draws.model.communities > 1:
        rest.append(_together(draws, RHAT_SAMPLE))
    rhats = np.concatenate([rank_rhat(part) for part in rest])
    checks += [
        *label_checks(draws),
        # Samples of pairs can miss a few stuck nodes in a large network.
        Check("largest gap between chains in a node's membership", membership_gaps(aligned).max(), 0.5, True),
        Check(
            "R-hat of ties, co-assignment and parameters, 99th percentile",
            np.quantile(rhats, 0.99, method="inverted_cdf"),
            1.05,
            True,
        ),
        Check("ESS of the median tie", float(np.median(bulk_ess(logits))), 400, False),
    ]
    return Verdict(checks, aligned)


def _together(draws: Draws, count: int) -> np.ndarray:
    sources, targets = sample_pairs(draws.size, count, seed=2)
    return draws.labels[..., sources] == draws.labels[..., targets]


def _sample_parameters(aligned: Draws) -> np.ndarray:
    """Some of the nodes' parameters, and as many of the others, which are fewer and would be crowded out."""
    groups: dict[bool, list[np.ndarray]] = {}
    for name, site in aligned.sites.items():
        groups.setdefault(site.plate == "node", []).append(
            aligned.values[name].reshape(*aligned.labels.shape[:2], -1)
        )
    flats, random = [np.concatenate(group, axis=-1) for group in groups.values()], np.random.default_rng(3)
    return np.concatenate(
        [flat[..., random.permutation(flat.shape[-1])[:RHAT_SAMPLE]] for flat in flats], axis=-1
    )
