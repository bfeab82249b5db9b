import warnings
from functools import cache

import arviz as az
import numpy as np
import pytest
import xarray as xr
from scipy import stats

import bayesnet as bn
from bayesnet.diagnostics import loo
from bayesnet.diagnostics.psis import leave_one_out
from tests.fits import NAMES, planted, short_fit


@cache
def gappy_fit():
    return short_fit(planted().hide([(NAMES[0], NAMES[2])]))


def arviz_loo(log_likelihood, efficiency):
    ties = xr.Dataset({"tie": (("chain", "draw", "pair"), log_likelihood)})
    with warnings.catch_warnings(action="ignore"):
        return az.loo(
            xr.DataTree.from_dict({"posterior": ties, "log_likelihood": ties}),
            pointwise=True,
            reff=efficiency,
        )


def test_smoothing_agrees_with_arviz_on_light_and_heavy_tails():
    random = np.random.default_rng(0)
    values = -np.logaddexp(0, random.normal(random.normal(0, 2, 60), np.linspace(0.1, 4, 60), (2, 500, 60)))
    theirs, ours = arviz_loo(values, 0.4), leave_one_out(values.reshape(1000, 60).T, 0.4)
    assert ours[2].min() < 0.3 < 1 < ours[2].max()
    np.testing.assert_allclose(ours[0], theirs["elpd_i"], atol=1e-3)
    np.testing.assert_allclose(ours[2], theirs["pareto_k"], atol=1e-2)


def test_leaving_out_a_normal_observation_matches_the_closed_form():
    random = np.random.default_rng(0)
    data = random.normal(size=20)
    means = random.normal(data.mean(), 20**-0.5, 20_000)
    exact = stats.norm.logpdf(data, (data.sum() - data) / 19, np.sqrt(1 + 1 / 19))
    ratios = 1 / stats.norm.pdf(data[:, None], means)
    error = stats.sem(ratios, axis=1) / ratios.mean(1)
    assert (np.abs(leave_one_out(-np.log(ratios))[0] - exact) < 4 * error).all()


def test_a_constant_likelihood_is_its_own_estimate():
    np.testing.assert_allclose(leave_one_out(np.full((1, 100), -0.25, np.float32))[:, 0], [-0.25, -0.25, 0])


def test_a_fit_gives_what_arviz_makes_of_its_observed_pairs():
    fit = gappy_fit()
    ours, (sources, targets) = fit.loo(), np.nonzero(fit.network.observed())
    assert ours["n_data_points"] == 60 * 59 - 1
    sources, targets = sources[::25], targets[::25]
    chance = fit.predict_draws(
        [(NAMES[i], NAMES[j]) for i, j in zip(sources, targets, strict=True)]
    ).to_numpy()
    tied = planted().adjacency().toarray()[sources, targets] != 0
    theirs = arviz_loo(np.log(np.where(tied, chance, 1 - chance)), loo.relative_efficiency(fit.draws))
    np.testing.assert_allclose(ours["elpd_i"][::25], theirs["elpd_i"], atol=5e-3)
    assert "Pareto" in str(ours)


def test_arviz_compares_fits():
    good = gappy_fit()
    shuffled = good.draws._replace(labels=np.roll(good.draws.labels, 1, axis=-1))
    results = {"shuffled": loo.pairwise_loo(shuffled, good.ties), "good": good.loo()}
    table = az.compare(results)
    assert list(table.index) == ["good", "shuffled"]
    assert table.loc["good", "elpd"] == pytest.approx(results["good"]["elpd"], rel=0.05)  # it may be rounded


def test_many_pairs_thin_the_draws_and_few_draws_are_refused(monkeypatch):
    monkeypatch.setattr(loo, "MOST_VALUES", 1)
    monkeypatch.setattr(loo, "LEAST_THINNED", 40)
    assert gappy_fit().loo()["n_samples"] == 40
    monkeypatch.setattr(loo, "LEAST_THINNED", 10)
    with pytest.raises(bn.InputError, match="at least 25 draws"):
        gappy_fit().loo()
