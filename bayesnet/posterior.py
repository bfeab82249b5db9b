"""The result of fitting a Bayesian model, keyed by the user's own node ids."""

from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import expit

from bayesnet import describing
from bayesnet.data import Network
from bayesnet.diagnostics.arviz_adapter import chain_coordinates, container, posterior_groups
from bayesnet.diagnostics.modes import Mode, find_modes
from bayesnet.diagnostics.relabelling import coassignment, label_counts
from bayesnet.diagnostics.verdict import Verdict
from bayesnet.errors import InputError
from bayesnet.inference.run import Effort
from bayesnet.links import locate_possible
from bayesnet.memory import check_memory
from bayesnet.models.model import BayesianModel
from bayesnet.models.pairs import Ties
from bayesnet.result import LinkResult

LISTED_PAIR_COST = 30  # a pair from a list costs about as much as this many from the whole matrix
INTERVAL = (0.05, 0.95)


class WeightedPartition(NamedTuple):
    """One mode: the share of the posterior around it, and each node's community in it."""

    weight: float
    communities: pd.Series

    def __repr__(self) -> str:
        return f"WeightedPartition(weight={self.weight:.3f}, sizes={np.bincount(self.communities).tolist()})"


class Posterior(LinkResult):
    """Aligned draws from all chains, and the answers that they give."""

    def __init__(
        self, network: Network, model: BayesianModel, verdict: Verdict, effort: Effort, seed: int
    ) -> None:
        self.network, self.model, self.effort, self.seed = network, model, effort, seed
        self._verdict, self.draws = verdict, verdict.aligned

    @property
    def converged(self) -> bool:
        """Whether independent chains agree, on enough draws."""
        return not self._verdict.failures

    @property
    def verdict(self) -> str:
        """`converged` in words: if it is false, what the chains disagree on and what to try."""
        return describing.verdict(self._verdict, self.network.nodes, self.effort)

    @property
    def diagnostics(self) -> pd.DataFrame:
        """Each check behind the verdict: its value, its limit and whether it passed."""
        rows = {check.name: (check.value, check.limit, check.passed) for check in self._verdict.checks}
        return pd.DataFrame.from_dict(rows, orient="index", columns=["value", "limit", "passed"]).rename_axis(
            "check"
        )

    @property
    def communities(self) -> pd.Series:
        """Each node's community in the heaviest mode, numbered from 0."""
        return self.modes[0].communities

    @property
    def membership(self) -> pd.DataFrame:
        """N x K: the probability that each node is in each community."""
        counts = label_counts(self._labels, self.draws.model.communities)
        return pd.DataFrame(counts / len(self._labels), self.network.nodes).rename_axis(columns="community")

    @property
    def coassignment(self) -> pd.DataFrame:
        """N x N: the probability that two nodes share a community."""
        nodes = self.network.nodes
        return pd.DataFrame(coassignment(self._labels, self.draws.model.communities), nodes, nodes)

    @property
    def modes(self) -> list[WeightedPartition]:
        """The distinct partitions in the posterior, heaviest first."""
        return [
            WeightedPartition(weight, pd.Series(partition, self.network.nodes, name="community", copy=True))
            for weight, partition in self._modes
        ]

    @property
    def positions(self) -> pd.DataFrame:
        """Aligned posterior mean positions. Where each community has its own space, given `communities`."""
        if "position" not in self.draws.values:
            raise InputError(f"{self.model!r} has no latent positions. NESBM, LPM, LSM, LPCM and AME do.")
        positions = self.draws.values["position"].reshape(*self._labels.shape, -1)
        counted = np.ones(self._labels.shape, bool)
        if any(term.symmetry and term.symmetry.per_community for term in self.draws.model.terms):
            at_home = self._labels == self._modes[0].partition
            counted = at_home | ~at_home.any(0)
        means = positions.mean(0, dtype=float, where=counted[..., None])
        return pd.DataFrame(means, self.network.nodes).rename_axis(columns="dimension")

    @cached_property
    def idata(self) -> Any:
        """The aligned draws in the installed ArviZ's own container."""
        model, proportions = self.draws.model, None
        if model.communities > 1:
            # The sampler integrates the proportions out; given the labels they are Dirichlet.
            sizes = label_counts(self._labels.T, model.communities).reshape(*self.draws.labels.shape[:2], -1)
            gammas = np.random.default_rng(self.seed).gamma(model.concentration + sizes)
            proportions = gammas / gammas.sum(-1, keepdims=True)
        return container(posterior_groups(self.draws, self.network.nodes, proportions))

    def expected(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The posterior mean probability of each tie."""
        if sources.size * LISTED_PAIR_COST > max(self.network.n_nodes**2, 30_000):
            return self._probabilities[sources, targets]
        means = np.empty(sources.size)
        for place, logits in self.draws.logit_blocks(self._ties, sources, targets):
            means[place] = expit(logits, dtype=float).mean((0, 1))
        return means

    def predict_draws(self, pairs: Any) -> xr.DataArray:
        """(chain, draw, pair): each draw's probability of a tie, for intervals."""
        sources, targets = locate_possible(self.network, pairs)
        check_memory(
            16 * self.draws.log_likelihood.size * sources.size,
            f"Every draw of {sources.size:,} pairs",
            "Ask for fewer pairs, or use predict.",
        )
        nodes = self.network.nodes
        ends = {"source": ("pair", nodes[sources].to_numpy()), "target": ("pair", nodes[targets].to_numpy())}
        probabilities = expit(self.draws.logits(self._ties, sources, targets), dtype=float)
        return xr.DataArray(
            probabilities, chain_coordinates(self.draws) | ends, ("chain", "draw", "pair"), "probability"
        )

    def row_scores(self, rows: np.ndarray) -> np.ndarray:
        return self._probabilities[rows]

    def link_columns(self, sources: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
        """The mean, with a 90% interval."""
        bounds = np.empty((2, sources.size))
        for place, logits in self.draws.logit_blocks(self._ties, sources, targets):
            bounds[:, place] = expit(np.quantile(logits, INTERVAL, axis=(0, 1)))
        return {"probability": self._probabilities[sources, targets], "lower": bounds[0], "upper": bounds[1]}

    def loo(self) -> Any:
        """PSIS leave-one-out over the observed pairs, which `az.compare` takes."""
        from bayesnet.diagnostics.loo import pairwise_loo

        return pairwise_loo(self.draws, self.network)

    def check(self) -> Any:
        """Statistics of the network beside those of networks drawn from the posterior."""
        from bayesnet.diagnostics.predictive import check_posterior

        return check_posterior(self.draws, self.network, self.seed)

    def stored(self) -> dict[str, xr.Dataset]:
        from bayesnet.posterior_groups import stored_groups

        return stored_groups(self)

    @classmethod
    def restore(cls, groups: dict[str, xr.Dataset], model: Any, seed: int) -> Self:
        from bayesnet.posterior_groups import restored_parts

        network, verdict, effort = restored_parts(groups, model)
        return cls(network, model, verdict, effort, seed)

    def summary(self) -> str:
        """The verdict, the communities and the likeliest missing links."""
        parts = [self.verdict, describing.fitted(self.model, self.network)]
        if self.draws.model.communities > 1:
            parts.append(
                describing.communities(
                    self.communities, self.membership, [mode.weight for mode in self._modes]
                )
            )
        return "\n\n".join([*parts, describing.links(self.top_links(5))])

    @property
    def _labels(self) -> np.ndarray:
        return self.draws.labels.reshape(-1, self.draws.size)

    @cached_property
    def _ties(self) -> Ties:
        return Ties.of(self.network)

    @cached_property
    def _probabilities(self) -> np.ndarray:
        return self.draws.mean_probabilities(self._ties)

    @cached_property
    def _modes(self) -> list[Mode]:
        return find_modes(self._labels, self.draws.model.communities)
