import numpy as np
import pytest

import bayesnet as bn
from bayesnet.data.splits import pair_fold
from bayesnet.embeddings.walk.features import PairFeatures
from bayesnet.embeddings.walk.folds import Folds, nearby_chance, nearby_places
from bayesnet.evaluation.metrics import log_probabilities, standard_error
from tests.fits import planted

MODEL = bn.DeepWalk(walks=20, length=40)


def ring(size, reach, directed):
    """Ties are likely between near places on a ring and, if directed, likelier one way round."""
    ahead = (np.arange(size) - np.arange(size)[:, None]) % size
    rates = (
        0.6 * np.exp(-ahead / reach)
        + (0.2 if directed else 0.6) * np.exp((ahead - size) / reach)
        + 0.5 / size
    )
    ties = (np.random.default_rng(0).random(rates.shape) < rates) & (ahead > 0)
    return bn.Network.from_adjacency((ties if directed else np.triu(ties)) * 1, directed=directed)


@pytest.mark.parametrize(
    ("make", "folds", "hide_reverse"),
    [
        (lambda: ring(20, 3, True), 5, False),
        (planted, 2, False),  # half of the pairs are unobserved, which must not halve the probabilities
        (lambda: ring(600, 10, False), 10, False),
        (lambda: ring(600, 10, True), 10, True),
    ],
)
def test_held_out_pairs_have_ties_as_often_as_predicted(make, folds, hide_reverse):
    net, truth, chances = make(), [], []
    for fold in range(folds if net.n_nodes < 100 else 1):
        train, test, _ = pair_fold(net, fold, folds, hide_reverse=hide_reverse)
        chances.append(bn.fit(train, MODEL, progress=False).expected(test.sources, test.targets))
        truth.append(test.tied)
    truth, chances = np.concatenate(truth), np.concatenate(chances)
    gains = log_probabilities(truth, chances) - log_probabilities(truth, np.full(truth.size, truth.mean()))
    # The ring of 20 has too few ties to learn from, so there it is enough to do no clear harm.
    assert gains.mean() > (-3 if net.n_nodes == 20 else 3) * standard_error(gains)
    for part in (chances < 0.25, chances >= 0.25):
        # The calibration has about as much sampling error as the test.
        error = np.sqrt(2 * (chances * (1 - chances))[part].sum())
        assert abs(truth[part].sum() - chances[part].sum()) < 3.5 * error


def test_a_known_reverse_tie_counts_and_an_unknown_one_is_not_a_non_tie():
    random = np.random.default_rng(0)
    mutual = np.triu(random.random((80, 80)) < 0.15, 1)
    ties = (mutual | mutual.T) & (random.random((80, 80)) < 0.95)
    pairs = random.permutation(np.argwhere(np.triu(np.ones((80, 80)), 1)))[:600]
    net = bn.Network.from_adjacency(ties * 1, directed=True).hide(np.r_[pairs, pairs[:300, ::-1]])
    chances, returned = (
        bn.fit(net, MODEL, progress=False).predict(pairs),
        ties[pairs[300:, 1], pairs[300:, 0]],
    )
    assert chances[300:][returned].mean() > 0.8
    assert chances[300:][~returned].mean() < 0.04
    assert chances[:300].mean() == pytest.approx(0.14, abs=0.04)


def test_nearby_places_come_with_the_stated_chances():
    counts = np.zeros((9, 9))
    np.add.at(counts, tuple(nearby_places(9, 200_000, np.random.default_rng(0))), 1)
    pairs = np.argwhere(~np.eye(9, dtype=bool)).T
    expected = 200_000 * nearby_chance(9, pairs)
    assert not counts.diagonal().any()
    assert (np.abs(counts[tuple(pairs)] - expected) < 4.5 * np.sqrt(expected)).all()


@pytest.mark.parametrize("directed", [False, True])
def test_sampled_non_ties_stand_for_all_those_of_the_fold(directed):
    net, random = ring(600, 10, directed), np.random.default_rng(0)
    angles = 2 * np.pi * np.arange(600) / 600
    folds = Folds(net, random)
    features = PairFeatures(folds.without(0), np.c_[np.cos(angles), np.sin(angles)])
    table, tied, weights = folds.examples(0, features, random)
    absent = net.observed() & (net.adjacency().toarray() == 0) & (folds.of(*np.indices((600, 600))) == 0)
    cosine = features.of_pairs(*np.nonzero(absent if directed else np.triu(absent)))[:, 0]
    for least in (-2, 0.99):
        counted = weights[~tied & (table[:, 0] > least)]
        assert abs(counted.sum() - (cosine > least).sum()) < 4 * np.sqrt((counted**2).sum())


@pytest.mark.thorough
def test_probabilities_hold_on_cora(shared_data):
    net = bn.read(shared_data / "cora/cora_edgelist.txt", directed=False)
    train, test, _ = pair_fold(net, 0, 5)
    chances = bn.fit(train, bn.EMGC(), progress=False).expected(test.sources, test.targets)
    bins = np.digitize(chances, [0.001, 0.01, 0.1])
    observed, predicted = np.bincount(bins, test.tied), np.bincount(bins, chances)
    assert (np.abs(observed - predicted) < 3.5 * np.sqrt(2 * predicted)).all(), (observed, predicted)
