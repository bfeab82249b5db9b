"""The trained predictor and the variational updates, against their formulas."""

import jax
import numpy as np
import pytest
from scipy.special import expit

from bayesnet.compiling import call
from bayesnet.embeddings.rating.observed import Observed
from bayesnet.embeddings.rating.regression import Context, Design, Side, fuse, initial_parameters, tables
from bayesnet.embeddings.rating.variational import Factorisation


def _fused(_, parameters, vectors):
    return fuse(parameters, vectors)


def test_fusion_and_svdpp_follow_their_formulas():
    random = np.random.default_rng(0)
    users, items = (Side(np.ones(size), random.normal(size=(2, size, 3))) for size in (4, 5))
    history = np.array([1, 1, 2]), np.array([0, 3, 4]), np.array([0.5**0.5, 0.5**0.5, 1])
    design, context = Design(True, 2, history=True, fused=6), Context(users, items, history, 1.0)
    drawn = jax.tree.map(
        lambda zero: random.normal(size=np.shape(zero)), initial_parameters(design, context, random)
    )
    side, user, item = drawn["users"], drawn["users"]["own"], drawn["items"]["own"]
    inner = [
        expit(users.vectors[path, 1] @ side["matrix"][path] + side["offset"][path, 0]) for path in (0, 1)
    ]
    by_hand = expit((0.5 + user["preference"][1]) @ inner)
    np.testing.assert_allclose(call(_fused, None, side, users.vectors)[1], by_hand, atol=1e-5)
    made = call(tables, design, drawn, context)
    taste = user["factors"][1] + (item["history"][0] + item["history"][3]) / np.sqrt(2)
    e_u, e_m = made.user_fused[1], made.item_fused[2]
    implicit = user["beta"][1] @ e_m + item["beta"][2] @ e_u + e_u @ drawn["cross"] @ e_m
    expected = user["bias"][1, 0] + item["bias"][2, 0] + taste @ item["factors"][2] + implicit
    assert made.users[1] @ made.items[2] == pytest.approx(expected, abs=1e-4)


def test_the_factors_find_the_rank_and_the_noise():
    random = np.random.default_rng(1)
    truth = random.normal(0, 0.7, (200, 3)) @ random.normal(0, 0.7, (3, 120))
    row, column = np.nonzero(random.random(truth.shape) < 0.4)
    seen = Observed(row, column, truth[row, column] + random.normal(0, 0.5, row.size), row * 0, truth.shape)
    factors = Factorisation(seen, 8, (np.zeros((0, 200, 1)), np.zeros((0, 120, 1))), random)
    found = factors.fit(seen, sweeps=60, ridge_sweeps=8)
    assert np.linalg.matrix_rank(found.only(slice(2, None)).across(np.arange(200)), tol=1) == 3
    assert factors.precision == pytest.approx(4, rel=4 * np.sqrt(2 / row.size))
    # Least squares with p parameters has a mean squared error of about noise * p / n.
    assert np.square(found.across(np.arange(200)) - truth).mean() < 1.3 * 0.25 * 4 * 320 / row.size
