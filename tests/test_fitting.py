import os
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import jax
import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import bayesnet as bn
from bayesnet import compiling
from bayesnet.crew import Crew
from bayesnet.inference.exact_run import ExactRun
from bayesnet.inference.finds import Finds
from bayesnet.inference.search import Search
from benchmarks.networks import REAL
from tests.fits import MODEL, NAMES, SIZE, TRUTH, default_fit, planted, short_fit


@pytest.mark.parametrize(
    ("data", "model", "settings", "message"),
    [
        (np.zeros((4, 4)), MODEL, {}, "no ties"),
        (nx.path_graph(4), bn.NESBM(5), {}, "at most 4"),
        (np.ones((3, 4)), MODEL, {}, "square"),
        (nx.path_graph(4), bn.NESBM, {}, "such as"),
        (nx.path_graph(4), bn.NESBM(2, reciprocity=True), {}, "undirected"),
        (nx.path_graph(4), MODEL, {"sampler": "nuts"}, "approximate, published"),
        (nx.path_graph(4), bn.SBM(2), {"sampler": "published"}, "NESBM without options"),
        (nx.path_graph(4), MODEL, {"draws": 0}, "draws"),
        (nx.path_graph(4), MODEL, {"chains": 2.5}, "chains"),
        (nx.path_graph(4), MODEL, {"draws": 10**13}, "memory"),
        (
            bn.Network.from_edges([(0, 1)], nodes=range(2_000_000), directed=True),
            MODEL,
            {"sampler": "exact"},
            "memory",
        ),
    ],
)
def test_bad_input_is_refused_before_sampling(monkeypatch, data, model, settings, message):
    monkeypatch.setattr(Crew, "map", lambda *_: pytest.fail("sampling began"))
    with pytest.raises(bn.InputError, match=message):
        bn.fit(data, model, **settings)


def test_a_run_cut_short_says_so_first():
    with pytest.warns(bn.ConvergenceWarning, match="Leave draws and warmup unset"):
        fit = bn.fit(planted(), MODEL, warmup=0, draws=3, progress=False)
    assert not fit.converged
    assert fit.summary().startswith("NOT CONVERGED")


def test_one_chain_is_never_called_converged():
    fit = short_fit(planted(), chains=1, warmup=100, draws=None)
    assert fit.diagnostics.index[~fit.diagnostics["passed"]].tolist() == ["number of independent chains"]


def test_hidden_pairs_leave_no_trace():
    random = np.random.default_rng(3)
    sources = random.choice(SIZE, 20, replace=False)
    targets = (sources + random.integers(1, SIZE, 20)) % SIZE
    pairs = [(NAMES[i], NAMES[j]) for i, j in zip(sources, targets, strict=True)]
    flipped = planted().adjacency().toarray()
    flipped[sources, targets] = 1 - flipped[sources, targets]
    nets = planted(), bn.Network.from_adjacency(flipped, directed=True, nodes=NAMES)
    first, second = (short_fit(net.hide(pairs)).predict(pairs) for net in nets)
    np.testing.assert_array_equal(first, second)


def test_another_seed_or_network_of_the_size_compiles_nothing():
    first = short_fit(planted())
    compiled = compiling._executable.cache_info().misses
    second = short_fit(planted(1).hide([NAMES[:2]]), seed=1, draws=70, chains=3)
    assert compiling._executable.cache_info().misses == compiled
    assert first.draws.log_likelihood[0, 0] != second.draws.log_likelihood[0, 0]


def test_the_users_jax_settings_neither_change_nor_matter():
    before = dict(jax.config.values)
    plain = short_fit(planted())
    compiling._executable.cache_clear()
    with jax.enable_x64(True), jax.numpy_rank_promotion("raise"):
        strict = short_fit(planted())
    np.testing.assert_array_equal(plain.draws.log_likelihood, strict.draws.log_likelihood)
    assert dict(jax.config.values) == before


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs a way to limit the cores")
def test_one_seed_gives_one_result_on_one_core_or_all():
    script = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "from tests.fits import *; print(short_fit(planted()).draws.values['position'].tobytes().hex())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[1], env=environment, text=True
    )
    assert output.strip() == short_fit(planted()).draws.values["position"].tobytes().hex()


def test_ctrl_c_stops_every_chain(monkeypatch):
    report, reports = Crew.report, iter(range(10**9))

    def interrupt_once(crew, sweeps):
        if next(reports) == 5:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        report(crew, sweeps)

    monkeypatch.setattr(Crew, "report", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        short_fit(planted(), warmup=10**6)
    for worker in threading.enumerate():
        if worker.name.startswith("bayesnet"):
            worker.join(60)
            assert not worker.is_alive()


def test_the_published_sampler_finds_the_communities():
    fit = short_fit(planted(), sampler="published", warmup=200)
    assert adjusted_rand_score(TRUTH, fit.communities) == 1


@pytest.mark.parametrize(
    ("graph", "model"),
    [
        (nx.star_graph(9), bn.SBM(2)),
        (nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(5)), bn.NESBM(8)),
        (nx.disjoint_union(nx.complete_graph(3), nx.empty_graph(1)), bn.NESBM(1, dimensions=1)),
    ],
)
def test_odd_networks_give_finite_results(graph, model):
    fit = short_fit(graph, model)
    assert np.isfinite(fit.membership).all(axis=None)
    assert 0 < fit.predict([(1, len(graph) - 1)])[0] < 1
    assert fit.predict([(1, 3)]) == pytest.approx(fit.predict([(3, 1)]), abs=1e-6)
    assert len(fit.top_links(100)) == len(list(nx.non_edges(graph)))
    assert "nan" not in fit.summary()


def test_nothing_is_spent_on_tempering_where_there_is_one_mode():
    assert default_fit().converged
    assert default_fit().effort.rungs == 1


def test_a_ladder_that_never_turned_over_is_not_converged(monkeypatch):
    monkeypatch.setattr(ExactRun, "_ladder_size", lambda _: 30)
    monkeypatch.setattr(Search, "scout", lambda search, scout=Search.scout: scout(search) or True)
    monkeypatch.setattr(Finds, "contested", True)
    fit = short_fit(planted(), warmup=10, draws=10)
    assert fit.effort.rungs == 30
    assert not fit.diagnostics.loc["least number of states that came down a ladder", "passed"]


@pytest.mark.thorough
def test_ladders_that_have_yet_to_meet_a_heavy_mode_are_not_converged(shared_data):
    # Long runs give each of two modes about half. All chains start in one, and can stay for 2,000 iterations.
    net = REAL["sampson"].read(shared_data).net
    with warnings.catch_warnings(action="ignore", category=bn.ConvergenceWarning):
        fit = bn.fit(net, bn.NESBM(3), progress=False)
    assert fit.modes[0].weight < 0.7 or not fit.converged
