"""The joint-distribution test fails when an error is put back, with no more replicas than it usually has."""

import numpy as np
import pytest

import bayesnet as bn
from tests.proofs import kernels, planted
from tests.proofs.cases import LIMIT, OTHERS, PUBLISHED, TWO_MODE, target_of, worst
from tests.proofs.geweke import joint_test, scores
from tests.proofs.program import draw_joint

TARGET = target_of(PUBLISHED, True)


@pytest.mark.parametrize(
    ("plant", "kernel", "replicas"),
    [
        (planted.variance_as_precision, kernels.between, 1024),
        (planted.stale_position, kernels.nodes, 65536),
        (planted.reverse_label_at_old_position, kernels.nodes, 65536),
        (planted.no_radius_jacobian, kernels.trajectory, 8192),
        (planted.volume_ignored, kernels.trajectory, 8192),
        (planted.trials_around_the_current_value, kernels.labels, 8192),
    ],
)
def test_a_wrong_kernel_is_caught(plant, kernel, replicas, monkeypatch):
    plant(monkeypatch)
    planted.assert_caught(joint_test(planted.recompiled(kernel), TARGET, replicas, 3))


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("plant", "kernel", "case"),
    [
        (planted.covariates_not_reversed, kernels.labels, (OTHERS["NESBM-reciprocal-covariates"], True)),
        (planted.modes_shifted_alike, kernels.shifts, (TWO_MODE["two-mode-NESBM"], False, 5, True)),
    ],
)
def test_a_wrong_use_of_covariates_or_modes_is_caught(plant, kernel, case, monkeypatch):
    plant(monkeypatch)
    planted.assert_caught(joint_test(planted.recompiled(kernel), target_of(*case), 4096, 4))


def test_labels_summed_out_with_the_wrong_weights_are_caught(monkeypatch):
    planted.proportions_ignored_in_the_sum(monkeypatch)
    target = target_of(OTHERS["LPCM-equal-spreads"], False)
    planted.assert_caught(joint_test(planted.recompiled(kernels.default_sweep), target, 4096, 4))


def scores_after(steps, target, replicas):
    random = np.random.default_rng(0)
    before, ties = after, _ = draw_joint(target, replicas, random)
    for kernel in steps * 3:
        after = kernels.apply(kernel, target, after, ties, random)
    return scores(target, before, after, ties)


@pytest.mark.parametrize("sweep", [kernels.published_sweep, kernels.default_sweep])
def test_centring_after_each_sweep_is_caught(sweep):
    planted.assert_caught(scores_after([sweep, planted.centre], TARGET, 2048))


@pytest.mark.thorough
@pytest.mark.parametrize("kernel", [kernels.nodes, kernels.labels])
def test_centring_before_a_label_move_is_caught_by_the_communities(kernel):
    """So the harm is not only to the effects' level, which centring a stored draw would change too."""
    target = target_of(bn.NESBM(3), True)  # the wider the effects' prior, the more centring takes away
    assert worst(scores_after([kernel], target, 32768)) < LIMIT
    found = scores_after([planted.centre, kernel], target, 32768)
    planted.assert_caught({name: found[name] for name in ("co-assigned", "log-likelihood")})
