import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bayesnet as bn
from bayesnet.embeddings.rating import neighbours
from bayesnet.evaluation.ratings import rating_scores
from tests.rating_fits import ITEMS, UNRATED, USERS, fitted, held_out, planted, table, training

BASE = bn.HNPS(explicit=False, implicit=False)
MODELS = [bn.HNPS(), bn.HNPS(published=True), bn.HERec(), bn.SVDpp(), bn.PMF(), bn.ItemCF()]
NO_JAX = bn.HNPS(explicit=False, implicit=False, factors=4)


def gain(model, rival, test):
    """By how many standard errors the model's squared error is below the rival's."""
    ours, theirs = (np.square(fitted(each).predict(test) - test["rating"]) for each in (model, rival))
    return (theirs - ours).mean() / (theirs - ours).sem()


@pytest.mark.parametrize("model", [*MODELS, NO_JAX], ids=repr)
def test_every_model_beats_the_base_value(model):
    assert gain(model, BASE, held_out()) > 4


def test_the_base_alone_is_the_papers_formula_and_without_it_the_mean():
    rated, test = training().table, held_out()
    users, items = (test[side].map(rated.groupby(side)["rating"].mean()) for side in ("user", "item"))
    plain = fitted(bn.HNPS(explicit=False, implicit=False, published=True))
    np.testing.assert_allclose(plain.predict(test), np.clip(users + items - rated["rating"].mean(), 1, 5))
    np.testing.assert_allclose(
        fitted(bn.HNPS(base=False, explicit=False, implicit=False)).predict(test), rated["rating"].mean()
    )


@pytest.mark.parametrize("model", [bn.HNPS(), bn.HNPS(factors=0), bn.HERec()], ids=repr)
@pytest.mark.parametrize("new", ["user", "item"])
def test_attributes_speak_for_users_and_items_without_ratings(model, new):
    users = np.arange(USERS - UNRATED) if new == "item" else np.arange(USERS - UNRATED, USERS)
    items = np.arange(ITEMS - UNRATED) if new == "user" else np.arange(ITEMS - UNRATED, ITEMS)
    assert gain(model, BASE, table(np.repeat(users, items.size), np.tile(items, users.size))) > 4


def test_no_test_rating_enters_anything():
    altered = planted().table
    altered.loc[4000:, "rating"] = 7.5 - altered.loc[4000:, "rating"]  # off the scale, too
    other = bn.Ratings(**vars(planted().take(slice(None))) | {"values": altered["rating"].to_numpy()})
    for model in MODELS:
        ours, theirs = fitted(model), bn.fit(other.take(slice(4000)), model, progress=False)
        pd.testing.assert_frame_equal(ours.explain(held_out()), theirs.explain(held_out()), check_exact=True)
        np.testing.assert_array_equal(
            ours.predict_distribution(held_out()), theirs.predict_distribution(held_out())
        )


def test_which_pairs_are_held_out_enters_nothing():
    longer = bn.Ratings(**vars(planted().take(slice(4500))))
    again = bn.fit(longer.take(slice(4000)), bn.HNPS(), progress=False)
    np.testing.assert_array_equal(again.predict(held_out()), fitted(bn.HNPS()).predict(held_out()))
    assert (
        bn.fit(training(), bn.HNPS(), seed=1, progress=False).predict(held_out()) != again.predict(held_out())
    ).any()


def test_a_change_of_units_only_changes_the_units():
    original = training()
    signed = bn.Ratings(**vars(original.take(slice(None))) | {"values": 50 * (original.values - 3)})
    fit = bn.fit(signed, bn.HNPS(), progress=False)
    assert fit.predict_distribution(held_out()).columns.tolist() == [-100, -50, 0, 50, 100]
    np.testing.assert_allclose(
        fit.predict(held_out()) / 50 + 3, fitted(bn.HNPS()).predict(held_out()), atol=0.02
    )


def test_the_distribution_is_calibrated_and_its_median_has_the_least_absolute_error():
    fit, test = fitted(bn.HNPS()), held_out()
    chances = fit.predict_distribution(test)
    np.testing.assert_allclose(chances @ chances.columns, fit.predict(test))
    misses = (test["rating"].to_numpy()[:, None] == chances.columns.to_numpy()) - chances
    assert (misses.mean().abs() < 4 * misses.sem()).all()
    scores = rating_scores(fit, test)
    errors = fit.predict(test) - test["rating"]
    assert (scores["rmse"], scores["mae"]) == pytest.approx(
        (np.sqrt((errors**2).mean()), errors.abs().mean())
    )
    assert scores["median_mae"] == (fit.predict_median(test) - test["rating"]).abs().mean() < scores["mae"]
    assert scores["log_score"] == pytest.approx(
        np.log(chances.to_numpy()[np.arange(1000), test["rating"].astype(int) - 1]).mean()
    )


@pytest.mark.parametrize("model", [BASE, NO_JAX, bn.ItemCF()], ids=repr)
@pytest.mark.parametrize(
    "values", [[3, 3], [3] * 30, [-1, 1, 1], np.arange(1, 11) / 2, np.sin(np.arange(60))]
)
def test_tiny_constant_and_continuous_ratings_stay_inside_their_scale(model, values):
    fit = bn.fit([(at % 7, f"i{at // 7}", value) for at, value in enumerate(values)], model, progress=False)
    pairs = [(0, "i0"), (1, "new"), ("new", "i0"), ("new", "new")]
    assert ((min(values) <= fit.predict(pairs)) & (fit.predict(pairs) <= max(values))).all()
    np.testing.assert_allclose(fit.predict_distribution(pairs).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dimensions": 0}, "at least 1"),
        ({"dimensions": 10**6}, "at most 500"),
        ({"factors": -1}, "at least 0"),
        ({"explicit": "no"}, "True or False"),
        ({"published": True, "factors": 5}, "no factors"),
        ({"metapaths": []}, "must be a list"),
        ({"metapaths": "user-item-user", "implicit": False}, "serve the implicit"),
        ({"metapaths": ["user-genre-user"]}, "does not fit.*user-age-user, item-genre-item"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(bn.InputError, match=message):
        bn.fit(training(), bn.HNPS(**settings))


def test_too_little_and_too_much_are_refused(monkeypatch):
    with pytest.raises(bn.InputError, match="too few"):
        bn.fit([(1, 1, 5)], bn.HNPS())
    monkeypatch.setattr(neighbours, "MAX_PATHS", 1000)
    with pytest.raises(bn.InputError, match="explicit=False"):
        bn.fit(training(), bn.HNPS())


def test_describing_a_model_imports_no_jax():
    script = "import sys, bayesnet as bn; bn.HNPS(); bn.read_ratings; sys.exit('jax' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
