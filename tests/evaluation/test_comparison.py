import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import bayesnet as bn
from bayesnet.data import splits
from tests.evaluation.toys import Faulty, Memory, Rates
from tests.fits import MODEL, NAMES, SIZE, TRUTH, planted, short_fit


def compare(models, data=None, **settings):
    data = planted() if data is None else data
    return bn.compare(data, models, **{"folds": 4, "workers": 1, "progress": False} | settings)


def test_a_posterior_beside_other_methods_scores_as_a_fit_by_hand_does():
    labels = dict(zip(NAMES[::-1], TRUTH[::-1], strict=True))
    result = compare([Rates(), MODEL], max_folds=1, labels=labels, chains=2, warmup=40, draws=40)
    sources, targets = np.nonzero(~np.eye(SIZE, dtype=bool))
    held = np.random.default_rng(0).permutation(sources.size) % 4 == 0
    pairs = [(NAMES[i], NAMES[j]) for i, j in zip(sources[held], targets[held], strict=True)]
    predicted = short_fit(planted().hide(pairs)).predict(pairs)
    truth = planted().adjacency().toarray()[sources[held], targets[held]]
    best, other = result.table.iloc[0], result.table.iloc[1]
    assert result.best == best.name == repr(MODEL)
    assert best["log_score"] == pytest.approx(-log_loss(truth, predicted))
    assert best["auc"] == pytest.approx(roc_auc_score(truth, predicted))
    assert (best["nmi"], best["converged"]) == (pytest.approx(1), "0 of 1")
    assert np.isnan(other["nmi"])


def test_differences_are_paired_by_fold_and_repeats_do_not_shrink_their_error():
    result = compare({"flat": Rates(), "true": Rates(3), "twin": Rates(3)}, repeats=3)
    scores = result.scores.set_index(["model", "repeat", "fold"])["log_score"]
    gaps = (scores["flat"] - scores["true"]).to_numpy().reshape(3, 4)
    assert len(np.unique(gaps)) == 12
    assert list(result.table.index) == ["true", "twin", "flat"]
    expected = [gaps.mean(), np.sqrt(gaps.var(1, ddof=1).mean() / 4)]
    assert result.table.loc["flat", ["difference", "se"]].tolist() == pytest.approx(expected)
    assert result.verdict.endswith("within 2 standard errors of twin.")
    assert result.differences("auc", against="flat").loc["true", "difference"] > 0.2


def test_a_reverse_pair_does_not_give_a_tie_away():
    ties = planted().adjacency().toarray()
    both = np.maximum(ties, ties.T)
    assert compare([Memory()], bn.Network.from_adjacency(both, directed=False)).table["auc"].item() == 0.5
    with pytest.warns(bn.DataNotice, match="Every tie is returned"):
        assert compare([Memory()], bn.Network.from_adjacency(both, directed=True)).table["auc"].item() == 0.5
    assert compare([Memory()], hide_reverse=True).table["auc"].item() == 0.5
    assert compare([Memory()]).table["auc"].item() > 0.6


def test_sampled_folds_estimate_the_log_score_of_whole_ones(monkeypatch):
    net = bn.Network.from_adjacency((np.random.default_rng(0).random((300, 300)) < 0.02) * 1)
    whole = compare([Rates()], net, folds=2).table["log_score"].item()
    monkeypatch.setattr(splits, "MOST_LISTED_PAIRS", 0)
    # Predictions left at the thinned density would score 4% worse.
    assert compare([Rates()], net, folds=2).table["log_score"].item() == pytest.approx(whole, rel=0.005)


@pytest.mark.parametrize(("fault", "message"), [("raise", "ZeroDivisionError: no luck"), ("nan", "NaN")])
def test_a_failed_fit_is_reported_and_loses_no_other(fault, message):
    with pytest.warns(RuntimeWarning, match="failed on 1 of 4 folds"):
        result = compare([Faulty(fault), Rates()])
    assert result.scores["log_score"].count() == 7
    assert result.table["failed"].tolist() == [0, 1]
    assert message in result.summary()


def test_when_every_fit_fails_the_table_says_why():
    with pytest.warns(RuntimeWarning):
        result = compare([bn.SBM(61)])
    assert result.best is None
    assert "at most 60" in result.table["error"].item()
    assert result.summary().startswith("Every fit failed.")


def test_a_checkpoint_resumes_and_refuses_other_comparisons(tmp_path):
    log, path = tmp_path / "log", tmp_path / "scores.json"
    counted = Rates(3, str(log))
    with pytest.raises(KeyboardInterrupt):
        compare([counted, Faulty("interrupt")], checkpoint=path)
    resumed = compare([Rates(), counted], checkpoint=path)
    assert len(log.read_text().split()) == 4
    unbroken = compare([Rates(), counted])
    pd.testing.assert_frame_equal(*(run.scores.drop(columns="seconds") for run in (resumed, unbroken)))
    for other in ({"data": planted(1)}, {"seed": 1}, {"folds": 5}, {"draws": 9}):
        with pytest.raises(bn.InputError, match="other data"):
            compare([counted], checkpoint=path, **other)
    with pytest.raises(bn.InputError, match="not a comparison's checkpoint"):
        compare([counted], checkpoint=log)
    assert len(log.read_text().split()) == 8


def test_ratings_are_ranked_by_their_error_on_held_out_rows():
    random = np.random.default_rng(0)
    user, item = np.divmod(random.choice(40 * 30, 600, replace=False), 30)
    table = pd.DataFrame({"user": user, "item": item, "rating": 1 + item % 4 + random.integers(2, size=600)})
    result = compare([bn.ItemCF()], table, folds=3)
    held = np.random.default_rng(0).permutation(600) % 3 == 1
    fit = bn.fit(bn.Ratings.from_frame(table).take(~held), bn.ItemCF(), progress=False)
    error = fit.predict(table[held]) - table["rating"][held]
    assert result.metric == "rmse"
    assert result.scores["rmse"][1] == pytest.approx(np.sqrt((error**2).mean()))


def test_weights_are_ranked_by_their_own_log_score_only_among_their_like():
    from bayesnet.evaluation.standings import Comparison

    counts = [{"model": "poisson", "repeat": 0, "fold": 0, "log_score": -0.3, "count_log_score": -2.0}]
    binary = [{"model": "binary", "repeat": 0, "fold": 0, "log_score": -0.4}]
    assert Comparison(pd.DataFrame(counts)).table["log_score"].tolist() == [-2.0]
    assert Comparison(pd.DataFrame(binary + counts)).table["log_score"].tolist() == [-0.3, -0.4]


@pytest.mark.parametrize(
    ("models", "settings", "message"),
    [
        ([], {}, "no models"),
        ("sbm", {}, "must be a list"),
        ([bn.SBM], {}, "with its settings"),
        (["sbm"], {}, "with its settings"),
        ([Rates()], {"folds": 1}, "folds"),
        ([Rates()], {"folds": 10**6}, "Use fewer"),
        ([Rates()], {"draws": 0}, "draws"),
        ([Rates()], {"labels": "office"}, "not a node attribute"),
        ([Rates()], {"client": 4}, "distributed.Client"),
    ],
)
def test_mistakes_are_refused_before_any_fit(models, settings, message):
    with pytest.raises(bn.InputError, match=message):
        compare(models, **settings)
