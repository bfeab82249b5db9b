"""Predictive checks: do networks drawn from the model look like the one observed?"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bayesnet.data import as_network
from bayesnet.diagnostics.statistics import Measurer
from bayesnet.errors import InputError, check_count
from bayesnet.memory import check_memory
from bayesnet.models.draws import Draws
from bayesnet.models.model import BayesianModel
from bayesnet.models.simulation import BYTES_A_PAIR, prior_draws
from bayesnet.models.ties import Ties

LEVEL = 0.05
MOST_REPLICATES, LEAST_REPLICATES = 400, 60  # fewer than 39 could never reach the level
PAIRS_IN_ALL = 1e8


@dataclass(frozen=True, eq=False, repr=False)
class PredictiveCheck:
    """Statistics of the observed network, and of replicates drawn from the posterior or the prior."""

    source: str  # "posterior" or "prior"
    observed: pd.Series  # by statistic
    replicates: pd.DataFrame  # one row a replicate, one column a statistic
    distributions: dict[str, pd.DataFrame]  # by value: the observed count, and the replicates' band
    untried: tuple[str, ...] = ()  # options that the model could have and lacks
    scope: str = ""  # what else a reader should know

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row a statistic: its value, the replicates' median and 95% interval, and a two-sided p-value."""
        drawn = self.replicates
        tail = np.minimum(drawn.ge(self.observed).sum(), drawn.le(self.observed).sum())
        p_value = (2 * (1 + tail) / (1 + drawn.count())).clip(upper=1)
        columns = {"observed": self.observed, **_band(drawn), "p_value": p_value, "flagged": p_value <= LEVEL}
        return pd.DataFrame(columns).rename_axis("statistic")

    @property
    def flagged(self) -> list[str]:
        """The statistics whose observed values the model rarely produces."""
        return self.table.index[self.table["flagged"]].tolist()

    @property
    def verdict(self) -> str:
        """What the model misses, in plain words."""
        return f"{self._findings()}\n  {self.scope}" if self.scope else self._findings()

    def _findings(self) -> str:
        table, drawn = self.table, f"{len(self.replicates)} networks drawn from the {self.source}"
        if not self.flagged:
            return f"No misfit found: on all {len(table)} statistics, the data look like {drawn}."
        lines = [f"MISFIT: on {len(self.flagged)} of {len(table)} statistics, the data are unlike {drawn}."]
        for name, row in table.loc[self.flagged].iterrows():
            side = "more" if row["observed"] > row["median"] else "less"
            lines.append(
                f"  {str(name).capitalize()}: {figure(row['observed'])}, {side} than the model's "
                f"{figure(row['lower'])} to {figure(row['upper'])}."
            )
        if self.source == "prior":
            return "\n".join(
                [*lines, "  The priors make such a network unlikely. Change them with bn.Priors."]
            )
        spreads = table[table["flagged"] & table.index.str.endswith("degree spread")]
        needed = {
            "reciprocity": "reciprocity" in self.flagged,
            "degree_corrected": (spreads["observed"] > spreads["median"]).any(),
        }
        remedies = [f"{option}=True" for option in self.untried if needed[option]]
        advice = f" Try {' and '.join(remedies)}." if remedies else ""
        return "\n".join([*lines, f"  Chance flags at most about one statistic in twenty.{advice}"])

    def plot(self, ax: Any = None) -> Any:
        """Every statistic, then the distributions of degrees, shared partners and path lengths.

        Returns the panels' axes, or `ax` if given, which takes the statistics alone.
        """
        from bayesnet import plot

        return plot.check_panels(self) if ax is None else plot.checks(self, ax=ax)

    def summary(self) -> str:
        return f"{self.verdict}\n\n{self.table.to_string(float_format=figure)}"

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        from bayesnet.report.display import check_html

        return check_html(self)


def figure(value: float) -> str:
    """Three significant digits, or all of a large number's."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"


def check_posterior(draws: Draws, ties: Ties, seed: int, approximate: bool = False) -> PredictiveCheck:
    """One replicate each from draws spread evenly over all chains."""
    notes = ["The posterior is approximate."] if approximate else []
    if ties.core.size < ties.size:
        notes.append(f"Only the {ties.core.size:,} nodes with most ties were checked.")
        draws, ties = draws.among(ties.core), ties.among(ties.core)
    count = _affordable(draws.size)
    which = np.arange(count) * draws.log_likelihood.size // count
    return replace(
        _check("posterior", draws, ties, draws.replicates(ties, which, seed)), scope=" ".join(notes)
    )


def check_prior(data: Any, model: Any, *, seed: int = 0) -> PredictiveCheck:
    """Before fitting: could the model's priors produce a network like this one?"""
    check_count("seed", seed, least=0)
    if not isinstance(model, BayesianModel):
        raise InputError(
            f"A prior check needs a Bayesian model with all its settings, such as bn.NESBM(3), not {model!r}."
        )
    net = as_network(data)
    check_memory(BYTES_A_PAIR * net.n_nodes**2, f"Drawing all pairs of {net.n_nodes:,} nodes")
    expanded, ties = model.bind(net)
    count = _affordable(net.n_nodes)
    draws = prior_draws(expanded, ties, count, seed)
    return _check("prior", draws, ties, draws.replicates(ties, np.arange(count), seed))


def _affordable(size: int) -> int:
    return int(np.clip(PAIRS_IN_ALL / size**2, LEAST_REPLICATES, MOST_REPLICATES))


def _check(source: str, draws: Draws, ties: Ties, matrices: Iterable[np.ndarray]) -> PredictiveCheck:
    model = draws.model
    measure = Measurer(ties, model.family.outcome)
    actual, drawn = measure(ties.outcome), [measure(matrix) for matrix in matrices]
    observed = pd.Series(actual.numbers, dtype=float).dropna()
    replicates = pd.DataFrame([replicate.numbers for replicate in drawn], dtype=float)[observed.index]
    distributions = {
        name: _distribution(histogram, [replicate.histograms[name] for replicate in drawn]).rename_axis(name)
        for name, histogram in actual.histograms.items()
    }
    has = {
        "reciprocity": model.family.dyadic or model.family.outcome != "binary",
        "degree_corrected": any(getattr(term, "between_only", None) is False for term in model.terms),
    }
    untried = tuple(option for option in has if not has[option])
    return PredictiveCheck(source, observed, replicates.rename_axis("replicate"), distributions, untried)


def _band(drawn: pd.DataFrame) -> dict[str, pd.Series]:
    shares = {"median": 0.5, "lower": LEVEL / 2, "upper": 1 - LEVEL / 2}
    return {name: drawn.quantile(share) for name, share in shares.items()}


def _distribution(observed: np.ndarray, drawn: list[np.ndarray]) -> pd.DataFrame:
    """The number with each value or more. Unlike the number with each value, it is readable in a long tail."""
    counts = np.zeros((1 + len(drawn), max(1, *map(len, [observed, *drawn]))))
    for row, histogram in zip(counts, [observed, *drawn], strict=True):
        row[: histogram.size] = histogram[::-1].cumsum()[::-1]
    return pd.DataFrame({"observed": counts[0], **_band(pd.DataFrame(counts[1:]))})
