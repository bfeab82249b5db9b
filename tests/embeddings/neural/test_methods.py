import numpy as np
import pandas as pd
import pytest

import bayesnet as bn
from bayesnet.embeddings.neural import flows
from bayesnet.embeddings.neural.examples import VALIDATION_SHARE
from bayesnet.evaluation.heuristics import heuristics
from bayesnet.evaluation.ranking import score_fit, score_rows
from tests.click_logs import PAGES, afp_fit, task


def all_pairs(fit):
    """By `predict`, N x N."""
    nodes, possible = fit.network.nodes, ~np.eye(fit.network.n_nodes, dtype=bool)
    chances = np.zeros(possible.shape)
    chances[possible] = fit.predict(np.array(nodes)[np.argwhere(possible)])
    return chances


def test_afp_beats_every_heuristic():
    scores = score_fit(task(), afp_fit())
    best = pd.DataFrame([score_rows(task(), rows) for rows in heuristics(task().train).values()]).max()
    assert scores["uniform", "auc"] > max(best["uniform", "auc"], 0.95)


def test_the_default_decoder_tells_the_directions_apart():
    pairs = np.array([(PAGES[3 * article], PAGES[3 * hub]) for article in range(5, 20) for hub in range(5)])
    assert (afp_fit().predict(pairs) > 5 * afp_fit().predict(pairs[:, ::-1])).mean() > 0.9


def test_probabilities_are_at_the_networks_own_density():
    """A calibrated model expects as many ties among the non-ties as it doubts among hidden ties."""
    fit, (sources, (targets, *_)) = afp_fit(), task()[2:4]
    absent = fit.network.adjacency().toarray() == 0
    doubted = (1 - fit.expected(sources, targets)).mean() * fit.network.n_edges
    # The level is set on the validation ties, so their number gives the standard error of its log.
    error = 1 / np.sqrt(int(VALIDATION_SHARE * fit.network.n_edges))
    assert abs(np.log(all_pairs(fit)[absent].sum() / doubted)) < 3 * error


def test_answers_in_chunks_agree_with_all_pairs(monkeypatch):
    fit, chances = afp_fit(), all_pairs(afp_fit())
    monkeypatch.setattr(flows, "PAIRS_A_CHUNK", 7 * 60)
    nodes, new = fit.network.nodes, chances * (fit.network.adjacency().toarray() == 0)
    assert fit.top_links(3, source=nodes[4])["target"].tolist() == nodes[np.argsort(-new[4])[:3]].tolist()
    np.testing.assert_allclose(fit.top_links(5)["probability"], np.sort(new.ravel())[:-6:-1], rtol=1e-4)
    pairs = np.random.default_rng(0).permutation(np.argwhere(chances))
    shares = new / new.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(fit.predict_next(np.array(nodes)[pairs]), shares[*pairs.T], rtol=1e-3)
    assert fit.predict([]).size == fit.predict_next([]).size == 0
    ranking = fit.rank_nodes()
    np.testing.assert_allclose(ranking.loc[nodes, "as_target"], chances.sum(axis=0) / 59, rtol=1e-3)
    np.testing.assert_allclose(ranking.loc[nodes, "as_source"], chances.sum(axis=1) / 59, rtol=1e-3)
    assert set(ranking.index[:15]) == set(PAGES[:15])  # the hubs


def test_a_saved_fit_predicts_the_same_and_holds_no_trail(tmp_path):
    afp_fit().save(tmp_path / "fit.nc")
    loaded = bn.load(tmp_path / "fit.nc")
    np.testing.assert_array_equal(all_pairs(loaded), all_pairs(afp_fit()))
    pd.testing.assert_frame_equal(loaded.embedding, afp_fit().embedding)
    assert loaded.summary() == afp_fit().summary()
    assert type(loaded.network) is bn.Network


SLOWER = [bn.GCN(), bn.GAT(), bn.GraphSAGE(), bn.DistMult(), bn.RGCN(decoder="pairs"), bn.AFP(published=True)]


@pytest.mark.parametrize(
    "model",
    [
        bn.RGCN(),
        bn.TransE(),
        bn.ComplEx(),
        *(pytest.param(model, marks=pytest.mark.thorough) for model in SLOWER),
    ],
    ids=repr,
)
def test_each_method_learns(model):
    fit = bn.fit(task().train, model, progress=False)
    assert score_fit(task(), fit)["uniform", "auc"] > 0.8
    chances = all_pairs(fit)
    assert np.allclose(chances, chances.T, rtol=1e-3) == (model.recipe().decoder == "distmult")


def test_an_undirected_triangle_and_a_lone_node():
    net = bn.Network.from_edges([("a", "b"), ("b", "c"), ("c", "a")], nodes=list("abcd"), directed=False)
    fit = bn.fit(net, bn.AFP(), progress=False)
    chances = all_pairs(fit)
    np.testing.assert_allclose(chances, chances.T, rtol=1e-5)
    np.testing.assert_allclose(fit.row_scores(np.arange(4))[chances > 0], chances[chances > 0], rtol=1e-4)
    assert 0 < chances[0, 3] < chances[0, 1] < 1
    assert np.isfinite(fit.embedding).all(axis=None)
    assert "too small" in fit.summary()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bn.AFP(0), "dimensions must be"),
        (lambda: bn.AFP(decoder="dot"), "Choose from"),
        (lambda: bn.GCN(layers=0), "layers must be"),
        (lambda: bn.ComplEx(7), "even number"),
        (lambda: bn.TransE(learning_rate=-1), "above zero"),
        (lambda: bn.fit(bn.Network.from_adjacency(np.zeros((3, 3))), bn.AFP()), "has none"),
        (lambda: bn.fit(task().train, bn.RGCN(10**7)), "memory"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(bn.InputError, match=message):
        make()
