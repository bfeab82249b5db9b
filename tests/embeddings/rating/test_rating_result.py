import numpy as np
import pandas as pd
import pytest

import bayesnet as bn
from bayesnet.embeddings.rating import recommending
from tests.rating_fits import ITEM_IDS, ITEMS, USER_IDS, USERS, fitted, held_out, table, training

MODELS = pytest.mark.parametrize(
    "model", [bn.HNPS(), bn.HNPS(published=True), bn.HERec(), bn.ItemCF()], ids=repr
)


@MODELS
def test_the_parts_add_up_to_a_prediction_inside_the_scale(model):
    fit, pairs = fitted(model), table(*np.divmod(np.arange(USERS * ITEMS), ITEMS))
    predicted = fit.predict(pairs)
    assert 1 <= predicted.min() < 2 and 4 < predicted.max() <= 5
    np.testing.assert_allclose(fit.explain(pairs).sum(axis=1), predicted)
    assert fit.predict([]).shape == (0,)


@MODELS
def test_recommendations_are_the_best_unrated_predictions(model, monkeypatch):
    monkeypatch.setattr(recommending, "PAIRS_A_CHUNK", 40 * ITEMS)
    fit, users = fitted(model), [*USER_IDS[::-3], "newcomer"]
    pairs = pd.MultiIndex.from_product([[*USER_IDS, "newcomer"], ITEM_IDS], names=["user", "item"])
    pairs = pairs[~pairs.isin(pd.MultiIndex.from_frame(training().table[["user", "item"]]))].to_frame(
        index=False
    )
    pairs["rating"] = fit.predict(pairs)
    top = fit.top_links(4, source=users)
    assert top["user"].tolist() == [user for user in users for _ in range(4)]
    assert len(top.merge(pairs, on=["user", "item"]).drop_duplicates(["user", "item"])) == len(top)
    best = np.concatenate([pairs["rating"][pairs["user"] == user].nlargest(4) for user in users])
    np.testing.assert_allclose(top["rating"], best, atol=1e-4)
    np.testing.assert_allclose(
        fit.top_links(300)["rating"], pairs["rating"][:-ITEMS].nlargest(300), atol=1e-4
    )
    assert len(fit.top_links(1000, source=USER_IDS[0])) == (pairs["user"] == USER_IDS[0]).sum()
    assert fit.top_links(0).empty and fit.top_links(3, source=[]).empty


@MODELS
def test_a_saved_fit_answers_alike(model, tmp_path):
    fit = fitted(model)
    fit.save(tmp_path / "fit.nc")
    loaded = bn.load(tmp_path / "fit.nc")
    assert loaded.model == model and loaded.summary() == fit.summary()
    pd.testing.assert_frame_equal(loaded.explain(held_out()), fit.explain(held_out()), check_exact=True)
    pd.testing.assert_frame_equal(loaded.top_links(5), fit.top_links(5))


def test_each_switch_removes_its_part():
    def parts(**switches):
        return fitted(bn.HNPS(**switches)).explain(held_out()).columns.tolist()

    assert parts() == ["base", "similar_users", "similar_items", "implicit", "factors", "scale"]
    assert (
        parts(factors=0)
        == parts(published=True)
        == ["base", "similar_users", "similar_items", "implicit", "scale"]
    )
    assert parts(explicit=False, implicit=False) == ["base", "scale"]


def test_the_embedding_follows_the_ids():
    items = fitted(bn.HNPS()).embedding.loc["item"].loc[ITEM_IDS].to_numpy()
    distances = np.linalg.norm(items[:, None] - items, axis=2) + np.diag(np.full(ITEMS, np.inf))
    assert (distances.argmin(axis=1) % 3 == np.arange(ITEMS) % 3).mean() > 0.8  # nearest to its own genre
    assert not hasattr(fitted(bn.ItemCF()), "embedding")


def test_a_lone_unknown_user_is_pointed_out():
    with pytest.warns(bn.DataNotice, match="user 'nobody'"):
        assert len(fitted(bn.ItemCF()).top_links(3, source="nobody")) == 3
