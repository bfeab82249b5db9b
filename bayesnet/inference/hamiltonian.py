"""Hamiltonian Monte Carlo on every continuous site at once, given the labels or with them summed out."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from bayesnet.inference.collective import Fields
from bayesnet.inference.likelihood import Data, log_likelihood_and_gradient
from bayesnet.inference.mixture import Mixture
from bayesnet.inference.noise import draw
from bayesnet.inference.target import Heat, State, Target
from bayesnet.models.term import Nodes


class Point(NamedTuple):
    log_density: Array
    log_likelihood: Array
    gradient: Array


class Inertia(NamedTuple):
    mass: Array  # (dimension,)
    fields: Fields  # mixed so that their momenta have the mass 1


class Trajectory(NamedTuple):
    acceptance: Array
    first_gradient: Array


def tempered_density(
    target: Target,
    data: Data,
    nodes: Nodes,
    heat: Heat,
    coordinates: Array,
    with_value: Array | bool = True,
    mixture: Mixture | None = None,
) -> Point:
    """The log posterior given the labels, or else the mixture, at this heat, and its gradient."""
    summed = mixture.log_priors if mixture else None
    (factors, family, log_prior), pull_back = target.linearised(coordinates, nodes, heat.rein, summed)
    log_likelihood, *gradients = log_likelihood_and_gradient(target, data, factors, family, with_value)
    (gradient,) = pull_back((*jax.tree.map(lambda part: heat.power * part, gradients), jnp.ones(())))
    return Point(log_prior + heat.power * log_likelihood, log_likelihood, gradient)


def rough_mass(target: Target, data: Data, nodes: Nodes, power: Array) -> Array:
    """Each coordinate's likely curvature. It follows the labels, so it suits whichever mode the chain is in."""
    tallies = data.tallies(nodes, target.model.family)
    hints = {
        name: hint for term in target.model.terms for name, hint in term.information(tallies, nodes).items()
    }
    ties, pairs = (part.sum() / (1 if target.directed else 2) for part in tallies[:2])
    hints = {"effect": tallies.information(ties, pairs), "dispersion": ties / 4, "sigma": 2 * pairs} | hints
    unknown = jnp.ones(())
    return target.join(
        {name: chart.mass(power * hints.get(name, unknown)) for name, chart in target.charts.items()}
    )


def move_continuous(
    key: Array,
    state: State,
    target: Target,
    data: Data,
    heat: Heat,
    inertia: Inertia,
    step_size: Array,
    steps: Array,
    mixture: Mixture | None = None,
) -> tuple[State, Trajectory]:
    """One trajectory of `steps` leapfrog steps, accepted or not."""
    nodes, (mass, fields) = target.nodes(state.labels), inertia
    (stretch, threshold), (kick, first_push) = draw(key, [(), ()], [mass.shape, (len(fields.shift),)])
    first_momentum = kick * jnp.sqrt(mass)
    step_size *= 0.7 + 0.6 * stretch  # a fixed length could resonate

    # One loop serves both ends too, so that the density is compiled once.
    def leapfrog(step: Array, carry: tuple) -> tuple:
        coordinates, momentum, push, travelled, first, _ = carry
        at_end = (step == 0) | (step == steps)
        point = tempered_density(target, data, nodes, heat, coordinates, at_end, mixture)
        impulse, time = jnp.where(at_end, 0.5, 1.0) * step_size, jnp.where(step == steps, 0.0, step_size)
        momentum += impulse * point.gradient
        push += impulse * fields.force(coordinates, point.gradient)
        return (
            fields.mixed(time * push).carry(coordinates, time * momentum / mass),
            momentum,
            push,
            travelled + time * push,
            jax.tree.map(lambda *both: jnp.where(step == 0, *both), point, first),
            point,
        )

    blank = Point(jnp.zeros(()), jnp.zeros(()), jnp.zeros_like(mass))
    coordinates, momentum, push, travelled, first, last = lax.fori_loop(
        0, steps + 1, leapfrog, (state.coordinates, first_momentum, first_push, 0 * first_push, blank, blank)
    )
    kinetic = ((momentum**2 - first_momentum**2) / mass).sum() + (push**2 - first_push**2).sum()
    log_ratio = last.log_density - first.log_density - kinetic / 2 + travelled @ fields.divergence
    acceptance = jnp.where(jnp.isfinite(log_ratio), jnp.exp(jnp.minimum(log_ratio, 0)), 0)
    accept = threshold < acceptance
    state = state._replace(
        coordinates=jnp.where(accept, coordinates, state.coordinates),
        log_likelihood=jnp.where(accept, last.log_likelihood, first.log_likelihood),
    )
    return state, Trajectory(acceptance, first.gradient)
