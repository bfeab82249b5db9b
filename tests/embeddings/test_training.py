from itertools import repeat

import numpy as np
import pytest

import bayesnet as bn
from bayesnet.embeddings.training import Schedule, train

DESIGN = np.random.default_rng(0).normal(size=(40, 3))
RESPONSE = DESIGN @ [1.0, -2.0, 0.5] + np.random.default_rng(1).normal(size=40)


def squared_error(_, weights, rows, data):
    return ((data[0][rows] @ weights - data[1][rows]) ** 2).mean()


def run(schedule, validate=None, response=RESPONSE):
    rounds = repeat((np.tile(np.arange(40), (10, 1)), (DESIGN, response)))
    return train(squared_error, None, np.zeros(3, np.float32), rounds, schedule, validate)


@pytest.mark.parametrize("averaging", [0, 0.5])
def test_it_finds_the_least_squares_fit(averaging):
    trained = run(Schedule(0.05, rounds=40, averaging=averaging))
    np.testing.assert_allclose(trained.parameters, np.linalg.lstsq(DESIGN, RESPONSE)[0], atol=1e-3)


def test_it_stops_early_and_keeps_the_best_round():
    trained = run(Schedule(0.01, rounds=100, patience=3), lambda weights: abs(weights[1] + 0.5))
    assert len(trained.validation_loss) == trained.best_round + 3 < 20
    assert abs(trained.parameters[1] + 0.5) == trained.validation_loss.min() < 0.06


def test_divergence_is_reported():
    with pytest.raises(bn.InputError, match="diverged"):
        run(Schedule(0.01, rounds=2), response=RESPONSE * np.inf)
