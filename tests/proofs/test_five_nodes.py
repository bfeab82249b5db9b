"""Chains reach the posterior: tie and co-assignment probabilities agree with independent answers."""

from dataclasses import replace

import jax
import numpy as np
import pytest
from numpyro.infer import MCMC, NUTS
from scipy.special import expit

import bayesnet as bn
from bayesnet.inference.likelihood import Data
from bayesnet.inference.replicas import Engine
from bayesnet.inference.samplers import SAMPLERS
from bayesnet.inference.target import Heat, State
from bayesnet.inference.tempering import Ladder
from tests.proofs import kernels
from tests.proofs.cases import (
    LIMIT,
    OTHERS,
    PUBLISHED,
    both_directions,
    directed_unless_thorough,
    mean_and_error,
    network,
    target_of,
    ties_of,
    worst,
)
from tests.proofs.importance import batch_means, differences, importance_answers, pair_answers
from tests.proofs.program import draw_joint


def chain_answers(kernel, target, heat=None):
    """From 256 independent chains that start at draws from the prior."""
    random, ties, heat = np.random.default_rng(0), ties_of(target).tie, heat or kernels.cold(target)
    state, _ = draw_joint(target, 256, random, heat.concentration)
    answers = []
    for steps in [30] + [2] * 15:
        state = kernels.apply(kernel, target, state, ties, random, steps, heat)
        answers.append(pair_answers(target, state))
    return mean_and_error(np.mean(answers, 0))


@directed_unless_thorough
@pytest.mark.parametrize(
    "sweep", [kernels.default_sweep, pytest.param(kernels.published_sweep, marks=pytest.mark.thorough)]
)
def test_sweeps_agree_with_importance_sampling(sweep, directed):
    target = target_of(PUBLISHED, directed)
    found = differences(chain_answers(sweep, target), importance_answers(target))
    assert worst(found) < LIMIT, found


def test_positions_on_a_line_can_change_sides():
    target = target_of(OTHERS["LPM-line"], True)
    found = differences(chain_answers(kernels.default_sweep, target), importance_answers(target))
    assert worst(found) < LIMIT, found


def test_a_zero_concentration_gives_the_model_with_one_community_fewer():
    target, smaller = target_of(PUBLISHED, True), target_of(replace(PUBLISHED, communities=2), True)
    heat = Heat(1.0, target.model.concentration * np.array([1, 1, 0]))
    answers = chain_answers(kernels.default_sweep, target, heat)
    assert worst(differences(answers, importance_answers(smaller))) < LIMIT
    assert worst(differences(answers, importance_answers(target))) > LIMIT


def test_the_cold_rung_of_a_self_tuned_ladder_agrees_with_importance_sampling():
    target, random = target_of(PUBLISHED, True), np.random.default_rng(0)
    engine = Engine(SAMPLERS["exact"], target, Data.of(ties_of(target)), 3, random, lambda sweeps: None)
    ladder = Ladder(engine, engine.start(random.integers(3, size=(4, target.size))))
    ladder.warm_up(200)
    found = differences(batch_means(pair_answers(target, ladder.sample(4000))), importance_answers(target))
    assert worst(found) < LIMIT, found


def numpyro_answers(kernel, target):
    mcmc = MCMC(kernel, num_warmup=500, num_samples=20_000, progress_bar=False)
    mcmc.run(jax.random.key(0))
    sites = mcmc.get_samples()
    labels = np.asarray(sites.get("community", np.zeros((20_000, target.size), int)))
    coordinates = np.asarray(jax.jit(jax.vmap(target.coordinates))(sites))
    return batch_means(pair_answers(target, State(coordinates, labels, None)))


def test_the_numpyro_kernel_agrees_with_importance_sampling():
    target = target_of(PUBLISHED, True)
    answers = numpyro_answers(bn.SweepKernel(PUBLISHED, network(5, True)), target)
    found = differences(answers, importance_answers(target))
    assert worst(found) < LIMIT, found


@pytest.mark.thorough
@pytest.mark.filterwarnings("ignore::bayesnet.ConvergenceWarning")
@both_directions
def test_a_fit_of_the_distance_model_agrees_with_nuts_on_its_program(directed):
    model, net = OTHERS["LSM"], network(10, directed)
    target = target_of(model, directed, 10)
    fit = bn.fit(net, model, chains=1, warmup=300, draws=10_000, progress=False)
    logits = fit.draws.logits(ties_of(target), *np.nonzero(~np.eye(10, dtype=bool)))[0]
    found = differences(batch_means(expit(logits)), numpyro_answers(NUTS(model.program(net)), target))
    assert worst(found) < LIMIT, found
