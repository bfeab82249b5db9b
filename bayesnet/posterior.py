"""The result of fitting a Bayesian model, keyed by the user's own node ids."""

from collections.abc import Callable
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import logsumexp

from bayesnet import describing
from bayesnet.data import Network
from bayesnet.data.export import with_results
from bayesnet.diagnostics.arviz_adapter import chain_coordinates, posterior_groups
from bayesnet.diagnostics.modes import Mode, find_modes
from bayesnet.diagnostics.relabelling import coassignment, label_counts
from bayesnet.diagnostics.verdict import Verdict
from bayesnet.errors import InputError, check_count
from bayesnet.inference.plan import Effort
from bayesnet.links import locate_possible
from bayesnet.memory import check_memory
from bayesnet.models.model import BayesianModel
from bayesnet.models.ties import WHOLE_NODES, Ties
from bayesnet.models.units import Units
from bayesnet.result import LinkResult

LISTED_PAIR_COST = 5  # a pair from a list costs about as much as this many from the whole matrix
INTERVAL = (0.05, 0.95)
SHOWN_DRAWS = 64


class WeightedPartition(NamedTuple):
    """One mode: the share of the posterior around it, and each node's community in it."""

    weight: float
    communities: pd.Series

    def __repr__(self) -> str:
        return f"WeightedPartition(weight={self.weight:.3f}, sizes={np.bincount(self.communities).tolist()})"


