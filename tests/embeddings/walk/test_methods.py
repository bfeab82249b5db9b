import os
import subprocess
import sys
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.special import log_expit

import bayesnet as bn
from bayesnet.embeddings.walk import levels
from bayesnet.embeddings.walk.pulls import Clusters, Mixture
from bayesnet.evaluation.metrics import nmi
from tests.fits import TRUTH, planted

QUICK = {"walks": 20, "length": 40}
MODELS = [
    bn.DeepWalk(**QUICK),
    bn.Node2Vec(p=0.5, q=2, **QUICK),
    bn.EMGC(**QUICK),
    bn.EMGC(64, published=True, **QUICK),
    bn.ComE(3, **QUICK),
    bn.GEMSEC(3, **QUICK),
]
every_model = pytest.mark.parametrize("model", MODELS, ids=repr)


def fitted(net, model=MODELS[0], seed=0):
    return bn.fit(net, model, seed=seed, progress=False)


def all_pairs(net):
    return [(a, b) for at, a in enumerate(net.nodes) for to, b in enumerate(net.nodes) if net.can_tie(at, to)]


@every_model
def test_each_nodes_nearest_vector_is_in_its_community(model):
    vectors, found = replace(model, walks=None, length=80).embed(planted(), np.random.default_rng(0))
    assert vectors.shape == (60, model.dimensions)
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2) + 1e9 * np.eye(60)
    assert (TRUTH[distances.argmin(axis=1)] == TRUTH).mean() > 0.9
    assert (found is not None) == isinstance(model, bn.EMGC | bn.ComE | bn.GEMSEC)


@every_model
def test_separate_cliques_and_an_isolate_follow_their_ids(model):
    random = np.random.default_rng(0)
    ties = [(f"n{a}", f"n{b}") for a in range(18) for b in range(a) if a % 3 == b % 3]
    nodes = random.permutation([f"n{at}" for at in range(18)] + ["alone"]).tolist()
    fit = fitted(bn.Network.from_edges(random.permutation(ties).tolist(), directed=False, nodes=nodes), model)
    assert not fit.embedding.loc["alone"].any()
    within, between, lone = fit.predict([("n0", "n3"), ("n0", "n1"), ("alone", "n0")])
    assert within > 0.7 > 0.2 > between
    assert 0 < lone < 0.5
    if hasattr(fit, "communities"):
        assert nmi(np.arange(18) % 3, fit.communities[[f"n{at}" for at in range(18)]].to_numpy()) > 0.999


@pytest.mark.parametrize("model", [MODELS[at] for at in (1, 2, 4)], ids=repr)
@pytest.mark.parametrize("ties", [[(0, 1)], [(0, 1), (1, 2), (2, 0)], [(0, 1), (0, 2), (0, 3)]], ids=str)
def test_tiny_networks_give_finite_answers(model, ties):
    net = bn.Network.from_edges(ties, directed=len(ties) == 1, nodes=range(4))
    fit = fitted(net, model)
    chances = fit.predict(all_pairs(net))
    assert np.isfinite(fit.embedding).all(axis=None)
    assert ((chances > 0) & (chances < 1)).all()


@pytest.mark.parametrize("model", [MODELS[2], MODELS[4], bn.Node2Vec(p=1, **QUICK)], ids=repr)
def test_hidden_pairs_have_no_influence(model):
    adjacency = planted().adjacency().toarray()
    pairs = np.random.default_rng(0).permutation(np.argwhere(~np.eye(60, dtype=bool)))[:20]
    flipped = adjacency.copy()
    flipped[tuple(pairs.T)] = 1 - flipped[tuple(pairs.T)]
    nets = (bn.Network.from_adjacency(each, directed=True).hide(pairs) for each in (adjacency, flipped))
    first, second = (fitted(net, model) for net in nets)
    assert (first.predict(pairs) == second.predict(pairs)).all()
    assert getattr(first.model, "q", 1) in (0.25, 0.5, 1, 2, 4)


def test_one_seed_gives_one_result_in_another_process_with_one_worker(tmp_path):
    model, path = MODELS[2], tmp_path / "fit.nc"
    program = "import sys, bayesnet as bn; from tests.fits import planted; "
    program += f"bn.fit(planted(), bn.{model!r}, progress=False).save(sys.argv[1])"
    settings = os.environ | {"PYTHONHASHSEED": "7", "LOKY_MAX_CPU_COUNT": "1"}
    subprocess.run([sys.executable, "-c", program, path], env=settings, check=True)
    here, there, pairs = fitted(planted(), model), bn.load(path), all_pairs(planted())
    assert there.model == model
    assert there.embedding.equals(here.embedding)
    assert there.levels.equals(here.levels)
    assert (there.predict(pairs) == here.predict(pairs)).all()
    assert not fitted(planted(), model, seed=1).embedding.equals(here.embedding)


