"""One pass of the paper's sampler. It is never tempered."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from bayesnet.inference.likelihood import Data, log_likelihood_and_gradient
from bayesnet.inference.proportions import draw_proportions
from bayesnet.inference.published.between_move import move_between
from bayesnet.inference.published.node_move import move_nodes
from bayesnet.inference.published.within_move import move_within
from bayesnet.inference.sweep import Order
from bayesnet.inference.target import State, Target
from bayesnet.models.sites import evaluate

POSITION_ACCEPTANCE = 0.35
BETA_ACCEPTANCE = 0.44


class Tuning(NamedTuple):
    position_step: Array
    beta_step: Array


def first_tuning(target: Target) -> Tuning:
    return Tuning(np.array(1.0), np.array(5.0))  # type: ignore[arg-type]


def sweep(target: Target, data: Data, order: Order, state: State, tuning: Tuning) -> tuple[State, Tuning]:
    """Proportions, then each node, then beta, then theta."""
    keys = jax.random.split(order.key, 4)
    values = target.values(state.coordinates)
    proportions = draw_proportions(keys[0], target, state.labels)
    *moved, walked = move_nodes(
        keys[1], target, data, values, state.labels, proportions, tuning.position_step
    )
    values, labels = jax.tree.map(
        lambda *both: jnp.where(order.hold_labels, *both), [values, state.labels], moved
    )
    values, stepped = move_within(keys[2], target, data, values, labels, tuning.beta_step)
    values = move_between(keys[3], target, data, values, labels)

    factors = evaluate(target.model, values, target.nodes(labels)).factors
    log_likelihood = log_likelihood_and_gradient(target, data, factors, {}, True)[0]
    tuning = Tuning(
        tuning.position_step * jnp.exp(2 * order.learning_rate * (walked - POSITION_ACCEPTANCE)),
        tuning.beta_step * jnp.exp(2 * order.learning_rate * (stepped - BETA_ACCEPTANCE)),
    )
    return state._replace(
        coordinates=target.coordinates(values), labels=labels, log_likelihood=log_likelihood
    ), tuning
