import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier

import bayesnet as bn
from bayesnet.evaluation.classification import node_classification
from bayesnet.evaluation.link_prediction import link_prediction, link_task
from tests.fits import planted

RANDOM = np.random.default_rng(0)
CLASSES = RANDOM.choice(3, 200, p=[0.6, 0.3, 0.1])
VECTORS = pd.DataFrame(
    np.eye(3, 5)[CLASSES] * 1.5 + RANDOM.normal(size=(200, 5)), [f"n{at}" for at in range(200)]
)
LABELS = pd.Series(np.array(["x", "y", "z"])[CLASSES], VECTORS.index)


def test_f1_is_scikit_learns_whatever_the_order_of_the_labels():
    train, test = np.split(np.random.default_rng([3, 0]).permutation(200), [60])
    peer = OneVsRestClassifier(LogisticRegression(tol=1e-8)).fit(VECTORS.iloc[train], CLASSES[train])
    given = peer.predict(VECTORS.iloc[test])
    for labels in (LABELS[::-1], LABELS.to_dict(), pd.get_dummies(LABELS), LABELS.map(lambda label: [label])):
        found = node_classification(VECTORS, labels, 0.3, repeats=1, seed=3).iloc[0]
        for average in ("micro", "macro"):
            assert found[f"{average}_f1"] == pytest.approx(f1_score(CLASSES[test], given, average=average))


def test_a_node_is_given_as_many_labels_as_it_has_and_unlabelled_nodes_are_left_out():
    marks = np.random.default_rng(0).random((200, 4)) < 0.4
    labels = pd.Series([np.flatnonzero(row).tolist() for row in marks])
    assert not marks.any(axis=1).all()
    assert (node_classification(pd.DataFrame(5.0 * marks), labels, repeats=2).micro_f1 == 1).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((VECTORS, "club"), "node attribute"),
        ((VECTORS, LABELS, 50), "between 0 and 1"),
        ((VECTORS, {"n1": "x", "stranger": "y"}), "stranger"),
        ((VECTORS, LABELS[LABELS == "x"]), "two different labels"),
        ((VECTORS * np.nan, LABELS), "finite"),
        ((planted(), LABELS), "needs an embedding"),
    ],
)
def test_classification_names_mistakes(arguments, message):
    with pytest.raises(bn.InputError, match=message):
        node_classification(*arguments)


@pytest.mark.parametrize("seed", range(5))
def test_a_link_task_keeps_components_whole_and_its_parts_apart(seed):
    graph = nx.disjoint_union(nx.karate_club_graph(), nx.wheel_graph(9))
    net = bn.Network.from_networkx(graph)
    task = link_task(net, 0.4, seed)
    test, known = ([frozenset(pair) for pair in part.pairs.T] for part in (task.test, task.known))
    assert len(set(test + known)) == len(test + known)
    assert [graph.has_edge(*pair) for pair in test + known] == [*task.test.tied, *task.known.tied]
    assert (
        task.test.tied.sum() == len(test) / 2 == round(0.4 * net.n_edges) == net.n_edges - task.train.n_edges
    )
    assert nx.number_connected_components(task.train.to_networkx()) == 2
    fewer = link_task(net, 0.2, seed).test
    assert {frozenset(pair) for pair in fewer.pairs.T[fewer.tied]} < set(test)


def test_link_auc_is_scikit_learns_on_hadamard_products():
    task, vectors = link_task(planted()), np.random.default_rng(0).normal(size=(60, 4))
    known, test = (vectors[part.pairs].prod(axis=0) for part in (task.known, task.test))
    scores = LogisticRegression(tol=1e-8).fit(known, task.known.tied).decision_function(test)
    found = task.auc(pd.DataFrame(vectors, planted().nodes)[::-1])
    assert found == pytest.approx(roc_auc_score(task.test.tied, scores), abs=1e-4)


def test_link_prediction_scores_each_model_and_refuses_a_tree():
    table = link_prediction(planted(), [bn.DeepWalk(walks=20, length=40)], [0.1, 0.3])
    assert table.share.tolist() == [0.1, 0.3]
    assert (table.auc > 0.7).all()
    with pytest.raises(bn.InputError, match=r"use bn\.compare"):
        link_task(bn.Network.from_networkx(nx.path_graph(9)))