@pytest.mark.parametrize("make", [planted, bn.datasets.southern_women])
def test_top_links_are_the_best_predictions(make):
    net = make()
    fit, known = fitted(net), net.to_networkx()
    unknown = [pair for pair in all_pairs(net) if not known.has_edge(*pair)]
    best = np.sort(fit.predict(unknown))[:: -1 if net.directed else -2][:8]
    assert fit.top_links(8).probability.to_numpy() == pytest.approx(best, rel=1e-4)


def test_a_small_networks_geometry_does_not_depend_on_the_seed():
    """Each node fills much of a batch there, and would overshoot."""
    runs = (bn.DeepWalk().embed(bn.datasets.karate_club(), np.random.default_rng(seed)) for seed in (0, 1))
    assert np.corrcoef([pdist(run.vectors) for run in runs])[0, 1] > 0.98


def test_direction_and_weight_are_settings():
    net = bn.Network.from_edges([("a", "b", 2), ("b", "a", 3), ("b", "c", 4)], directed=True)
    assert bn.DeepWalk().routes(net).toarray().tolist() == [[0, 5, 0], [5, 0, 4], [0, 4, 0]]
    plain = bn.DeepWalk(follow_direction=True, weighted=False).routes(net)
    assert plain.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 0, 0]]


def test_emgc_gives_nested_levels():
    table = fitted(nx.ring_of_cliques(30, 4), MODELS[2]).levels
    assert table[1].nunique() == 30 > table[2].nunique()
    assert (table.groupby(np.arange(120) // 4)[1].nunique() == 1).all()
    assert (table.groupby(1)[2].nunique() == 1).all()


def test_a_level_climbs_the_papers_objective(monkeypatch):
    monkeypatch.setattr(levels, "STEPS", 1)
    vectors, labels = np.random.default_rng(0).normal(size=(5, 3)), np.array([0, 1, 0, 1, 1])
    own, other = vectors[[0, 2]].mean(axis=0), vectors[[1, 3, 4]].mean(axis=0)
    nudged = vectors[0] + 1e-6 * np.stack([np.eye(3), -np.eye(3)])
    above, below = log_expit(nudged @ own) + 4 * log_expit(-nudged @ other)
    moved = levels.drawn_together(vectors, labels, 0.1, 4, np.random.default_rng(0))
    assert moved[0] - vectors[0] == pytest.approx(0.1 * (above - below) / 2e-6)


@pytest.mark.parametrize("kind", [Clusters, Mixture])
def test_clusters_pull_each_vector_towards_its_own_centre(kind):
    centres = np.array([[9.0, 0], [0, 9], [-9, -9]])[TRUTH]
    vectors = centres + np.random.default_rng(0).normal(size=(60, 2))
    means = np.array([vectors[group == TRUTH].mean(axis=0) for group in TRUTH])
    routes = bn.Network.from_adjacency((TRUTH[:, None] == TRUTH) * 1, directed=False).adjacency()
    force, stiffness = kind(routes, 3, 0.5, np.random.default_rng(0))(vectors, 0.9)
    assert force / stiffness == pytest.approx(means, abs=1e-4)


@pytest.mark.parametrize("kind", [bn.ComE, bn.GEMSEC])
def test_a_stronger_pull_gives_tighter_communities(kind):
    def spread(strength):
        vectors, labels = kind(3, strength=strength, **QUICK).embed(planted(), np.random.default_rng(0))
        return (vectors - levels.group_means(vectors, labels[0])[labels[0]]).var() / vectors.var()

    assert spread(5) < 0.8 * spread(1e-6)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: bn.DeepWalk(0), "dimensions"),
        (lambda: bn.DeepWalk(window=10**6), "at most"),
        (lambda: bn.DeepWalk(weighted="no"), "True or False"),
        (lambda: bn.Node2Vec(p=0), "p must"),
        (lambda: bn.EMGC(levels=3, published=True), "dimensions=48"),
        (lambda: fitted(planted(), bn.ComE(61)), "Ask for fewer"),
        (lambda: fitted(planted(), bn.DeepWalk(walks=10**12)), "memory"),
        (lambda: fitted(nx.empty_graph(3)), "no ties"),
        (lambda: fitted(nx.Graph([(0, 1, {"weight": -1})])), "weighted=False"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(bn.InputError, match=message):
        mistake()
