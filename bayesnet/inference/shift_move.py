"""An exact draw along the directions that only the prior holds, where gradient steps would crawl."""

from typing import Protocol

import jax
import jax.numpy as jnp
from jax import Array
from jax.scipy.linalg import cho_solve

from bayesnet.inference.target import Heat, State, Target
from bayesnet.models.design import Design
from bayesnet.models.redundancy import Redundancy, find_redundancy
from bayesnet.models.term import Nodes, Values

RIDGE = 1e-5  # at the level of float32 rounding, which could otherwise make the factorisation fail


class Described(Protocol):
    """What either sampler knows of the nodes."""

    @property
    def design(self) -> Design: ...

    @property
    def modes(self) -> Array | None: ...


def move_shifts(key: Array, state: State, target: Target, data: Described, heat: Heat) -> State:
    """Draw the shifts between node effects and what else could explain them from their normal conditional."""
    redundancy = find_redundancy(target.model, target.directed)
    if redundancy is None:
        return state
    nodes, parts = target.nodes(state.labels), target.split(state.coordinates)
    priors = target.evaluate(parts, nodes)[0].priors
    sets = _level_shifts(redundancy, nodes)
    if redundancy.on_all_pairs:
        sets += _covariate_shifts(target, data) + _mode_shifts(redundancy, data)
    directions = _stacked(sets)

    weighted = {
        name: along * (1 / jnp.mean(priors[name].variance) + heat.rein * target.reined.get(name, 0.0))
        for name, along in directions.items()
    }
    precision = sum(weighted[name] @ along.T for name, along in directions.items())
    pull = -sum(along @ parts[name].ravel() for name, along in weighted.items())
    ridge = RIDGE * jnp.diag(precision)
    root = jnp.linalg.cholesky(precision + jnp.diag(ridge))
    # The ridge holds the step back, and the second noise makes up for that exactly.
    noise = jax.random.normal(key, (2, ridge.size))
    shifts = cho_solve((root, True), pull + root @ noise[0] + jnp.sqrt(ridge) * noise[1])
    for name, along in directions.items():
        parts[name] += (shifts @ along).reshape(parts[name].shape)
    return state._replace(coordinates=target.join(parts))


def _level_shifts(redundancy: Redundancy, nodes: Nodes) -> list[Values]:
    """Each set of directions is a (directions, entries) array for each site that it moves."""
    count = redundancy.groups
    groups = nodes.membership if count > 1 else jnp.ones((1, nodes.labels.size))
    return [
        {effect: groups}
        | {
            name: -jnp.asarray(by.T[at * count : (at + 1) * count])
            for name, by in redundancy.absorbers.items()
        }
        for at, effect in enumerate(redundancy.effects)
    ]


def _covariate_shifts(target: Target, data: Described) -> list[Values]:
    design, sets = data.design, []
    for at, kind in enumerate(design.kinds):
        if kind in ("sender", "receiver", "either"):
            centre = design.centres[at] / (2 if kind == "either" else 1)
            share = (design.values[at][None, : target.size] - centre) / design.spreads[at]
            effect = "receiver" if kind == "receiver" else "sender"
            sets.append({"effect": jnp.eye(1, len(design.kinds), at), effect: -share})
    return sets


def _mode_shifts(redundancy: Redundancy, data: Described) -> list[Values]:
    """Every pair has one node of each mode, so what one mode gains the other can lose."""
    if data.modes is None:
        return []
    return [dict.fromkeys(redundancy.effects, jnp.where(data.modes, 1.0, -1.0)[None])]


def _stacked(sets: list[Values]) -> Values:
    widths = {name: along.shape[1] for one in sets for name, along in one.items()}
    heights = [len(next(iter(one.values()))) for one in sets]
    return {
        name: jnp.concatenate(
            [one.get(name, jnp.zeros((height, width))) for one, height in zip(sets, heights, strict=True)]
        )
        for name, width in widths.items()
    }
