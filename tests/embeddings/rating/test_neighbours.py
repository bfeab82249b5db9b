"""Similarities and explicit feedback, against loops over every path."""

from itertools import product

import numpy as np
import pytest

from bayesnet.embeddings.rating import neighbours as module
from bayesnet.embeddings.rating.base import cross_fit_base, fit_base
from bayesnet.embeddings.rating.neighbours import Neighbours
from bayesnet.embeddings.rating.observed import FOLDS, Observed
from bayesnet.embeddings.rating.similarity import Agreement, Correlation, PathCount


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(module, "PATHS_A_CHUNK", 200)
    monkeypatch.setattr(module, "CELLS_A_CHUNK", 1)


def random_ratings(seed, shape=(41, 9)):
    random = np.random.default_rng(seed)
    rated = random.random(shape) < random.random((shape[0], 1))
    rated[-1], rated[:, -1] = False, False
    row, column = random.permutation(np.argwhere(rated)).T
    level = random.integers(3, size=row.size)
    return Observed(row, column, level * 1.5 - 1, level, shape)


def as_dict(seen):
    return {(row, column): value for row, column, value in zip(*seen[:3], strict=True)}


def by_hand(similarity, ratings, one, other, seen):
    shared = [
        (ratings[one, m], ratings[other, m])
        for m in range(seen.shape[1])
        if (one, m) in ratings and (other, m) in ratings
    ]
    if one == other or not shared:
        return 0
    same = sum(mine == theirs for mine, theirs in shared)
    if isinstance(similarity, PathCount):
        return same
    if isinstance(similarity, Agreement):
        return (same / (len(shared) + 15)) ** 3
    mine, theirs = np.transpose(shared)
    cosine = mine @ theirs / np.linalg.norm(mine) / np.linalg.norm(theirs)
    return (max(cosine, 0) * len(shared) / (len(shared) + 100)) ** 2


def feedback(similarity, ratings, row, column, seen, base=lambda row, column: 0):
    voters = [other for other, rated in ratings if rated == column]
    weights = [by_hand(similarity, ratings, row, other, seen) for other in voters]
    return np.dot(weights, [ratings[other, column] - base(other, column) for other in voters]) / (
        sum(weights) + similarity.damping
    )


@pytest.mark.parametrize("similarity", [PathCount(), Agreement(), Correlation()], ids=repr)
@pytest.mark.parametrize("seen", [random_ratings(0), random_ratings(1).T], ids=["users", "items"])
def test_similarities_and_feedback_equal_a_count_of_paths(similarity, seen):
    found, ratings = Neighbours(seen, similarity), as_dict(seen)
    rows, columns = map(np.arange, seen.shape)
    counted = [[by_hand(similarity, ratings, one, other, seen) for other in rows] for one in rows]
    np.testing.assert_allclose(found.similarities(rows).toarray(), counted, rtol=1e-4, atol=1e-9)
    pairs = list(product(rows, columns))
    expected = np.reshape([feedback(similarity, ratings, *pair, seen) for pair in pairs], seen.shape)
    assert np.count_nonzero(expected) > 100
    np.testing.assert_allclose(found.at(*np.transpose(pairs)), expected.ravel(), atol=1e-5)
    np.testing.assert_allclose(found.for_rows(rows[::-1]), expected[::-1], atol=1e-5)
    np.testing.assert_allclose(found.for_columns(columns[::-1]), expected.T[::-1], atol=1e-5)


FORMS = pytest.mark.parametrize(("similarity", "form"), [(PathCount(), "plain"), (Agreement(), "shrunk")])


@FORMS
def test_training_feedback_is_that_of_the_data_without_the_rating(similarity, form):
    seen = random_ratings(2)
    fold = np.arange(seen.row.size) % FOLDS
    found = Neighbours(seen, similarity).left_out(cross_fit_base(seen, fold, form), fold)
    for at in range(0, fold.size, 7):
        base = fit_base(seen.where(fold != fold[at]), form)
        others = as_dict(seen.where(np.arange(fold.size) != at))
        expected = feedback(
            similarity,
            others,
            seen.row[at],
            seen.column[at],
            seen,
            lambda row, column, base=base: base.mean + base.row[row] + base.column[column],
        )
        assert found[at] == pytest.approx(expected, abs=1e-5)


@FORMS
@pytest.mark.parametrize("seen", [random_ratings(3), random_ratings(4).T], ids=["users", "items"])
def test_a_training_rating_never_enters_its_own_feedback_or_base(similarity, form, seen):
    fold = np.arange(seen.row.size) % FOLDS

    def features(level):
        changed = seen._replace(level=level, value=level * 1.5 - 1)
        bases = cross_fit_base(changed, fold, form)
        return np.c_[
            Neighbours(changed, similarity).left_out(bases, fold), bases.at(fold, seen.row, seen.column)
        ]

    before = features(seen.level)
    for at in range(0, fold.size, 11):
        after = features((seen.level + (np.arange(fold.size) == at)) % 3)
        np.testing.assert_array_equal(after[at], before[at])
        assert (after != before).any(axis=0).all()


def test_the_plain_base_is_the_papers_and_the_shrunk_one_is_ridge():
    seen = random_ratings(5)
    plain, rows, columns = fit_base(seen, "plain").product(), np.array([seen.row[0], 40]), seen.column[[0, 0]]
    of_row, of_column = seen.value[seen.row == rows[0]].mean(), seen.value[seen.column == columns[0]].mean()
    np.testing.assert_allclose(plain.at(rows, columns), [of_row + of_column - seen.value.mean(), of_column])
    design = np.c_[np.eye(41)[seen.row], np.eye(9)[seen.column]]
    ridge = np.linalg.solve(design.T @ design + 5 * np.eye(50), design.T @ (seen.value - seen.value.mean()))
    np.testing.assert_allclose(np.concatenate(fit_base(seen)[1:]), ridge, atol=1e-3)
