"""The paper's random walk on each beta_k."""

import jax.numpy as jnp
from jax import Array

from bayesnet.inference.likelihood import Data
from bayesnet.inference.noise import draw
from bayesnet.inference.target import Target
from bayesnet.models.families import Side
from bayesnet.models.pairs import all_pairs
from bayesnet.models.sites import evaluate
from bayesnet.models.term import Values


def within_log_ratios(target: Target, data: Data, values: Values, labels: Array, proposal: Array) -> Array:
    """For each community, the change in log posterior if its beta alone took the proposed value."""
    nodes = target.nodes(labels)
    evaluation = evaluate(target.model, values, nodes)
    tie, observed = data.square(target.size)
    observed *= labels[:, None] == labels
    predictor, change = all_pairs(evaluation.factors), (proposal - values["beta"])[labels]
    new, old = (
        target.model.family.log_prob({}, Side(x, tie * observed, observed))
        for x in (predictor + change, predictor)
    )
    prior = evaluation.priors["beta"]
    by_community = nodes.membership @ (new - old).sum(0) * (1 if target.directed else 0.5)
    return by_community + prior.log_prob(proposal) - prior.log_prob(values["beta"])


def move_within(
    key: Array, target: Target, data: Data, values: Values, labels: Array, step_size: Array
) -> tuple[Values, Array]:
    """No pair has two betas, so all walk at once. Returns the values and the share accepted."""
    beta = values["beta"]
    (threshold,), (step,) = draw(key, [beta.shape], [beta.shape])
    # A larger community knows its beta better.
    proposal = beta + step_size * step / (1 + target.nodes(labels).membership.sum(1))
    accept = jnp.log(threshold) < within_log_ratios(target, data, values, labels, proposal)
    return values | {"beta": jnp.where(accept, proposal, beta)}, accept.mean()
