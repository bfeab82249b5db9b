"""Label moves that carry a position.

A node gets several trial values of its own sites in every community, with its current label and values
among them, and draws one in proportion to the posterior. Any trial would have given rise to the same set
as readily as the current one did, so the draw is exact.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax

from bayesnet.inference.coordinates import Polar
from bayesnet.inference.likelihood import Data, node_log_likelihood, set_column
from bayesnet.inference.noise import draw, gumbel
from bayesnet.inference.target import Heat, State, Target
from bayesnet.models.term import Factors, Nodes, Values

TRIALS = 10  # a node's trials over all communities, or 2 in each if that is more
NODES_A_VISIT = 3  # most nodes are sure of their label, so a move visits a third, favouring the unsure


def has_sides(target: Target) -> bool:
    """On a line a direction is a sign, which gradient steps cannot change and trials can."""
    return any(isinstance(chart, Polar) and chart.site.shape[1] == 1 for chart in target.charts.values())


def uses_likelihood(target: Target) -> bool:
    return has_sides(target) or any(term.uses_labels for term in target.model.terms)


def visits(target: Target) -> int:
    """How many nodes one move visits."""
    return (
        min(target.size, 16 * max(1, round(target.size / NODES_A_VISIT / 16)))
        if uses_likelihood(target)
        else target.size
    )


def move_labels(
    key: Array,
    state: State,
    target: Target,
    data: Data,
    heat: Heat,
    attention: Array,
    hold_labels: Array | bool = False,
) -> tuple[State, Array]:
    """Redraw some nodes in turn, picked in proportion to `attention`. Also returns which were picked."""
    count, visited = target.model.communities, visits(target)
    coupled = uses_likelihood(target)
    moved = target.node_sites if coupled else []
    tries = max(2, TRIALS // count) if moved else 1
    parts = target.split(state.coordinates)
    noise_shapes = [(*parts[name].shape[:-1], count, tries, visited) for name in moved]
    (picking, choosing), noises = draw(key, [(target.size,), (count * tries, visited)], noise_shapes)
    picked = lax.top_k(jnp.log(attention) + gumbel(picking), visited)[1]

    trial_labels = jnp.repeat(jnp.arange(count), tries * visited)
    trial_nodes = Nodes(jnp.tile(picked, count * tries), trial_labels, count, target.directed)
    trials = _trial_coordinates(
        target, parts, state.labels, picked, dict(zip(moved, noises, strict=True)), tries
    )
    flat_trials = {name: trial.reshape(*trial.shape[:-2], -1) for name, trial in trials.items()}
    trial, log_priors = target.evaluate(parts | flat_trials, trial_nodes, heat.rein)
    scores = gumbel(choosing) + sum(log_priors[name].reshape(choosing.shape) for name in target.node_sites)
    barred = hold_labels & (trial_labels.reshape(choosing.shape) != state.labels[picked])
    scores = jnp.where(barred, -jnp.inf, scores)
    columns = jax.tree.map(lambda part: part.reshape(len(part), -1, visited), trial.factors)

    def visit(carry: tuple[list[Factors], Array], step: tuple) -> tuple[tuple[list[Factors], Array], Array]:
        others, sizes = carry
        turn, node, label, rows = step
        score, own = jax.tree.map(
            lambda part: lax.dynamic_index_in_dim(part, turn, -1, False, allow_negative_indices=False),
            (scores, columns),
        )
        sizes -= jnp.arange(count) == label
        score += jnp.repeat(jnp.log(heat.concentration + sizes), tries)
        if coupled:
            score += heat.power * node_log_likelihood(target, rows, own, others, trial.family)
        choice = jnp.argmax(score)
        return (set_column(others, node, own, choice), sizes + (jnp.arange(count) == choice // tries)), choice

    nodes, turns = target.nodes(state.labels), jnp.arange(visited)
    start = jax.tree.map(data.pad, target.evaluate(parts, nodes)[0].factors), nodes.membership.sum(1)
    _, choices = lax.scan(visit, start, (turns, picked, state.labels[picked], data.rows(picked)))
    parts |= {name: parts[name].at[..., picked].set(trials[name][..., choices, turns]) for name in moved}
    labels = state.labels.at[picked].set(choices // tries)
    return state._replace(coordinates=target.join(parts), labels=labels), picked


def community_levels(target: Target, parts: Values, labels: Array) -> Values:
    """For some node sites, a value a community: a trial in another is offset by the difference."""
    shared = {
        name: target.charts[name].value(part)[0]
        for name, part in parts.items()
        if name not in target.node_sites
    }
    return {
        name: level
        for term in target.model.terms
        for name, level in term.levels(shared, target.nodes(labels)).items()
    }


def _trial_coordinates(
    target: Target, parts: Values, labels: Array, picked: Array, noises: Values, tries: int
) -> Values:
    """Each node site's trials, (..., communities x tries, picked). Try 0 at home is the current value."""
    at_home = labels[picked] == jnp.arange(target.model.communities)[:, None, None]
    is_current = at_home & (jnp.arange(tries) == 0)[:, None]
    levels = community_levels(target, parts, labels)
    trials = {}
    for name in target.node_sites:
        trial = current = parts[name][..., picked][..., None, None, :]
        if name in noises:
            own_noise = (noises[name] * is_current).sum((-3, -2), keepdims=True)
            trial = target.charts[name].scatter(current, noises[name], own_noise)
            if name in levels:
                trial += levels[name][:, None, None] - levels[name][labels[picked]]
        trials[name] = jnp.where(is_current, current, trial).reshape(*current.shape[:-3], -1, picked.size)
    return trials
