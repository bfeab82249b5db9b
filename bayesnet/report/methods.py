"""A paragraph for a methods section: the model, its priors, the run, the versions and the seed."""

from dataclasses import fields
from typing import Any

from bayesnet.report.blocks import is_posterior


def methods_paragraph(fit: Any) -> str:
    software = f"The fit was made with {fit.software}, from the seed {fit.seed}."
    if is_posterior(fit):
        from bayesnet.report.bayesian import describe_posterior

        return f"We fitted {fit.model!r} to {_data(fit)}. {describe_posterior(fit)} {software}"
    used = fit.model.recipe()._asdict() if hasattr(fit.model, "recipe") else {}
    values = {field.name: used.get(field.name, getattr(fit.model, field.name)) for field in fields(fit.model)}
    settings = ", ".join(f"{name}={value!r}" for name, value in values.items() if value is not None)
    named = type(fit.model).__name__ + (f", with the settings {settings}," if settings else "")
    return f"We fitted {named} to {_data(fit)}. {software}"


def _data(fit: Any) -> str:
    if not hasattr(fit, "network"):
        ratings = fit.ratings
        return f"{len(ratings):,} ratings by {len(ratings.users):,} users of {len(ratings.items):,} items"
    net = fit.network
    kind = ("a directed" if net.directed else "an undirected") + ("" if net.modes is None else " two-mode")
    hidden = f", leaving out {len(net.unobserved):,} unobserved pairs" if len(net.unobserved) else ""
    return f"{kind} network of {net.n_nodes:,} nodes and {net.n_edges:,} ties{hidden}"
