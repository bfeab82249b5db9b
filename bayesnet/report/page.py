"""The report: one page, which needs no other file, no network and no script."""

from os import PathLike
from typing import Any

from markupsafe import Markup

from bayesnet.report import blocks, figures
from bayesnet.report.markup import TEMPLATES, parts, some, table, verdict
from bayesnet.report.methods import methods_paragraph
from bayesnet.storage import atomic_write

LINKS, UNCERTAIN, MEMBERS_SHOWN, MEMBERS_LISTED = 20, 25, 30, 5000

type Sections = dict[str, list[Markup]]


def write_report(fit: Any, path: str | PathLike[str]) -> None:
    with atomic_write(path) as partial:  # first, so that a bad path is refused before any work
        sections = _posterior_sections(fit) if blocks.is_posterior(fit) else _trained_sections(fit)
        sections["Methods"] = [parts.paragraph(methods_paragraph(fit))]
        page = TEMPLATES.get_template("page.html").render(title=_title(fit), sections=sections)
        partial.write_text(page, encoding="utf-8", errors="backslashreplace")


def _title(fit: Any) -> str:
    name = type(fit.model).__name__
    if hasattr(fit, "network"):
        return f"{name} on {fit.network.n_nodes:,} nodes and {fit.network.n_edges:,} ties"
    return f"{name} on {len(fit.ratings):,} ratings"


def _posterior_sections(fit: Any) -> Sections:
    from bayesnet.describing import fitted

    check, diagnostics = fit.check(), fit.diagnostics.reset_index()
    misses = f"The model misses these features of the data: {', '.join(check.flagged)}. See the checks."
    sections = {
        "Verdict": [
            verdict(fit.verdict, fit.converged),
            verdict(misses if check.flagged else check.verdict, not check.flagged),
            parts.folded(
                "The figures behind the verdict on convergence", table(diagnostics, ~diagnostics["passed"])
            ),
        ],
        "Data": [
            *blocks.data(fit.network),
            parts.paragraph(f"Fitted: {fitted(fit.model, fit.network, fit.draws.model.family.outcome)}"),
        ],
    }
    if blocks.has_communities(fit):
        uncertain = blocks.uncertain_members(fit, UNCERTAIN)
        sections["Communities"] = [*_communities(fit), parts.heading("Uncertain members"), *uncertain]
    sections["Figures"] = figures.of_structure(fit)
    if len(fit.effects):
        sections["Covariates"] = blocks.effects(fit)
    return sections | {
        "Likely links": blocks.links(fit, LINKS),
        "Checks": [*blocks.checks(check), figures.of_checks(check)],
    }


def _trained_sections(fit: Any) -> Sections:
    unjudged = (
        "This kind of fit has no intervals or predictive checks. Judge it on held-out data, with bn.compare."
    )
    sections = {
        "Summary": [*blocks.summary(fit), parts.paragraph(unjudged)],
        "Data": blocks.data(fit.network if hasattr(fit, "network") else fit.ratings),
    }
    if not hasattr(fit, "network"):
        return sections | {"Recommendations": blocks.links(fit, LINKS)}
    if blocks.has_communities(fit):
        sections["Communities"] = _communities(fit)
    if drawn := figures.of_structure(fit):
        sections["Figures"] = drawn
    return sections | {"Likely links": blocks.links(fit, LINKS)}


def _communities(fit: Any) -> list[Markup]:
    labels = fit.communities
    whole = [
        parts.folded(
            f"The members of community {label}", parts.paragraph(some(members.index, MEMBERS_LISTED))
        )
        for label, members in labels.groupby(labels.to_numpy())
        if len(members) > MEMBERS_SHOWN
    ]
    return [*blocks.communities(fit, MEMBERS_SHOWN), *whole]
