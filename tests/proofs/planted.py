"""Errors to put back, which show that the proofs can fail. The first four are in the paper's text."""

from functools import partial

import jax.numpy as jnp

from bayesnet.inference import collective, coordinates, mixture, shift_move
from bayesnet.inference.published import between_move, node_move
from bayesnet.models.design import Design
from bayesnet.models.redundancy import find_redundancy
from tests.proofs.cases import LIMIT, worst


def assert_caught(scores):
    print(f"largest score: {worst(scores):.1f}")  # for the docs, by `pytest -rP`
    assert worst(scores) > LIMIT


def recompiled(function):
    """Compiled code is cached by function, so a patched one must look new."""
    return partial(function)


def variance_as_precision(patch):
    patch.setattr(between_move, "prior_precision", lambda prior: prior.variance)


def centre(target, data, order, state):
    """Effects that sum to zero in each community, with eta shifted so that no probability changes."""
    parts, membership = target.split(state.coordinates), target.nodes(state.labels).membership
    redundancy = find_redundancy(target.model, target.directed)
    means = {
        name: membership @ parts[name] / jnp.maximum(membership.sum(1), 1) for name in redundancy.effects
    }
    parts |= {name: parts[name] - mean @ membership for name, mean in means.items()}
    parts["eta"] += redundancy.absorbers["eta"] @ jnp.concatenate(list(means.values()))
    return state._replace(coordinates=target.join(parts))


def stale_position(patch):
    right = node_move.move_node

    def move_node(around, label, position, noise):
        node, walked = right(around, label, position, noise)
        return node._replace(position=jnp.where(walked, node.position, position)), walked

    patch.setattr(node_move, "move_node", move_node)


def reverse_label_at_old_position(patch):
    right = node_move.joint_log_ratio
    patch.setattr(
        node_move,
        "joint_log_ratio",
        lambda around, old, at_old, new, _: right(around, old, at_old, new, at_old),
    )


def no_radius_jacobian(patch):
    right = coordinates.Polar.value

    def value(chart, free):
        position, log_jacobian = right(chart, free)
        return position, log_jacobian - jnp.log(jnp.linalg.norm(position, axis=-1))

    patch.setattr(coordinates.Polar, "value", value)


def volume_ignored(patch):
    """Then a trajectory is not charged for the room that it gains by stretching."""
    patch.setattr(collective.Fields, "divergence", property(lambda fields: 0 * fields.stretch.sum(1)))


def proportions_ignored_in_the_sum(patch):
    """Then a trajectory takes all clusters for equally likely, and the labels drawn after it do not."""
    right = mixture.Mixture.log_priors

    def log_priors(summed, parts):
        return right(summed._replace(log_weights=jnp.zeros_like(summed.log_weights)), parts)

    patch.setattr(mixture.Mixture, "log_priors", log_priors)


def trials_around_the_current_value(patch):
    """Then the current value is the middle of its trials, and no longer exchangeable with them."""
    right = coordinates.Plain.scatter
    patch.setattr(
        coordinates.Plain, "scatter", lambda chart, current, noise, _: right(chart, current, noise, 0)
    )


def covariates_not_reversed(patch):
    """Then a label move takes a node's covariates as a sender for those as a receiver."""
    patch.setattr(Design, "reversed", lambda design: design)


def modes_shifted_alike(patch):
    right = shift_move._mode_shifts
    patch.setattr(
        shift_move,
        "_mode_shifts",
        lambda redundancy, data: right(redundancy, data._replace(modes=data.modes | True)),
    )
