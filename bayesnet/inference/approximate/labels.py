"""The exact sampler's label move, for many nodes at once and on estimated likelihoods."""

import jax
import jax.numpy as jnp
from jax import Array, lax

from bayesnet.inference.approximate.estimate import Sample
from bayesnet.inference.approximate.strata import Strata
from bayesnet.inference.label_move import community_levels, uses_likelihood
from bayesnet.inference.noise import draw, gumbel
from bayesnet.inference.target import State, Target
from bayesnet.models.term import Values

OTHERS = 4  # communities that a node tries besides its own, where each costs a pass over the strata
MOVERS = 0.5  # were all to move at once, two neighbours could change places for ever


def move_labels(key: Array, state: State, target: Target, strata: Strata) -> State:
    """Each node draws among trials, given all the others as they were. One sample serves every trial."""
    count, size, coupled = target.model.communities, target.size, uses_likelihood(target)
    sample_key, own_key, trial_key = jax.random.split(key, 3)
    parts, nodes = target.split(state.coordinates), target.nodes(state.labels)
    current = {name: parts[name] for name in target.node_sites if coupled}
    shapes = [part.shape for part in current.values()]
    (moving, start), own_noises = draw(own_key, [(size,), (size,)], shapes)
    sample = Sample(sample_key, target, strata, target.evaluate(parts, nodes)[0].factors)
    levels = community_levels(target, parts, state.labels)
    pulls = target.model.concentration + nodes.membership.sum(1)
    tries = max(2, min(count, 1 + OTHERS) if coupled else count)
    # The trials are a run of labels that holds the current one at a random place, so any could have made it.
    own_turn = (start * tries).astype(int).clip(max=tries - 1)

    def consider(turn: Array, best: tuple[Array, Array, Values]) -> tuple[Array, Array, Values]:
        (luck,), noises = draw(jax.random.fold_in(trial_key, turn), [(size,)], shapes)
        labels, trial = (state.labels + turn - own_turn) % count, {}
        for (name, part), noise, own_noise in zip(current.items(), noises, own_noises, strict=True):
            offset = levels[name][labels] - levels[name][state.labels] if name in levels else 0
            scattered = target.charts[name].scatter(part, noise, own_noise) + offset
            trial[name] = jnp.where(turn == own_turn, part, scattered)
        evaluation, log_priors = target.evaluate(parts | trial, target.nodes(labels))
        score = gumbel(luck) + jnp.log(pulls[labels] - (labels == state.labels))
        score += sum(log_priors[name] for name in target.node_sites)
        if coupled:
            score += sample.log_likelihoods(evaluation.factors, evaluation.family)
        better = (score > best[0]) & (moving < (MOVERS if coupled else 1))
        return jax.tree.map(lambda new, old: jnp.where(better, new, old), (score, labels, trial), best)

    _, labels, moved = lax.fori_loop(0, tries, consider, (jnp.full(size, -jnp.inf), state.labels, current))
    return state._replace(coordinates=target.join(parts | moved), labels=labels)