class Posterior(LinkResult):
    """Aligned draws from all chains, and the answers that they give."""

    most_scanned_nodes = WHOLE_NODES
    sample_on: Callable[[int | None, bool], Posterior] | None = None  # set by the run that made it

    def __init__(
        self, network: Network, model: BayesianModel, verdict: Verdict, effort: Effort, seed: int
    ) -> None:
        self.network, self.model, self.effort, self.seed = network, model, effort, seed
        self._verdict, self.draws = verdict, verdict.aligned
        self._family = self.draws.model.family
        self._mean_name = "probability" if self._family.outcome == "binary" else "expected"

    @property
    def converged(self) -> bool:
        """Whether independent chains agree, on enough draws."""
        return not self._verdict.failures

    @property
    def approximate(self) -> bool:
        """Whether the draws are from estimated likelihoods, as a large network's are by default."""
        return self.effort.sampler == "approximate"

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
        check_memory(
            20 * nodes.size**2, f"A table of all pairs of {nodes.size:,} nodes", "Use fit.membership."
        )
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
        positions = self._in_user_units("position").reshape(*self._labels.shape, -1)
        counted = np.ones(self._labels.shape, bool)
        if any(term.symmetry and term.symmetry.per_community for term in self.draws.model.terms):
            at_home = self._labels == self._modes[0].partition
            counted = at_home | ~at_home.any(0)
        means = positions.mean(0, dtype=float, where=counted[..., None])
        return pd.DataFrame(means, self.network.nodes).rename_axis(columns="dimension")

    @property
    def effects(self) -> pd.DataFrame:
        """For each covariate, what one unit of it adds to the log odds, the log mean or the weight.

        `lower` and `upper` bound a 90% interval, and `positive` is the probability that it is above zero.
        """
        names = pd.Index(self.ties.design.names, name="covariate")
        draws = self._in_user_units("effect").reshape(-1, len(names)) if len(names) else np.empty((1, 0))
        lower, upper = np.quantile(draws, INTERVAL, axis=0)
        columns = {"mean": draws.mean(0), "sd": draws.std(0), "lower": lower, "upper": upper}
        return pd.DataFrame(columns | {"positive": (draws > 0).mean(0)}, names)

    @cached_property
    def ties(self) -> Ties:
        """The network as the arrays that the methods of `draws` take."""
        return self.model.bind(self.network)[1]

    @cached_property
    def idata(self) -> xr.DataTree:
        """The aligned draws, as ArviZ reads them."""
        return xr.DataTree.from_dict(self.arviz_groups())

    def arviz_groups(self) -> dict[str, xr.Dataset]:
        model, proportions = self.draws.model, None
        if model.communities > 1:
            # The sampler integrates the proportions out; given the labels they are Dirichlet.
            sizes = label_counts(self._labels.T, model.communities).reshape(*self.draws.labels.shape[:2], -1)
            gammas = np.random.default_rng(self.seed).gamma(model.concentration + sizes)
            proportions = gammas / gammas.sum(-1, keepdims=True)
        groups = posterior_groups(self.draws, self.ties, self.network.nodes, proportions)
        groups["posterior"].attrs["sampler"] = self.effort.sampler
        return groups

    def expected(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The posterior mean probability of each tie or, if weights are modelled, its expected weight."""
        if self._whole and sources.size * LISTED_PAIR_COST > max(self.network.n_nodes**2, 30_000):
            return self.core_means[sources, targets]
        return self.draws.means(self.ties, sources, targets)

    @cached_property
    def core_means(self) -> np.ndarray:
        """`expected` for all pairs of `ties.core`. For a large network it is only to be shown, from fewer draws."""
        if self._whole:
            return self.draws.mean_matrix(self.ties)
        return (
            self.draws.thinned(SHOWN_DRAWS).among(self.ties.core).mean_matrix(self.ties.among(self.ties.core))
        )

    def log_predictive(self, sources: np.ndarray, targets: np.ndarray, weights: Any) -> np.ndarray:
        """The log posterior predictive probability, or density, of each pair's having this weight."""
        totals = np.empty(sources.size)
        for place, block in self.draws.log_likelihood_blocks(self.ties, sources, targets, weights):
            totals[place] = logsumexp(block.astype(float), axis=(0, 1))
        return totals - np.log(self.draws.log_likelihood.size)

    def tie_probability(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The probability that each pair has a weight other than 0."""
        if self._family.outcome == "real":
            raise InputError("Under the Gaussian family every pair has a weight. Use predict for its mean.")
        if self._family.outcome == "binary":
            return self.expected(sources, targets)
        return -np.expm1(np.minimum(self.log_predictive(sources, targets, 0), 0))

    def predict_draws(self, pairs: Any) -> xr.DataArray:
        """(chain, draw, pair): each draw's probability of a tie or expected weight, for intervals."""
        sources, targets = locate_possible(self.network, pairs)
        check_memory(
            16 * self.draws.log_likelihood.size * sources.size,
            f"Every draw of {sources.size:,} pairs",
            "Ask for fewer pairs, or use predict.",
        )
        nodes = self.network.nodes
        ends = {"source": ("pair", nodes[sources].to_numpy()), "target": ("pair", nodes[targets].to_numpy())}
        means = self._family.mean(self.draws.logits(self.ties, sources, targets))
        return xr.DataArray(
            means, chain_coordinates(self.draws) | ends, ("chain", "draw", "pair"), self._mean_name
        )

    def row_scores(self, rows: np.ndarray) -> np.ndarray:
        return self.core_means[rows] if self._whole else super().row_scores(rows)

    def link_columns(self, sources: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
        """The mean, with a 90% interval."""
        bounds = np.empty((2, sources.size))
        for place, logits in self.draws.logit_blocks(self.ties, sources, targets):
            bounds[:, place] = self._family.mean(np.quantile(logits, INTERVAL, axis=(0, 1)))
        means = self.core_means[sources, targets] if self._whole else self.expected(sources, targets)
        return {self._mean_name: means, "lower": bounds[0], "upper": bounds[1]}

    def extend(self, draws: int | None = None, *, progress: bool = True) -> Posterior:
        """A new posterior with this many more draws a chain or, if unset, as many as the verdict needs."""
        if draws is not None:
            check_count("draws", draws)
        if self.sample_on is None:
            raise InputError(
                "A loaded fit does not hold the sampler's state. To go on in another process, fit with "
                "checkpoint=, and repeat that call with more draws."
            )
        return self.sample_on(None if draws is None else self.draws.log_likelihood.shape[1] + draws, progress)

    def loo(self) -> Any:
        """PSIS leave-one-out over the observed pairs, which `az.compare` takes."""
        from bayesnet.diagnostics.loo import pairwise_loo

        return pairwise_loo(self.draws, self.ties)

    def check(self) -> Any:
        """Statistics of the network beside those of networks drawn from the posterior."""
        from bayesnet.diagnostics.predictive import check_posterior

        return check_posterior(self.draws, self.ties, self.seed, self.approximate)

    def to_networkx(self) -> Any:
        """The network as a NetworkX graph, with `community`, `community_probability` and `position_0`, ..."""
        return self._with_results().to_networkx()

    def to_igraph(self) -> Any:
        """As `to_networkx`, for igraph."""
        return self._with_results().to_igraph()

    def to_graphml(self, path: str | PathLike[str]) -> None:
        """As `to_networkx`, in a file for Gephi, Cytoscape or R."""
        self._with_results().to_graphml(path)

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
        parts = [self.verdict, describing.fitted(self.model, self.network, self._family.outcome)]
        if self._family.outcome == "count" and self._whole:
            parts += describing.totals(self.core_means[self.ties.observed > 0].sum(), self.ties.outcome.sum())
        if self.draws.model.communities > 1:
            parts.append(
                describing.communities(
                    self.communities, self.membership, [mode.weight for mode in self._modes]
                )
            )
        if self.draws.model.effects:
            parts.append(describing.effects(self.effects, self._family.outcome))
        return "\n\n".join([*parts, describing.links(self.top_links(5))])

    def _with_results(self) -> Network:
        columns: dict[str, pd.Series] = {}
        if self.draws.model.communities > 1:
            sureness = describing.own_membership(self.communities, self.membership)
            columns |= {"community": self.communities, "community_probability": sureness}
        if "position" in self.draws.values:
            columns |= dict(self.positions.add_prefix("position_").items())
        return with_results(self.network, columns)

    def _in_user_units(self, site: str) -> np.ndarray:
        return Units.of(self.draws.model, self.ties).to_user({site: self.draws.values[site]})[site]

    @property
    def _labels(self) -> np.ndarray:
        return self.draws.labels.reshape(-1, self.draws.size)

    @property
    def _whole(self) -> bool:
        return self.network.n_nodes <= WHOLE_NODES

    @cached_property
    def _modes(self) -> list[Mode]:
        return find_modes(self._labels, self.draws.model.communities)
