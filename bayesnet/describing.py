"""A posterior in plain words."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from bayesnet.data import Network
from bayesnet.diagnostics.verdict import Verdict
from bayesnet.inference.plan import Effort

NAMES_SHOWN = 8
UNSURE = 0.8
FAR_OFF = 1.5
APPROXIMATE = (
    "  The fit is approximate: a fresh sample of the pairs without a tie stood for them all at each step."
)


def _some(names: Sequence[Any] | pd.Index) -> str:
    shown = ", ".join(map(str, names[:NAMES_SHOWN]))
    return shown if len(names) <= NAMES_SHOWN else f"{shown} and {len(names) - NAMES_SHOWN:,} more"


def verdict(result: Verdict, nodes: pd.Index, effort: Effort) -> str:
    chains, draws = result.aligned.log_likelihood.shape
    approximate = [APPROXIMATE] if effort.sampler == "approximate" else []
    if not result.failures:
        tempered = f", each tempered over {effort.rungs} rungs" if effort.rungs > 1 else ""
        return "\n".join(
            [f"Converged: {chains} independent chains of {draws:,} draws agree{tempered}.", *approximate]
        )
    lines = ["NOT CONVERGED: the results pool all chains, and another seed may give others."]
    lines += [f"  The {check}." for check in result.failures]
    disputed = result.disputed
    if disputed.size:
        lines.append(f"  Chains disagree on the community of {_some(nodes[disputed])}.")
        lines.append("  Look at fit.modes. With fewer communities, there may be fewer rival partitions.")
    if chains < 2:
        lines.append("  Use two chains or more: one cannot show that it found the whole posterior.")
    elif effort.capped:
        lines.append("  Sampling stopped at its cap. fit.extend() goes on.")
    else:
        lines.append(
            "  Leave draws and warmup unset, or call fit.extend(), and sampling goes on until the chains agree."
        )
    return "\n".join(lines + approximate)


def fitted(model: object, net: Network, outcome: str = "binary") -> str:
    kind = "directed" if net.directed else "undirected"
    kind += "" if net.modes is None else ", on the pairs between its two modes"
    line = f"{model!r} on {net.n_nodes:,} nodes and {net.n_edges:,} ties, {kind}."
    if outcome != "binary":
        return f"{line} A pair without a tie has the weight 0, unless it is unobserved."
    if net.weighted:
        return f"{line} Weights are not modelled: a tie is present or absent. To model them, set family=."
    return line


def totals(expected: float, observed: float) -> list[str]:
    """A caution, if a count family's predictions do not add up."""
    if 1 / FAR_OFF < expected / observed < FAR_OFF:
        return []
    return [
        f"The expected counts of the observed pairs add up to {expected / observed:.3g} times their real total, "
        'so this family suits the weights poorly. Try family="negative_binomial".'
    ]


def effects(table: pd.DataFrame, outcome: str) -> str:
    scale = {"binary": "log odds of a tie", "count": "log of the expected count", "real": "expected weight"}
    title = f"What one unit of each covariate adds to the {scale[outcome]}, with 90% intervals:\n"
    shown = table[["mean", "lower", "upper"]].rename_axis(None)
    return title + shown.to_string(float_format="{:.3g}".format)


def communities(labels: pd.Series, membership: pd.DataFrame, weights: list[float]) -> str:
    lines = ["Communities:"]
    for label in membership.columns:
        members = labels.index[labels == label]
        lines.append(f"  {label} ({len(members)}): {_some(members)}" if len(members) else f"  {label}: empty")
    certainty = own_membership(labels, membership).sort_values(kind="stable")
    if (certainty < UNSURE).any():
        lines.append(f"  Less than {UNSURE:.0%} sure of: {_some(certainty.index[certainty < UNSURE])}")
    if len(weights) > 1:
        shares = ", ".join(f"{weight:.0%}" for weight in weights)
        lines.append(f"  The draws hold {len(weights)} distinct partitions ({shares}); this is the first.")
    return "\n".join(lines)


def own_membership(labels: pd.Series, membership: pd.DataFrame) -> pd.Series:
    """The probability that each node is in the community reported for it."""
    return pd.Series(
        membership.to_numpy()[range(len(labels)), labels.to_numpy()], labels.index, name="probability"
    )


def links(table: pd.DataFrame) -> str:
    if table.empty:
        return "Every pair has a tie."
    if "probability" in table:
        title, digits = "Likeliest missing links", "{:.3f}"
    else:
        title, digits = "Highest expected weights among pairs without a tie", "{:.4g}"
    return f"{title}, with 90% intervals:\n" + table.to_string(index=False, float_format=digits.format)
