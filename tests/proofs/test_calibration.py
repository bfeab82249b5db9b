"""Simulation-based calibration of `bn.fit`: the truth ranks uniformly among the posterior's draws."""

import numpy as np
import pytest

import bayesnet as bn
from bayesnet.inference.samplers import SAMPLERS
from bayesnet.models.ties import Ties
from tests.proofs import planted
from tests.proofs.cases import LIMIT, PUBLISHED, network, target_of, worst
from tests.proofs.geweke import identified_statistics
from tests.proofs.program import draw_joint, read

pytestmark = pytest.mark.filterwarnings("ignore::bayesnet.ConvergenceWarning")

KEPT, THINNING = 9, 5


def ranks(sampler, directed, fits):
    """For each statistic and simulated network, how many of the kept draws lie below the truth."""
    target, random = target_of(PUBLISHED, directed), np.random.default_rng(0)
    truth, all_ties = draw_joint(target, fits, random)
    reading = read(target, truth, all_ties)
    true = identified_statistics(truth.labels, reading.predictor, reading.log_likelihood, all_ties)
    hidden, pairs = network(5, directed).unobserved, np.indices((5, 5)).reshape(2, -1)
    found = {name: [] for name in true}
    # `fit` refuses a network without ties. Choosing by the data alone keeps the ranks uniform.
    for seed in np.flatnonzero(all_ties.any((1, 2))).tolist():
        net = bn.Network.from_adjacency(all_ties[seed], directed=directed).hide(hidden)
        draws = bn.fit(
            net,
            PUBLISHED,
            seed=seed,
            chains=1,
            warmup=20,
            draws=KEPT * THINNING,
            sampler=sampler,
            progress=False,
        ).draws
        logits = draws.logits(Ties.of(net), *pairs).reshape(-1, 5, 5)
        drawn = identified_statistics(draws.labels[0], logits, draws.log_likelihood[0], all_ties[seed])
        for name, values in drawn.items():
            kept, value = values[THINNING - 1 :: THINNING], true[name][seed]
            found[name].append((kept < value).sum() + random.integers((kept == value).sum() + 1))
    return found


def calibration_scores(sampler, directed, fits=100):
    """How far the ranks' mean and spread are from those of the uniform law, in standard errors."""
    found = {}
    for name, rank in ranks(sampler, directed, fits).items():
        for moment in (1, 2):
            uniform = (np.arange(KEPT + 1) - KEPT / 2) ** moment
            found[name, moment] = (uniform[rank].mean() - uniform.mean()) / uniform.std() * np.sqrt(len(rank))
    return found


@pytest.mark.parametrize(
    ("sampler", "directed"),
    [
        ("auto", True),
        pytest.param("auto", False, marks=pytest.mark.thorough),
        pytest.param("published", True, marks=pytest.mark.thorough),
        pytest.param("published", False, marks=pytest.mark.thorough),
    ],
)
def test_fit_is_calibrated(sampler, directed):
    found = calibration_scores(sampler, directed)
    assert worst(found) < LIMIT, found


@pytest.mark.thorough
def test_a_fit_with_the_variance_as_precision_is_caught(monkeypatch):
    planted.variance_as_precision(monkeypatch)
    sampler = SAMPLERS["published"]
    monkeypatch.setitem(SAMPLERS, "published", sampler._replace(sweep=planted.recompiled(sampler.sweep)))
    planted.assert_caught(calibration_scores("published", True, fits=400))
