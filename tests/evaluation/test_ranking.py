import networkx as nx
import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn import metrics

import bayesnet as bn
from bayesnet.embeddings.neural import flows
from bayesnet.evaluation import ranking
from bayesnet.evaluation.heuristics import heuristics
from tests.click_logs import network, task


def test_scores_match_other_libraries(monkeypatch):
    monkeypatch.setattr(flows, "PAIRS_A_CHUNK", 7 * 60)
    whole, train, sources, targets, first = task()
    known = whole.adjacency().toarray() > 0
    scores = np.random.default_rng(0).integers(1, 6, (60, 60)) + 2.0 * known  # with many equal scores
    found = ranking.score_rows(task(), lambda rows: scores[rows])

    ranks = np.array(
        [
            rankdata(-np.r_[scores[i, j], scores[i, ~known[i] & (np.arange(60) != i)]])[0]
            for i, j in zip(sources[first:], targets[0, first:], strict=True)
        ]
    )
    assert found["ranking", "mrr"] == pytest.approx(np.mean(1 / ranks))
    assert found["ranking", "hits@10"] == np.mean(ranks <= 10)

    new = scores * (train.adjacency().toarray() == 0) * (1 - np.eye(60))
    shares = (new / new.sum(axis=1, keepdims=True))[sources, targets[:2]]
    truth = np.repeat([True, False], sources.size - first)
    called = shares[:, first:].ravel() > ranking.best_threshold(*shares[:, :first])
    expected = {
        name: getattr(metrics, f"{name}_score")(truth, called)
        for name in ("accuracy", "precision", "recall", "f1")
    }
    expected["auc"] = metrics.roc_auc_score(truth, shares[:, first:].ravel())
    expected["pair_auc"] = metrics.roc_auc_score(truth, scores[sources, targets[:2]][:, first:].ravel())
    assert found["uniform"].to_dict() == pytest.approx(expected)


def test_the_threshold_is_the_most_accurate():
    assert ranking.best_threshold(np.array([1, 5, 6, 7]), np.array([0, 2, 3, 8])) == 3


def test_negatives_share_the_source_and_are_no_ties():
    whole, train, sources, (targets, uniform, matched), _ = task()
    assert train.n_edges + sources.size == whole.n_edges
    assert not len(train.unobserved)
    assert not train.adjacency()[sources, targets].any()
    for negatives in (uniform, matched):
        assert not whole.adjacency()[sources, negatives].any()
    assert set(matched) <= set(targets) < set(targets) | set(uniform)


def test_heuristics_match_networkx():
    graph = nx.karate_club_graph()
    rows = {
        name: scores(np.arange(34)) for name, scores in heuristics(bn.Network.from_networkx(graph)).items()
    }
    for i, j, value in nx.resource_allocation_index(graph):
        assert rows["Resource allocation"][i, j] == pytest.approx(value)
        assert rows["Common neighbours"][i, j] == len(nx.common_neighbors(graph, i, j))
        assert rows["Degree product"][i, j] == graph.degree[i] * graph.degree[j]


@pytest.mark.parametrize("split", ["random", "time"])
def test_heuristics_are_always_rows(split):
    models = {"short": bn.AFP(steps=16)} if split == "random" else ()
    table = ranking.evaluate_links(network(), models, split=split, progress=False)
    assert table.index.tolist() == [*models, *heuristics(network())]
    assert (table["uniform", "auc"] > 0.6).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"split": "time"}, "read_clicks"),
        ({"split": "last"}, "Choose from"),
        ({"train": 80}, "between 0 and 1"),
        ({"train": 0.99}, "Lower train"),
        ({"models": [bn.AFP]}, "with its settings"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(bn.InputError, match=message):
        ranking.evaluate_links(nx.karate_club_graph(), **settings)
