import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import binom

import bayesnet as bn
from bayesnet.diagnostics import predictive
from tests.fits import short_fit
from tests.posteriors import made_up

SIZE, RATE = 30, 0.2
CHANCE = bn.Model([bn.Intercept()])


def check_against_chance(matrix):
    """The check of a posterior that is sure of independent ties at RATE."""
    net = bn.Network.from_adjacency(matrix.astype(float), directed=True)
    return made_up(net, CHANCE, noise=0, intercept=logit(RATE)).check()


def test_returned_ties_are_flagged_with_a_remedy():
    upper = np.triu(np.random.default_rng(0).random((SIZE, SIZE)) < RATE, 1)
    check = check_against_chance(upper | upper.T)
    assert check.table.loc["reciprocity", "observed"] == 1
    assert check.table.loc["reciprocity", "median"] == pytest.approx(RATE, abs=0.02)
    assert check.verdict.startswith("MISFIT")
    assert "Reciprocity: 1, more than" in check.verdict
    assert "reciprocity=True" in check.verdict


def test_replicates_have_ties_on_observed_pairs_only():
    matrix = (np.random.default_rng(0).random((SIZE, SIZE)) < RATE).astype(float)
    matrix[:20] = np.nan
    check, pairs = check_against_chance(matrix), 10 * (SIZE - 1)
    density, spread = check.replicates["density"], np.sqrt(RATE * (1 - RATE) / pairs)
    assert density.mean() == pytest.approx(RATE, abs=4 * spread / np.sqrt(density.size))
    assert density.std() == pytest.approx(spread, rel=4 / np.sqrt(2 * density.size))
    assert check.distributions["out-degree"].loc[1, "upper"] <= 10


def test_data_from_the_model_raise_no_more_than_chance_alarms(monkeypatch):
    monkeypatch.setattr(predictive, "MOST_REPLICATES", 39)
    random, count = np.random.default_rng(0), 40
    tables = [check_against_chance(random.random((SIZE, SIZE)) < RATE).table for _ in range(count)]
    assert sum(table["flagged"] for table in tables).max() <= binom.ppf(0.999, count, predictive.LEVEL)
    # A two-sided p-value is uniform here, so they cannot all be large either.
    mean = np.mean([table.loc["transitivity", "p_value"] for table in tables])
    assert mean == pytest.approx(0.525, abs=4 * np.sqrt(1 / 12 / count))


def test_a_prior_check_tells_a_wide_prior_from_a_wrong_one():
    ties = np.random.default_rng(0).random((SIZE, SIZE)) < RATE
    net = bn.Network.from_adjacency(ties.astype(int), directed=True)
    wide, narrow = bn.check_prior(net, CHANCE), bn.check_prior(net, bn.Model([bn.Intercept(0.1)]))
    assert "density" not in wide.flagged
    assert "density" in narrow.flagged
    assert narrow.table.loc["density", "median"] == pytest.approx(0.5, abs=0.01)
    assert "bn.Priors" in narrow.verdict
    with pytest.raises(bn.InputError, match="needs a Bayesian model"):
        bn.check_prior(net, bn.NESBM)


@pytest.mark.thorough
def test_a_plain_sbm_misses_the_reciprocity_of_lazegas_friendships(shared_data):
    net = bn.read(shared_data / "lazega/ELfriend.dat")
    plain, dyadic = (short_fit(net, bn.SBM(3, reciprocity=both), draws=200).check() for both in (False, True))
    assert "reciprocity" in plain.flagged
    assert "reciprocity" not in dyadic.flagged
