from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score

from bayesnet.evaluation import metrics


@pytest.mark.parametrize("seed", range(5))
def test_link_scores_match_scikit_learn_with_weights_and_equal_scores(seed):
    random = np.random.default_rng(seed)
    probabilities, weights = random.integers(1, 20, 300) / 20, random.uniform(0.5, 9, 300)
    truth = random.random(300) < probabilities**2
    scores = metrics.link_scores(truth, probabilities, weights)
    assert scores["auc"] == pytest.approx(roc_auc_score(truth, probabilities, sample_weight=weights))
    precision = average_precision_score(truth, probabilities, sample_weight=weights)
    assert scores["average_precision"] == pytest.approx(precision)
    assert scores["log_score"] == pytest.approx(-log_loss(truth, probabilities, sample_weight=weights))


def test_calibration_error_is_the_weighted_gap_over_bins():
    truth, probabilities = np.array([1, 0, 0, 0, 1, 1]), np.array([0.05, 0.05, 0.05, 0.05, 0.9, 1.0])
    assert metrics.calibration_error(truth, probabilities) == pytest.approx((4 * 0.2 + 2 * 0.05) / 6)


def test_scores_without_a_tie_are_nan_and_a_certain_miss_is_finite():
    scores = metrics.link_scores(np.zeros(2, bool), np.array([0.1, 1.0]))
    assert np.isnan([scores["auc"], scores["average_precision"]]).all()
    assert -np.inf < scores["log_score"] < -10


def test_partition_scores_follow_their_definitions_and_skip_unlabelled_nodes():
    truth, found = list("aaabbbbc"), [0, 0, 1, 1, 1, 1, 0, 0]
    wrong = [(truth[i] == truth[j]) != (found[i] == found[j]) for i, j in combinations(range(8), 2)]
    assert metrics.clustering_error([*truth, None], [*found, 1]) == pytest.approx(np.mean(wrong))
    joint = np.array([[2, 1], [1, 3], [1, 0]]) / 8
    rows, columns, cells = (-(p * np.log(p)).sum() for p in (joint.sum(1), joint.sum(0), joint[joint > 0]))
    assert metrics.nmi(truth, found) == pytest.approx((rows + columns - cells) / np.sqrt(rows * columns))
