from itertools import product

import numpy as np
from scipy.special import gammaln, logsumexp

import bayesnet as bn
from bayesnet.evaluation.metrics import nmi
from bayesnet.inference.finds import MELTED, Find, Finds
from bayesnet.inference.likelihood import Data
from bayesnet.inference.replicas import Engine
from bayesnet.inference.samplers import SAMPLERS
from bayesnet.inference.search import Search
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import Target
from bayesnet.models.ties import Ties
from tests.fits import planted


def test_guesses_and_jolts_are_partitions_and_leave_their_input_alone():
    random = np.random.default_rng(0)
    for net, communities in product(
        [planted(), bn.Network.from_edges([(0, 1)], nodes=range(6), directed=True)], [1, 2, 6]
    ):
        partitions = Partitions(Ties.of(net), communities)
        labels = partitions.spectral(random)
        for _ in range(100):
            before, jolted = labels.copy(), partitions.jolt(random, labels, labels)
            assert (labels == before).all()
            assert jolted.shape == (net.n_nodes,)
            assert set(jolted) <= set(range(communities))
            labels = jolted


def test_melting_integrates_the_evidence_as_quadrature_does():
    """With one rate for all pairs, the evidence at any power is an integral over one number."""
    ties = Ties.of(planted())
    target = Target(bn.SBM(1).expand(True), planted().n_nodes, True)
    engine = Engine(SAMPLERS["exact"], target, Data.of(ties), 1, np.random.default_rng(0), lambda _: None)
    replica = engine.run(engine.start(np.zeros((1, target.size), int)), 200, 1.0, 2.0, 0.05).take([-1])
    masses = [Finds(engine, 10**6).add(replica, 1.0).log_mass for _ in range(12)]

    def log_evidence(power):
        logit = np.linspace(-5, 5, 20_001)
        log_likelihood = ties.tie.sum() * logit - ties.observed.sum() * np.logaddexp(0, logit)
        return logsumexp(power * log_likelihood - logit**2 / 50) + gammaln(10 / power**2 + target.size)

    error = np.std(masses, ddof=1) / np.sqrt(len(masses))
    assert abs(np.mean(masses) - (log_evidence(1) - log_evidence(MELTED))) < 4 * error < 0.2


def test_clusters_start_from_the_planted_blocks_and_not_from_a_wrong_guess_that_overfits():
    truth, random = np.arange(150) % 5, np.random.default_rng(0)
    rates = np.where(truth[:, None] == truth, 0.35, 0.04) * (1 - np.eye(150))
    ties = Ties.of(bn.Network.from_adjacency((random.random(rates.shape) < rates).astype(int), directed=True))
    target = Target(bn.LPCM(5, 5, equal_spreads=True).expand(True), 150, True)
    engine = Engine(SAMPLERS["exact"], target, Data.of(ties), 5, random, lambda _: None)
    labels = Search(engine, Partitions(ties, 5), 3000).leader(rounds=0).state.labels[0]
    assert nmi(truth, labels) > 0.95


def test_a_lucky_weighing_of_the_same_mode_starts_no_new_search():
    def find(profile, log_mass):
        return Find(None, -400.0, 7.0, np.array(profile), [log_mass], noise=0.5)

    finds = Finds.__new__(Finds)
    finds.labelled, finds.ranked = True, [find([1.0, 1, 0, 0], 0.0)]
    assert not finds.trails(find([1.0, 0.9, 0, 0], 4.0))
    assert finds.trails(find([1.0, 0.9, 0, 0], 9.0))
    assert finds.trails(find([0.0, 1, 1, 0], 4.0))
