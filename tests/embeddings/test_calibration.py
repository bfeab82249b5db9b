import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from bayesnet.embeddings.calibration import Calibration, balancing_weights


def test_it_is_ridge_logistic_regression_on_standardised_features():
    random = np.random.default_rng(0)
    features, weights = random.normal([0, 50], [1, 20], (800, 2)), random.uniform(1, 3, 800)
    tied = random.random(800) < expit(features @ [2, -0.05])
    standard = 0.3 * np.r_[(features - features.mean(axis=0)) / features.std(axis=0), np.zeros((2, 2))]
    peer = LogisticRegression(tol=1e-10).fit(standard, np.r_[tied, 1, 0], np.r_[weights, 0.5, 0.5])
    found = Calibration.fit(features, tied, weights, prior_scale=0.3).probability(features)
    assert found == pytest.approx(peer.predict_proba(standard[:-2])[:, 1], abs=1e-4)


def test_a_balanced_sample_gives_the_true_base_rate():
    tied = np.arange(2000) < 1000
    calibration = Calibration.fit(np.ones((2000, 1)), tied, balancing_weights(tied, 300, 29_700))
    assert calibration.probability(np.ones((1, 1))) == pytest.approx(0.01, rel=1e-3)


@pytest.mark.parametrize("tied", [[], [1, 1], [0, 0, 0], [0, 0, 1, 1]])
def test_few_or_separable_pairs_give_no_certainty(tied):
    features = np.arange(len(tied), dtype=float)[:, None]
    chances = Calibration.fit(features, np.array(tied)).probability(np.array([[0.0], [3.0]]))
    assert ((chances > 0.01) & (chances < 0.99)).all()


def test_the_evidence_shrinks_noise_and_keeps_signal():
    features = np.random.default_rng(0).normal(size=(300, 15))
    for tied, scale in ((np.arange(300) < 60, 0.02), (features.sum(axis=1) > 0, 2.0)):
        assert (
            Calibration.fit(features, tied, None, (0.02, 2.0)).slopes
            == Calibration.fit(features, tied, None, scale).slopes
        ).all()
