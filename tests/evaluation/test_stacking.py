import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

import bayesnet as bn
from bayesnet.data.splits import pair_fold
from bayesnet.evaluation.metrics import log_probabilities, log_score
from bayesnet.evaluation.pooling import log_odds_weights, mixture_weights
from bayesnet.fitting import fit_model
from tests.evaluation.toys import Memory, Rates
from tests.fits import MODEL, NAMES, planted

PAIRS = [(NAMES[0], NAMES[3]), (NAMES[0], NAMES[1]), (NAMES[1], NAMES[0])]
SHORT = {"chains": 2, "warmup": 40, "draws": 40}


def test_log_odds_weights_recover_a_planted_pool_and_are_never_negative():
    random = np.random.default_rng(0)
    odds = random.normal(0, 1.5, (40_000, 3))
    truth = expit(odds @ [0.9, 0.3, 0] - 0.4)
    tied = random.random(len(odds)) < truth
    odds[:, 2] = -logit(truth) + random.normal(size=len(odds)) - 2 * (2 * tied - 1)  # of use only upside down
    scores = log_probabilities(tied[:, None], expit(odds))
    weights, offset = log_odds_weights(scores, tied, np.ones(len(odds)))
    design = np.c_[odds[:, :2], np.ones(len(odds))]
    errors = np.sqrt(np.diag(np.linalg.inv((design.T * truth * (1 - truth)) @ design)))
    assert (np.abs(np.r_[weights[:2], offset] - [0.9, 0.3, -0.4]) < 4 * errors).all()
    assert weights[2] == 0


def test_mixture_weights_match_a_search_over_a_grid():
    random = np.random.default_rng(0)
    values, counts = random.normal(2.0 * (random.random(500) < 0.3)), random.uniform(1, 3, 500)
    densities, grid = stats.norm.pdf(values[:, None], [0, 2]), np.linspace(0, 1, 1001)
    best = grid[(counts @ np.log(densities @ [grid, 1 - grid])).argmax()]
    assert mixture_weights(np.log(densities), counts) == pytest.approx([best, 1 - best], abs=1e-3)


@pytest.mark.parametrize("pool", ["log_odds", "mixture"])
def test_a_member_that_only_remembers_its_training_ties_gets_no_say(pool):
    ties = planted().adjacency().toarray()
    net = bn.Network.from_adjacency(np.maximum(ties, ties.T), directed=False)
    weights = bn.fit(net, bn.Stack([Memory(), Rates(3)], pool=pool)).weights
    assert weights["Memory()"] < 0.2
    assert weights["Rates(communities=3)"] > 0.8


def test_a_stack_follows_its_weights_and_beats_its_weak_member_on_held_out_pairs():
    train, test, _ = pair_fold(planted(), 0)
    fit = fit_model(train, bn.Stack([Rates(3), MODEL], **SHORT))
    odds = np.column_stack([logit(member.predict(PAIRS)) for member in fit.members.values()])
    np.testing.assert_allclose(fit.predict(PAIRS), expit(odds @ fit.weights + fit.offset))
    weak, strong, both = (
        log_score(test.tied, one.expected(test.sources, test.targets)) for one in (*fit.members.values(), fit)
    )
    assert both > weak + 0.8 * (strong - weak)
    assert not fit.converged
    assert repr(MODEL) in fit.verdict


def test_a_saved_stack_predicts_the_same(tmp_path):
    fit = fit_model(planted(), bn.Stack([MODEL, MODEL], **SHORT))
    fit.save(tmp_path / "stack.nc")
    loaded = bn.load(tmp_path / "stack.nc")
    np.testing.assert_array_equal(loaded.predict(PAIRS), fit.predict(PAIRS))
    assert (loaded.model, loaded.summary()) == (fit.model, fit.summary())


@pytest.mark.thorough
def test_counts_are_stacked_and_compared_by_the_log_score_of_their_weights():
    random = np.random.default_rng(0)
    net = bn.Network.from_adjacency(random.negative_binomial(0.5, 0.1, (25, 25)), directed=True)
    members = {name: bn.SBM(1, family=name) for name in ("poisson", "negative_binomial")}
    models = members | {"stack": bn.Stack(members.values())}
    table = bn.compare(net, models, max_folds=1, workers=1, **SHORT).table
    exact = stats.nbinom.logpmf(pair_fold(net, 0).test.values, 0.5, 0.1).mean()
    assert table.loc[["negative_binomial", "stack"], "log_score"].tolist() == pytest.approx(
        [exact] * 2, rel=0.03
    )
    assert table.index[-1] == "poisson"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": []}, "no models"),
        ({"models": [bn.LSM(), bn.LSM(family="poisson")]}, "one kind of family"),
        ({"models": [bn.LSM(family="poisson")], "pool": "log_odds"}, "no log odds"),
        ({"pool": "mean"}, "pool must be"),
        ({"draws": 2}, "at least 25"),
    ],
)
def test_mistakes_are_refused(settings, message):
    with pytest.raises(bn.InputError, match=message):
        bn.Stack(**settings)
