from itertools import product

import numpy as np
from scipy.special import gammaln, logsumexp

import bayesnet as bn
from bayesnet.inference.finds import Finds
from bayesnet.inference.likelihood import Data
from bayesnet.inference.replicas import Engine
from bayesnet.inference.samplers import SAMPLERS
from bayesnet.inference.starts import Partitions
from bayesnet.inference.target import Target
from bayesnet.models.pairs import Ties
from tests.fits import planted


def test_guesses_and_jolts_are_partitions_and_leave_their_input_alone():
    random = np.random.default_rng(0)
    for net, communities in product([planted(), bn.Network.from_edges([(0, 1)], nodes=range(6), directed=True)], [1, 2, 6]):
        partitions = Partitions(Ties.of(net), communities)
        labels = partitions.guess(random)
        for _ in range(100):
            before, jolted = labels.copy(), partitions.jolt(random, labels, labels)
            assert (labels == before).all()
            assert jolted.shape == (net.n_nodes,)
            assert set(jolted) <= set(range(communities))
            labels = jolted


def log_evidence(ties, labels):
    """Of an undirected two-block model and its labels, by quadrature."""
    logit, total = np.linspace(-25, 25, 5001), gammaln(10 + np.bincount(labels)).sum()
    for block in (0, 1, 2):
        pairs = ties[np.triu(labels[:, None] + labels == block, 1)]
        total += logsumexp(pairs.sum() * logit - pairs.size * np.logaddexp(0, logit) - logit**2 / 50)
    return total


def test_melting_weighs_two_modes_as_quadrature_does():
    """Four cliques can be paired off in two good ways, one a little better than the other."""
    clique = np.repeat(np.arange(4), 6)
    by_rows, by_columns = clique // 2, clique % 2
    rates = np.select([clique[:, None] == clique, by_rows[:, None] == by_rows, by_columns[:, None] == by_columns], [1, 0.62, 0.5], 0)
    upper = np.triu(np.random.default_rng(0).random(rates.shape) < rates, 1)
    ties = Ties.of(bn.Network.from_adjacency(1 * (upper | upper.T), directed=False))
    target = Target(bn.SBM(2).expand(False), clique.size, False)
    engine = Engine(SAMPLERS["auto"], target, Data.of(ties), 2, np.random.default_rng(0), lambda _: None)
    masses = np.empty((2, 12))
    for at, labels in enumerate([by_rows, by_columns]):
        replica = engine.start(labels[None])
        for _ in range(40):
            replica = engine.step(replica, 1.0, 2.0, 0.05, hold=True)
        masses[at] = [Finds(engine, 10**6).add(replica, 1.0).log_mass for _ in range(masses.shape[1])]
    exact = log_evidence(ties.tie, by_rows) - log_evidence(ties.tie, by_columns)
    error = np.sqrt(masses.var(1, ddof=1).sum() / masses.shape[1])
    print(exact, masses, error)
    assert abs(masses[0].mean() - masses[1].mean() - exact) < 4 * error < abs(exact)
