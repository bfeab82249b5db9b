"""What a result says, as blocks of HTML that the notebook displays and the report share."""

from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
import pandas as pd
from markupsafe import Markup

from bayesnet.report.markup import parts, some, table, verdict

if TYPE_CHECKING:
    from bayesnet.diagnostics.predictive import PredictiveCheck
    from bayesnet.posterior import Posterior


def is_posterior(fit: Any) -> TypeGuard[Posterior]:
    """Without importing the class, which would load JAX for a fit that has no use for it."""
    return hasattr(fit, "draws")


def has_communities(fit: Any) -> bool:
    if is_posterior(fit):
        return fit.draws.model.communities > 1
    return getattr(fit, "communities", None) is not None


def summary(fit: Any) -> list[Markup]:
    """A trained or stacked fit in its own words, of which the first paragraph stands out."""
    headline, _, rest = fit.summary().partition("\n\n")
    return [verdict(headline, getattr(fit, "converged", None)), *([parts.verbatim(rest)] if rest else [])]


def data(source: Any) -> list[Markup]:
    """A network or ratings as they were read."""
    headline, *details = source.summary().splitlines()
    return [parts.paragraph(headline), parts.listing([line.strip() for line in details])]


def communities(fit: Any, most: int) -> list[Markup]:
    """Each community with up to `most` of its members, those with most ties first."""
    net, labels = fit.network, fit.communities
    prominent = labels.iloc[np.argsort(-net.degrees.to_numpy(), kind="stable")]
    rows = [
        (label, len(members), some(members.index, most))
        for label, members in prominent.groupby(prominent.to_numpy())
    ]
    blocks = [table(pd.DataFrame(rows, columns=["community", "nodes", "members, by number of ties"]))]
    if is_posterior(fit) and len(modes := fit.modes) > 1:
        shares = ", ".join(f"{mode.weight:.0%}" for mode in modes)
        blocks.append(
            parts.paragraph(f"The draws hold {len(modes)} distinct partitions ({shares}); this is the first.")
        )
    return blocks


def uncertain_members(fit: Posterior, most: int) -> list[Markup]:
    from bayesnet.describing import UNSURE, own_membership

    labels, membership, ties = fit.communities, fit.membership, fit.network.degrees.to_numpy()
    others = np.where(labels.to_numpy()[:, None] == membership.columns.to_numpy(), -1, membership)
    own = own_membership(labels, membership).to_numpy()
    columns = {"node": labels.index, "ties": ties, "community": labels.to_numpy(), "probability": own}
    rows = pd.DataFrame(columns | {"or else": others.argmax(1), "with probability": others.max(1)})
    unsure = rows[(own < UNSURE) & (ties > 0)].sort_values("probability", kind="stable")
    words = f"Every node with a tie is in its community with a probability of at least {UNSURE:.0%}."
    if len(unsure):
        words = f"Nodes that have ties and are less than {UNSURE:.0%} likely to be in their community: {len(unsure):,}."
        words += f" These are the {most} least certain." if len(unsure) > most else ""
        words += " The probabilities are over all the partitions." if len(fit.modes) > 1 else ""
    if lone := int((ties == 0).sum()):
        words += f" Nodes without a tie, whose communities rest on that alone: {lone:,}."
    return [parts.paragraph(words), *([table(unsure.head(most), digits=2)] if len(unsure) else [])]


def links(fit: Any, count: int) -> list[Markup]:
    if not fit.ranks_all_pairs:
        return [parts.paragraph("There are too many pairs to rank here. Use top_links(source=...).")]
    found = fit.top_links(count)
    if found.empty:
        return [parts.paragraph("There is no pair left to predict.")]
    note = (
        [parts.paragraph("Pairs without a known tie, with 90% posterior intervals.")]
        if "lower" in found
        else []
    )
    return [*note, table(found)]


def effects(fit: Posterior) -> list[Markup]:
    words = "In the covariates' own units, with 90% intervals and the probability that each is positive."
    return [parts.paragraph(words), table(fit.effects.reset_index())]


def checks(check: PredictiveCheck) -> list[Markup]:
    rows = check.table.rename(columns={"median": "replicates' median", "lower": "2.5%", "upper": "97.5%"})
    return [verdict(check.verdict, not check.flagged), table(rows.reset_index(), rows["flagged"])]
