"""How things show themselves in a notebook: the verdict first, in plain words."""

from typing import Any

from bayesnet.report import blocks
from bayesnet.report.markup import parts, table, verdict

FEW = 5
MEMBERS_SHOWN = 10


def network_html(net: Any) -> str:
    headline, *details = net.summary().splitlines()
    shown = [verdict("\n".join([f"A network of {headline}.", *details]))]
    if net.n_edges:
        shown += [parts.heading("First ties"), table(net.edges.head(FEW).iloc[:, : 2 + net.weighted])]
    return str(parts.display(shown))


def result_html(fit: Any) -> str:
    if not blocks.is_posterior(fit):
        return str(parts.display(blocks.summary(fit)))
    from bayesnet.describing import fitted

    shown = [
        verdict(fit.verdict, fit.converged),
        parts.paragraph(fitted(fit.model, fit.network, fit.draws.model.family.outcome)),
    ]
    if blocks.has_communities(fit):
        shown += [parts.heading("Communities"), *blocks.communities(fit, MEMBERS_SHOWN)]
        shown += blocks.uncertain_members(fit, FEW)
    if len(fit.effects):
        shown += [parts.heading("Effects of covariates"), *blocks.effects(fit)]
    return str(parts.display([*shown, parts.heading("Likeliest missing links"), *blocks.links(fit, FEW)]))


def comparison_html(comparison: Any) -> str:
    rows, notes = comparison.table, comparison.notes
    words = verdict("\n".join([comparison.verdict, *notes]), False if comparison.failures else None)
    return str(parts.display([words, table(rows.drop(columns=["error", "failed"]).reset_index(), digits=4)]))


def check_html(check: Any) -> str:
    return str(parts.display(blocks.checks(check)))
