"""Many fits in one process, one after another and at once."""

import gc
import warnings
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import bayesnet as bn
from bayesnet import compiling
from bayesnet.fitting import fit_model
from bayesnet.models.ties import Ties
from bayesnet.process import one_thread
from tests.fits import MODEL, planted

SHORT = {"warmup": 10, "draws": 15, "chains": 2}


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_last_of_overlapping_fits_lifts_the_limit_on_threads():
    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), one_thread(), one_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before


def test_fits_in_threads_give_what_they_give_alone():
    def predictions(job):
        model, settings = job
        return fit_model(planted(), model, **settings).predict([("n01", "n07"), ("n30", "n02")])

    jobs = [(MODEL, SHORT), (MODEL, SHORT | {"seed": 1}), (bn.DeepWalk(4), {}), (bn.EMGC(4), {})]
    alone = list(map(predictions, jobs))
    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(predictions, jobs)), alone)
    assert warnings.filters == filters


def test_further_fits_compile_nothing_and_are_let_go():
    def compiled_and_alive(seeds):
        for seed in seeds:
            repr(fit_model(planted.__wrapped__(seed), MODEL, seed=seed, **SHORT))
        gc.collect()
        return compiling._ready.cache_info().misses, sum(type(one) is Ties for one in gc.get_objects())

    assert compiled_and_alive([0]) == compiled_and_alive(range(1, 6))


ODD = {
    "complete": nx.complete_graph(8),
    "star": nx.star_graph(7),
    "disconnected": nx.disjoint_union_all([nx.complete_graph(4), nx.path_graph(3), nx.empty_graph(1)]),
    "two nodes": nx.path_graph(2),
    "empty": nx.empty_graph(8),
}
SAMPLED = [bn.Auto(), bn.NESBM(2), bn.SBM(2), bn.LPM(), bn.LSM(), bn.LPCM(2), bn.AME(), bn.Stack([bn.SBM(2)])]
WALKS = [bn.DeepWalk(), bn.Node2Vec(), bn.EMGC(), bn.ComE(2), bn.GEMSEC(2)]
NEURAL = [bn.AFP, bn.RGCN, bn.GCN, bn.GAT, bn.GraphSAGE, bn.TransE, bn.DistMult, bn.ComplEx]
JOBS = [
    *((model, SHORT | {"sampler": sampler}) for model in SAMPLED for sampler in ("exact", "approximate")),
    *((model, {}) for model in [*WALKS, *(kind() for kind in NEURAL)]),
]


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("model", "settings"), JOBS, ids=[f"{one!r}{more.get('sampler', '')}" for one, more in JOBS]
)
def test_odd_networks_give_a_sound_result_or_a_clear_error(model, settings):
    with pytest.raises(bn.InputError, match=r"no ties|has none"):
        fit_model(ODD["empty"], model, **settings)
    for name in sorted(ODD.keys() - {"empty"}):
        fit = fit_model(ODD[name], model, **settings)
        chances = fit.predict(list(nx.complete_graph(ODD[name]).edges))
        assert ((chances >= 0) & (chances <= 1)).all() and repr(fit), name
        assert name != "complete" or chances.mean() > 0.7
