"""Each kernel, and each whole sweep, leaves the joint distribution of states and ties as it is."""

import jax
import numpy as np
import pytest

import bayesnet as bn
from bayesnet.inference.heating import Heating
from bayesnet.inference.label_move import visits
from tests.proofs import kernels, planted
from tests.proofs.cases import (
    LIMIT,
    OTHERS,
    PUBLISHED,
    directed_unless_thorough,
    other_targets,
    target_of,
    worst,
)
from tests.proofs.geweke import draw_tempered, heat_at, joint_test, scores
from tests.proofs.program import draw_joint, read


@directed_unless_thorough
@pytest.mark.parametrize("power", [1.0, 0.33])
@pytest.mark.parametrize(
    "kernel", [kernels.labels, kernels.shifts, kernels.trajectory, kernels.default_sweep]
)
def test_default_sampler(kernel, power, directed):
    target = target_of(PUBLISHED, directed)
    found = joint_test(kernel, target, 8192, 3, heat_at(target, power))
    assert worst(found) < LIMIT, found


@directed_unless_thorough
@pytest.mark.parametrize(
    ("kernel", "replicas"),
    [
        (kernels.nodes, 65536),
        (kernels.within, 8192),
        (kernels.between, 1024),
        (kernels.published_sweep, 2048),
    ],
)
def test_published_sampler(kernel, replicas, directed):
    found = joint_test(kernel, target_of(PUBLISHED, directed), replicas, 3)
    assert worst(found) < LIMIT, found


@pytest.mark.parametrize(
    "make",
    other_targets(
        5,
        "AME-gaussian-covariates-undirected",
        "LPCM-equal-spreads-directed",
        "two-mode-SBM-poisson-covariates-undirected",
    ),
)
def test_default_sweep_of_other_models(make):
    found = joint_test(kernels.default_sweep, make(), 4096, 4)
    assert worst(found) < LIMIT, found


@pytest.mark.parametrize("power", [1.0, 0.33])
def test_clusters_with_their_labels_summed_out(power):
    target = target_of(OTHERS["LPCM-equal-spreads"], False)
    found = joint_test(kernels.default_sweep, target, 8192, 4, heat_at(target, power))
    assert worst(found) < LIMIT, found


def test_labels_that_enter_only_a_prior_drawn_in_turn():
    """As they are in a model with a user's term."""
    found = joint_test(kernels.labels, target_of(OTHERS["LPCM"], False), 8192, 4, moves="labels")
    assert worst(found) < LIMIT, found


@pytest.mark.thorough
@pytest.mark.parametrize("sweep", [kernels.default_sweep, kernels.published_sweep])
def test_sweeps_under_the_papers_wide_priors(sweep):
    found = joint_test(sweep, target_of(bn.NESBM(3), True), 4096, 3)
    assert worst(found) < LIMIT, found


@pytest.mark.thorough
def test_default_sweep_that_visits_only_some_nodes():
    target = target_of(PUBLISHED, True, size=22)
    assert visits(target) < target.size
    found = joint_test(kernels.default_sweep, target, 4096, 3)
    assert worst(found) < LIMIT, found


@directed_unless_thorough
@pytest.mark.parametrize("kernel", [kernels.default_sweep, kernels.published_sweep])
def test_a_sweep_reports_the_log_likelihood_of_the_state_it_leaves(kernel, directed):
    target, random = target_of(PUBLISHED, directed), np.random.default_rng(0)
    state, ties = draw_joint(target, 256, random)
    state = kernels.apply(kernel, target, state, ties, random)
    np.testing.assert_allclose(state.log_likelihood, read(target, state, ties).log_likelihood, atol=1e-3)


def ladder_scores(target, seen=lambda state: state):
    """Each rung's statistics after sweeps and swaps of many independent ladders. Swaps go by what is `seen`."""
    random, powers = np.random.default_rng(0), np.array([1.0, 0.42, 0.3])
    heats = [heat_at(target, power) for power in powers]
    before, ties, weights = draw_tempered(target, 8192, random, heats)
    rungs = before
    for lower in (0, 1):
        rungs = [
            kernels.apply(kernels.default_sweep, target, state, ties, random, heat=heat)
            for state, heat in zip(rungs, heats, strict=True)
        ]
        ladders = jax.tree.map(lambda *parts: np.stack(parts, 1), *rungs)
        for parts in zip(*ladders, strict=True):
            ratios = Heating(target, target.model.communities).swap_log_ratios(
                seen(ladders._make(parts)), powers
            )
            if np.log(random.random()) < ratios[lower]:
                for part in parts:
                    part[[lower, lower + 1]] = part[[lower + 1, lower]]
        rungs = [ladders._make(part[:, rung] for part in ladders) for rung in range(powers.size)]
    return {
        (rung, name): score
        for rung, states in enumerate(zip(before, rungs, strict=True))
        for name, score in scores(target, *states, ties, weights).items()
    }


@directed_unless_thorough
def test_a_ladder_with_swaps(directed):
    found = ladder_scores(target_of(PUBLISHED, directed))
    assert worst(found) < LIMIT, found


@pytest.mark.parametrize("ignored", ["labels", "coordinates"])
def test_swaps_that_ignore_a_prior_are_caught(ignored):
    def careless(state):
        return state._replace(**{ignored: 0 * getattr(state, ignored)})

    planted.assert_caught(ladder_scores(target_of(PUBLISHED, False), careless))
