"""Nodes choose among their trials in order, each seeing what those before it chose."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from bayesnet.inference.likelihood import Data, Rows, node_log_likelihood, set_column
from bayesnet.inference.target import Heat, Target
from bayesnet.models.term import Factors, Values


class Ballot(NamedTuple):
    """The visited nodes' trials, which come community by community."""

    nodes: Array  # (visited,)
    labels: Array  # (visited,) as they stand
    scores: Array  # (trials, visited) log priors plus Gumbel noise
    columns: list[Factors]  # (features, trials, visited)
    family: Values


def choose_in_turn(
    target: Target, data: Data, heat: Heat, ballot: Ballot, others: list[Factors] | None, sizes: Array
) -> Array:
    """Each node's choice. `others` is every node's padded columns, or None if the likelihood has no say."""
    count, (trials, visited) = sizes.size, ballot.scores.shape
    tries = trials // count

    def visit(carry: tuple, step: tuple) -> tuple[tuple, Array]:
        others, sizes = carry
        turn, node, label, rows = step
        score, own = jax.tree.map(
            lambda part: lax.dynamic_index_in_dim(part, turn, -1, False, allow_negative_indices=False),
            (ballot.scores, ballot.columns),
        )
        sizes -= jnp.arange(count) == label
        score += jnp.repeat(jnp.log(heat.concentration + sizes), tries)
        if others is not None:
            score += heat.power * node_log_likelihood(target, rows, own, others, ballot.family)
        choice = jnp.argmax(score)
        others = others and set_column(others, node, own, choice)
        return (others, sizes + (jnp.arange(count) == choice // tries)), choice

    steps = jnp.arange(visited), ballot.nodes, ballot.labels, data.rows(ballot.nodes)
    return lax.scan(visit, (others, sizes), steps)[1]


def choose_together(
    target: Target, data: Data, heat: Heat, ballot: Ballot, others: list[Factors] | None, sizes: Array
) -> Array:
    """The same choices, but for rounding, in a few wide steps, for an accelerator.

    All choose at once, each seeing the last round's choices of those before it, until none changes. After k
    rounds the first k are right, so the only fixed point is that of choosing in turn.
    """
    count, (trials, visited) = sizes.size, ballot.scores.shape
    tries, turns = trials // count, jnp.arange(visited)
    earlier, home = turns < turns[:, None], jax.nn.one_hot(ballot.labels, count, axis=0)

    def likelihoods(rows: Rows, against: list[Factors]) -> Array:
        def of_one(row: Rows, own: list[Factors]) -> Array:
            return node_log_likelihood(target, row, own, against, ballot.family)

        return heat.power * jax.vmap(of_one, (0, -1), -1)(rows, ballot.columns)

    scores = ballot.scores
    if others is not None:
        rows = data.rows(ballot.nodes)
        unmoved = jnp.ones(rows.tie.shape, bool).at[:, ballot.nodes].set(~earlier)
        scores += likelihoods(rows.only(unmoved), others)
        moved = rows.towards(ballot.nodes).only(earlier)

    def revise(carry: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        rounds, choices, _ = carry
        gained = jax.nn.one_hot(choices // tries, count, axis=0) - home
        met = sizes[:, None] + gained.cumsum(1) - gained - home
        score = scores + jnp.repeat(jnp.log(heat.concentration[:, None] + met), tries, axis=0)
        if others is not None:
            score += likelihoods(moved, jax.tree.map(lambda part: part[:, choices, turns], ballot.columns))
        revised = jnp.argmax(score, 0).astype(choices.dtype)
        return rounds + 1, revised, (revised != choices).any()

    start = jnp.zeros((), int), ballot.labels * tries, jnp.ones((), bool)
    return lax.while_loop(lambda carry: carry[2] & (carry[0] < visited), revise, start)[1]
