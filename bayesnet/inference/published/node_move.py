"""The paper's scan over nodes: a joint move of label and position, then a random walk on the position."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from bayesnet.inference.likelihood import Data, node_log_likelihood, set_column
from bayesnet.inference.noise import draw, gumbel
from bayesnet.inference.target import Target
from bayesnet.models.sites import evaluate
from bayesnet.models.term import Factors, Nodes, Values


class Node(NamedTuple):
    label: Array
    position: Array
    log_density: Array  # the part of the log posterior that depends on this node


class Surroundings(NamedTuple):
    """What one node's moves need of everything else."""

    log_density: Callable[[Array, Array], Array]  # of some labels, at one position
    centres: Array  # (K, d) mean position of each community's other members; 0, the prior's, if it has none
    spread: Array  # of a position proposed around a centre
    step_size: Array


class Noise(NamedTuple):
    label: Array  # (K,) uniform
    thresholds: Array  # (2,) uniform
    steps: Array  # (2, d) normal


def log_proposal(around: Surroundings, by_label: Array, start: Node, end: Node) -> Array:
    """The log density of proposing `end`, where `by_label` scores the labels at the position of `start`."""
    centre, scale = _position_proposal(around, start, end.label)
    return (
        jax.nn.log_softmax(by_label)[end.label]
        + jax.scipy.stats.norm.logpdf(end.position, centre, scale).sum()
    )


def joint_log_ratio(around: Surroundings, old: Node, at_old: Array, new: Node, at_new: Array) -> Array:
    """The Metropolis-Hastings ratio. The way back proposes its label at the new position."""
    there, back = log_proposal(around, at_old, old, new), log_proposal(around, at_new, new, old)
    return new.log_density - old.log_density + back - there


def _position_proposal(around: Surroundings, start: Node, label: Array) -> tuple[Array, Array]:
    stays = label == start.label
    return jnp.where(stays, start.position, around.centres[label]), jnp.where(
        stays, around.step_size, around.spread
    )


def _choose(accept: Array, new: Node, old: Node) -> Node:
    return jax.tree.map(lambda *both: jnp.where(accept, *both), new, old)


def joint_move(around: Surroundings, label: Array, position: Array, noise: Noise) -> Node:
    every_label = jnp.arange(len(around.centres))
    at_old = around.log_density(every_label, position)
    old = Node(label, position, at_old[label])
    new_label = jnp.argmax(at_old + gumbel(noise.label))
    centre, scale = _position_proposal(around, old, new_label)
    new_position = centre + scale * noise.steps[0]
    at_new = around.log_density(every_label, new_position)
    new = Node(new_label, new_position, at_new[new_label])
    return _choose(jnp.log(noise.thresholds[0]) < joint_log_ratio(around, old, at_old, new, at_new), new, old)


def random_walk(around: Surroundings, old: Node, noise: Noise) -> tuple[Node, Array]:
    position = old.position + around.step_size * noise.steps[1]
    new = Node(old.label, position, around.log_density(old.label[None], position)[0])
    accept = jnp.log(noise.thresholds[1]) < new.log_density - old.log_density
    return _choose(accept, new, old), accept


def move_node(around: Surroundings, label: Array, position: Array, noise: Noise) -> tuple[Node, Array]:
    """Both moves. A rejected walk keeps what the joint move left."""
    return random_walk(around, joint_move(around, label, position, noise), noise)


def node_trials(
    target: Target, values: Values, node: Array, labels: Array, position: Array
) -> tuple[list[Factors], Array]:
    """One node's columns under each of these labels, and the log prior of its position."""
    index = jnp.full(labels.size, node)
    own = {name: values[name][index] for name in target.node_sites} | {
        "position": jnp.tile(position, (labels.size, 1))
    }
    trial = evaluate(
        target.model, values | own, Nodes(index, labels, target.model.communities, target.directed)
    )
    return trial.factors, trial.priors["position"].log_prob(own["position"])


def move_nodes(
    key: Array,
    target: Target,
    data: Data,
    values: Values,
    labels: Array,
    proportions: Array,
    step_size: Array,
) -> tuple[Values, Array, Array]:
    """Every node in turn. Returns the values, the labels and the share of random walks accepted."""
    size, dimensions = values["position"].shape
    count = target.model.communities
    (choices, thresholds), (steps,) = draw(key, [(size, count), (size, 2)], [(size, 2, dimensions)])
    whole = evaluate(target.model, values, target.nodes(labels))
    spread = jnp.sqrt(whole.priors["position"].variance.mean())

    def visit(carry: tuple, step: tuple[Array, Noise]) -> tuple[tuple, Array]:
        others, labels, positions = carry
        node, noise = step
        rows = data.rows(node)

        def log_density(trial_labels: Array, position: Array) -> Array:
            columns, log_prior = node_trials(target, values, node, trial_labels, position)
            return (
                jnp.log(proportions)[trial_labels]
                + log_prior
                + node_log_likelihood(target, rows, columns, others, {})
            )

        members = target.nodes(labels).membership * (jnp.arange(size) != node)
        centres = members @ positions / jnp.maximum(members.sum(1, keepdims=True), 1)
        around = Surroundings(log_density, centres, spread, step_size)
        new, walked = move_node(around, labels[node], positions[node], noise)
        others = set_column(
            others, node, node_trials(target, values, node, new.label[None], new.position)[0], jnp.array(0)
        )
        return (others, labels.at[node].set(new.label), positions.at[node].set(new.position)), walked

    start = jax.tree.map(data.pad, whole.factors), labels, values["position"]
    (_, labels, positions), walked = lax.scan(
        visit, start, (jnp.arange(size), Noise(choices, thresholds, steps))
    )
    return values | {"position": positions}, labels, walked.mean()
