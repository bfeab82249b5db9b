"""Fits with weights, covariates and two modes, from the data to what users take away."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import adjusted_rand_score

import bayesnet as bn
from bayesnet import compiling
from bayesnet.inference.starts import Partitions
from benchmarks import coverage
from tests.fits import short_fit
from tests.posteriors import made_up, network


def assert_near(fit, truth):
    assert (np.abs(fit.effects["mean"] - truth) < 4 * fit.effects["sd"]).all(), fit.effects


def test_effects_are_found_at_the_right_end_and_other_data_compile_nothing():
    random = np.random.default_rng(0)
    x, km = random.normal(size=40), random.exponential(100, (40, 40))
    ties = 1 * (random.random((40, 40)) < expit(1.5 * x[:, None] - 0.01 * km))

    def fit(ties, km, hidden=()):
        net = bn.Network.from_adjacency(ties, directed=True).with_node_data(x=x).hide(hidden)
        model = bn.SBM(1, degree_corrected=True, covariates=[bn.Sender("x"), bn.Receiver("x"), bn.Pair(km)])
        return short_fit(net, model, draws=200)

    first = fit(ties, km)
    assert list(first.effects.index) == ["sender(x)", "receiver(x)", "pair"]
    assert_near(first, [1.5, 0, -0.01])
    assert (first.effects["sd"] < [0.2, 0.2, 0.002]).all()
    compiled = compiling._executable.cache_info().misses
    assert_near(fit(ties.T, km.T, [(0, 1), (5, 3)]), [0, 1.5, -0.01])
    assert compiling._executable.cache_info().misses == compiled


MODEL = bn.SBM(2, degree_corrected=True, family="gaussian", covariates="age")
LABELS = np.arange(26) % 2


def two_mode(unit=1):
    nodes = bn.Network.from_adjacency(np.ones((16, 10)), two_mode=True)
    nodes = nodes.with_node_data(age=[*np.random.default_rng(0).normal(40, 10, 16), *[None] * 10])
    sites = {"beta": 90, "gap": 6, "sender_scale": 1, "sigma": 2, "effect": 0.3}
    return bn.simulate(MODEL, nodes, community=LABELS, **{name: unit * site for name, site in sites.items()})


def test_a_two_mode_fit_pairs_the_groups_and_answers_in_the_weights_units(tmp_path):
    compiled = []
    for unit in (1e-4, 1e6):
        net = two_mode(unit)
        fit = short_fit(net, MODEL, warmup=150, draws=200)
        compiled.append(compiling._executable.cache_info().misses)
        assert adjusted_rand_score(LABELS, fit.communities) == 1
        assert_near(fit, 0.3 * unit)
        posterior = fit.arviz_groups()["posterior"]
        for name, truth in {"gap": 6, "sigma": 2}.items():
            assert abs(posterior[name].mean() - truth * unit) < 4 * posterior[name].std() < truth * unit / 2
        if len(compiled) == 1:
            assert fit.predict(net.edges).sum() == pytest.approx(net.edges["weight"].sum(), rel=0.01)
            compiled[0] = compiling._executable.cache_info().misses
    assert compiled[0] == compiled[1]
    assert "sender(age)" in fit.summary()
    with pytest.raises(bn.InputError, match="one mode"):
        fit.predict([net.nodes[:2]])
    fit.save(tmp_path / "fit.nc")
    loaded = bn.load(tmp_path / "fit.nc")
    np.testing.assert_array_equal(loaded.predict(net.edges), fit.predict(net.edges))
    pd.testing.assert_frame_equal(loaded.effects, fit.effects)


def test_first_guesses_join_the_groups_of_both_modes():
    random, rows, columns = np.random.default_rng(0), np.arange(60) % 4, np.arange(40) % 4
    ties = 1 * (random.random((60, 40)) < np.where(rows[:, None] == columns, 0.6, 0.06))
    partitions = Partitions(bn.SBM(4).bind(bn.Network.from_adjacency(ties, two_mode=True))[1], 4)
    scores = [adjusted_rand_score(np.r_[rows, columns], partitions.spectral(random)) for _ in range(30)]
    assert np.median(scores) > 0.6


def test_the_verdict_samples_only_pairs_across_the_modes():
    net = bn.datasets.southern_women()
    sources, targets = bn.LSM().bind(net)[1].sample_pairs(200)
    assert net.can_tie(sources, targets).all()
    assert len({frozenset(pair) for pair in zip(sources, targets, strict=True)}) == 200


@pytest.mark.parametrize(
    ("model", "message"), [(bn.NESBM(2), "degree_corrected=True"), (bn.AME(reciprocity=True), "run one way")]
)
def test_models_with_no_meaning_for_two_modes_say_why(model, message):
    with pytest.raises(bn.InputError, match=message):
        bn.fit(bn.datasets.southern_women(), model)


def test_a_pair_covariate_is_saved_with_its_model(tmp_path):
    net = network(list("abcdef"))
    table = pd.DataFrame(np.arange(36).reshape(6, 6), list("fedcba"), list("abcdef"))
    fit = made_up(net, bn.LSM(covariates=[bn.Pair(table, "km"), bn.Pair(net, "earlier")]))
    fit.save(tmp_path / "fit.nc")
    loaded = bn.load(tmp_path / "fit.nc")
    assert loaded.model == fit.model
    pd.testing.assert_frame_equal(loaded.effects, fit.effects)


def test_exports_carry_communities_and_positions(tmp_path):
    net = network(list("fbdcae")).with_node_data(community=list("xxyyzz"))
    fit = made_up(net, bn.NESBM(2))
    fit.to_graphml(tmp_path / "fit.graphml")
    vertices = fit.to_igraph().get_vertex_dataframe().set_index("name")
    graphs = fit.to_networkx(), nx.read_graphml(tmp_path / "fit.graphml")
    for table in (vertices, *(pd.DataFrame.from_dict(dict(graph.nodes), "index") for graph in graphs)):
        assert table["community"].to_dict() == fit.communities.to_dict()
        assert table["community_attribute"].tolist() == list("xxyyzz")
        assert (table["community_probability"] == 1).all()
        np.testing.assert_allclose(table.loc[net.nodes, ["position_0", "position_1"]], fit.positions)


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
@pytest.mark.parametrize("ids", [[3, "3", "a", 4], [(0, 1), (0, 2), (1, 1), (1, 2)]])
def test_arviz_tells_apart_ids_of_any_type(ids):
    import arviz as az

    summary = az.summary(made_up(network(ids), bn.SBM(1, degree_corrected=True)).idata, var_names="sender")
    assert list(summary.index) == [f"sender[{node!r}]" for node in ids]


@pytest.mark.thorough
@pytest.mark.parametrize("covariates", [True, False])
@pytest.mark.parametrize("case", coverage.CASES)
def test_predictions_add_up_to_the_observed_total(case, covariates):
    net, model = coverage.simulated(case, 0)
    model = model if covariates else bn.SBM(2, degree_corrected=True, family=model.family)
    fit = short_fit(net, model, warmup=100, draws=200)
    totals = [drawn.sum() for drawn in fit.draws.replicates(fit.ties, range(400), 0)]
    expected = fit.row_scores(np.arange(net.n_nodes))[net.observed()].sum()
    assert abs(expected - fit.ties.outcome.sum()) < 2 * np.std(totals)
    assert abs(expected - np.mean(totals)) < 4.5 * np.std(totals) / np.sqrt(len(totals))
