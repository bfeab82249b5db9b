import numpy as np
import pytest
import xarray as xr
from scipy.signal import lfilter

import bayesnet as bn
from bayesnet.diagnostics.mixing import bulk_ess, rank_rhat
from bayesnet.diagnostics.verdict import judge
from tests.diagnostics.synthetic import LABELS, disguise, noisy_draws, ties


def test_rhat_and_ess_are_arvizs():
    import arviz as az

    random = np.random.default_rng(0)
    series = [lfilter([1], [1, -memory], random.normal(size=(4, 1000))) for memory in (-0.3, 0, 0.5, 0.9)]
    draws = np.stack([*series, series[1] * [[1], [1], [1], [3]], series[2] > 1], axis=-1)
    dataset = xr.Dataset({"x": (("chain", "draw", "quantity"), draws)})
    np.testing.assert_allclose(rank_rhat(draws), az.rhat(dataset)["x"], rtol=1e-4)
    np.testing.assert_allclose(
        bulk_ess(draws), az.ess(dataset)["x"], rtol=0.08
    )  # they end the sum of lags differently


@pytest.mark.parametrize(
    ("levels", "passes"), [([2, 2, 2, 2], True), ([2, 2, 3, 3], False), ([2, 2, 2, np.nan], False)]
)
def test_frozen_quantities_pass_only_at_one_value(levels, passes):
    assert (rank_rhat(np.tile(np.array(levels, float)[:, None, None], (1, 50, 1)))[0] <= 1.01) == passes


def test_chains_frozen_on_one_partition_under_different_names_are_converged():
    assert not judge(disguise(noisy_draws(bn.NESBM(3), np.tile(LABELS, (4, 400, 1)))), ties()).failures


def test_chains_frozen_on_two_partitions_are_not_and_the_nodes_are_named():
    labels = np.tile(LABELS, (4, 400, 1))
    labels[3, :, [2, 5]] = 2
    verdict = judge(disguise(noisy_draws(bn.NESBM(3), labels)), ties())
    assert verdict.failures
    assert verdict.disputed.tolist() == [2, 5]


def test_one_stuck_node_fails_even_where_no_sampled_pair_holds_it(monkeypatch):
    monkeypatch.setattr("bayesnet.diagnostics.verdict.RHAT_SAMPLE", 1)
    labels = np.tile(LABELS, (4, 400, 1))
    labels[3, :, 2] = 2
    assert any("membership" in check.name for check in judge(noisy_draws(bn.SBM(3), labels), ties()).failures)
