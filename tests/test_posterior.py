import jax
import numpy as np
import pandas as pd
import pytest
from numpyro.infer import Predictive
from sklearn.metrics import adjusted_rand_score

import bayesnet as bn
from tests.fits import MODEL, NAMES, SIZE, TRUTH, default_fit, planted

ALL_PAIRS = [(source, target) for source in NAMES for target in NAMES if source != target]


@pytest.fixture(scope="module")
def fit():
    return default_fit()


def test_default_fit_converges_on_the_planted_communities(fit):
    assert fit.converged
    assert fit.diagnostics["passed"].all()
    assert repr(fit).startswith("Converged")
    assert adjusted_rand_score(TRUTH, fit.communities[NAMES]) == 1
    assert fit.modes[0].weight > 0.9
    assert sum(mode.weight for mode in fit.modes) == pytest.approx(1)


def test_membership_and_coassignment_follow_the_draws(fit):
    labels = fit.draws.labels.reshape(-1, SIZE)
    np.testing.assert_allclose(fit.coassignment, (labels[:, :, None] == labels[:, None]).mean(0))
    np.testing.assert_allclose(fit.membership[1], (labels == 1).mean(0))
    pd.testing.assert_series_equal(fit.membership.idxmax(axis=1), fit.communities, check_names=False)
    assert fit.positions.shape == (SIZE, 2)
    assert list(fit.positions.index) == NAMES


def test_predictions_know_which_way_ties_run(fit):
    forward = [(NAMES[i], NAMES[j]) for i in range(0, SIZE, 3) for j in range(1, SIZE, 3)]
    assert fit.predict(forward).mean() > 0.2
    assert fit.predict([pair[::-1] for pair in forward]).mean() < 0.06


def test_predict_is_the_mean_of_the_draws_by_either_route(fit):
    draws = fit.predict_draws(ALL_PAIRS[:50])
    assert draws.dims == ("chain", "draw", "pair")
    assert list(zip(draws.source.values, draws.target.values, strict=True)) == ALL_PAIRS[:50]
    np.testing.assert_allclose(fit.predict(ALL_PAIRS[:50]), draws.mean(("chain", "draw")), atol=1e-6)
    np.testing.assert_allclose(fit.predict(ALL_PAIRS)[:50], draws.mean(("chain", "draw")), atol=1e-5)
    assert fit.predict([]).shape == (0,)


def test_predictions_total_what_the_program_simulates_from_idata(fit):
    samples = {
        name: site.values.reshape(-1, *site.shape[2:]) for name, site in fit.idata.posterior.data_vars.items()
    }
    ties = Predictive(MODEL.program(planted()), samples)(jax.random.key(0), ties=None)["ties"]
    totals = np.asarray(ties * planted().observed()).sum((1, 2))
    expected = fit.predict(ALL_PAIRS).sum()
    assert abs(totals.mean() - expected) < 4 * totals.std() / np.sqrt(totals.size)
    assert abs(expected - planted().n_edges) < totals.std()


def test_top_links_are_the_likeliest_pairs_without_a_tie(fit):
    known = set(zip(planted().edges["source"], planted().edges["target"], strict=True))
    unknown = [pair for pair in ALL_PAIRS if pair not in known]
    links = fit.top_links(7)
    np.testing.assert_allclose(links["probability"], np.sort(fit.predict(unknown))[::-1][:7], atol=1e-5)
    np.testing.assert_allclose(links["probability"], fit.predict(links[["source", "target"]]), atol=1e-5)
    np.testing.assert_allclose(
        links["upper"],
        fit.predict_draws(links[["source", "target"]]).quantile(0.95, ("chain", "draw")),
        atol=1e-4,
    )
    own = fit.top_links(SIZE, source=NAMES[4])
    assert set(zip(own["source"], own["target"], strict=True)) == {
        pair for pair in unknown if pair[0] == NAMES[4]
    }


@pytest.mark.parametrize(
    ("pair", "message"), [((NAMES[0], "Atlantis"), "Atlantis"), ((NAMES[0], NAMES[0]), "loops")]
)
def test_impossible_pairs_are_refused(fit, pair, message):
    with pytest.raises(bn.InputError, match=message):
        fit.predict([pair])


@pytest.mark.filterwarnings(
    "ignore::RuntimeWarning", "ignore::UserWarning"
)  # ArviZ on labels that never change
def test_arviz_reads_the_draws(fit):
    import arviz as az
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    assert list(fit.idata.posterior["node"].values) == NAMES
    assert len(az.summary(fit.idata, var_names=["beta", "eta", "proportions"])) == 3 + 6 + 3
    assert f"sender[{NAMES[0]}]" in az.summary(fit.idata).index
    assert float(az.rhat(fit.idata)["eta"].max()) < 1.05
    az.plot_trace(fit.idata, var_names=["beta"])
    assert sum(len(axes.lines) for axes in plt.gcf().axes) >= 3 * 4
    plt.close("all")
