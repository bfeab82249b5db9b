"""A fitted stack."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import expit, logsumexp

from bayesnet.data.splits import HeldOut
from bayesnet.evaluation.candidates import log_predictive, named, outcome, tie_probability
from bayesnet.evaluation.pooling import log_odds
from bayesnet.result import LinkResult
from bayesnet.storage import pack, unpack


class Stacked(LinkResult):
    """With an `offset`, the log odds are that plus the members' weighted log odds. Without, it is their mixture."""

    def __init__(
        self,
        model: Any,
        seed: int,
        fits: Sequence[Any],
        weights: np.ndarray,
        offset: float | None,
        log_scores: np.ndarray,
    ) -> None:
        self.model, self.seed, self.network, self.offset = model, seed, fits[0].network, offset
        self.members = dict(zip(named([fit.model for fit in fits]), fits, strict=True))
        self.outcome = outcome(fits[0])
        self.most_scanned_nodes = min(fit.most_scanned_nodes for fit in fits)
        self.approximate = any(getattr(fit, "approximate", False) for fit in fits)
        self._weights, self._log_scores = weights, log_scores
        self._used = [(weight, fit) for weight, fit in zip(weights, fits, strict=True) if weight > 0]

    @property
    def weights(self) -> pd.Series:
        return pd.Series(self._weights, list(self.members), name="weight", copy=True).rename_axis("model")

    @property
    def converged(self) -> bool:
        """Whether every sampled member that has a say converged."""
        return not self._unsettled

    @property
    def verdict(self) -> str:
        note = " Members were sampled approximately." if self.approximate else ""
        if self._unsettled:
            return f"NOT CONVERGED: {', '.join(self._unsettled)}. See the verdicts of fit.members.{note}"
        return f"No member that has a say failed to converge.{note}"

    def expected(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        total = np.zeros(sources.size)
        for weight, fit in self._used:
            mean = fit.expected(sources, targets)
            total += weight * (mean if self.offset is None else log_odds(mean))
        return total if self.offset is None else expit(total + self.offset)

    def tie_probability(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The probability that each pair has a weight other than 0."""
        if self.outcome == "binary":
            return self.expected(sources, targets)
        return np.sum([weight * tie_probability(fit, sources, targets) for weight, fit in self._used], axis=0)

    def log_predictive(self, sources: np.ndarray, targets: np.ndarray, weights: Any) -> np.ndarray:
        """The log probability, or density, of each pair's having this weight."""
        pairs = HeldOut(sources, targets, np.broadcast_to(weights, sources.shape), np.ones(sources.size))
        if self.outcome == "binary":
            return log_predictive(self, pairs)
        return logsumexp([np.log(weight) + log_predictive(fit, pairs) for weight, fit in self._used], axis=0)

    def link_columns(self, sources: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
        return {"probability" if self.outcome == "binary" else "expected": self.expected(sources, targets)}

    def summary(self) -> str:
        pool = (
            "as a mixture"
            if self.offset is None
            else f"by their log odds, with an offset of {self.offset:.2f}"
        )
        members = self.weights.to_frame().assign(log_score=self._log_scores).rename_axis(None)
        links = self.top_links(5)
        return "\n\n".join(
            [
                self.verdict,
                f"A stack of {len(members)} on {self.network.n_nodes:,} nodes and {self.network.n_edges:,} ties, "
                f"pooled {pool}.\nWeights, and log scores on training pairs left out:\n"
                + members.to_string(float_format="{:.3f}".format),
                "Every pair has a tie."
                if links.empty
                else "Likeliest missing links:\n"
                + links.to_string(index=False, float_format="{:.3f}".format),
            ]
        )

    def stored(self) -> dict[str, xr.Dataset]:
        parts = {"weights": self._weights, "offset": self.offset, "log_scores": self._log_scores}
        return {"stack": pack(fits=list(self.members.values()), **parts)}

    @classmethod
    def restore(cls, groups: dict[str, xr.Dataset], model: Any, seed: int) -> Self:
        return cls(model, seed, **unpack(groups["stack"]))

    @property
    def _unsettled(self) -> list[str]:
        fits = zip(self.members.items(), self._weights, strict=True)
        return [name for (name, fit), weight in fits if weight > 0 and not getattr(fit, "converged", True)]
