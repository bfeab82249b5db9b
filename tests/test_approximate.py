"""Whole approximate fits. One network is past the size at which results work with all pairs."""

import tracemalloc
from functools import cache

import igraph
import numpy as np
import pytest

import bayesnet as bn
from bayesnet.data.louvain import seeded_igraph
from bayesnet.diagnostics.approximate_verdict import judge_approximate
from bayesnet.evaluation.metrics import nmi
from bayesnet.inference.patterns import count_communities
from bayesnet.inference.samplers import choose_sampler
from bayesnet.links import likeliest_unknown
from bayesnet.models.ties import Ties
from bayesnet.plot.style import off_screen
from tests import posteriors
from tests.fits import MODEL, TRUTH, default_fit, planted, short_fit

SIZES = [1200, 900, 600]


@cache
def blocks(sizes=tuple(SIZES), directed=True):
    rates = (1 + 9 * np.eye(len(sizes))) / sum(sizes) * (1 if directed else 2)
    with seeded_igraph(0):
        return bn.Network.from_igraph(igraph.Graph.SBM(rates.tolist(), list(sizes), directed=directed))


@cache
def large_fit():
    return short_fit(blocks(), bn.SBM(3, degree_corrected=True), warmup=30, draws=60)


def test_auto_is_exact_where_that_is_affordable():
    picks = [choose_sampler("auto", MODEL, *size) for size in ((1490, False), (1490, True), (7000, False))]
    assert picks == ["exact", "approximate", "approximate"]
    assert choose_sampler("exact", MODEL, 7000, False) == "exact"


def test_it_agrees_with_the_exact_sampler():
    exact, fit = default_fit(), bn.fit(planted(), MODEL, sampler="approximate", progress=False)
    assert fit.converged and fit.approximate and not exact.approximate
    assert nmi(TRUTH, fit.communities) == pytest.approx(1)
    truth, ours = (one.draws.logits(one.ties, *one.ties.sample_pairs(200)) for one in (exact, fit))
    # At the least ESS that the two verdicts allow, a mean's standard error is 0.11 deviations.
    assert np.median(np.abs(ours.mean((0, 1)) - truth.mean((0, 1))) / truth.std((0, 1))) < 0.15
    assert np.median(ours.std((0, 1)) / truth.std((0, 1))) == pytest.approx(1, abs=0.15)


def test_a_large_network_s_blocks_and_their_rates_are_found():
    fit = large_fit()
    assert nmi(np.repeat(range(3), SIZES), fit.communities) > 0.75
    assert fit.draws.values["sender_scale"].min() > 0.05, "with no spread of degrees to hold it, it collapsed"
    total = fit.expected(*fit.ties.sample_pairs(20_000)) * fit.ties.possible_pairs
    assert abs(total.mean() - blocks().n_edges) < 4 * (
        total.std() / np.sqrt(total.size) + blocks().n_edges ** 0.5
    )


def test_it_says_that_it_is_approximate_wherever_it_is_shown(tmp_path):
    fit = large_fit()
    fit.save(tmp_path / "fit.nc")
    loaded = bn.load(tmp_path / "fit.nc")
    loaded.report(tmp_path / "report.html")
    for text in (repr(fit), fit._repr_html_(), (tmp_path / "report.html").read_text()):
        assert "fit is approximate" in text
    assert "2,000 nodes with most ties" in (tmp_path / "report.html").read_text()
    assert loaded.idata.posterior.attrs["sampler"] == "approximate"
    np.testing.assert_allclose(
        loaded.predict([(0, 5), (2600, 7)]), fit.predict([(0, 5), (2600, 7)]), rtol=1e-5
    )


@pytest.mark.parametrize("name", ["circle", "positions", "node_effects", "block_rates", "roc"])
def test_figures_of_a_large_network_say_that_they_show_a_part(name):
    with off_screen():
        ax = getattr(bn.plot, name)(posteriors.made_up(blocks(), bn.LPCM(2, degree_corrected=True)))
    assert ",000" in ax.get_title() + ax.get_title("right")


def test_chains_that_drift_or_differ_are_not_converged():
    draws, ties = large_fit().draws, large_fit().ties
    trace, labels = draws.log_likelihood, draws.labels.copy()
    labels[0, :, :300] = (labels[0, :, :300] + 1) % 3
    faults = {
        "relative drift": draws._replace(log_likelihood=trace * np.linspace(1.02, 1, trace.shape[1])),
        "relative gap": draws._replace(log_likelihood=trace * [[1], [1.03]]),
        "share of nodes": draws._replace(labels=labels),
    }
    for words, faulty in faults.items():
        failed = [[check.name for check in judge_approximate(one, ties).failures] for one in (draws, faulty)]
        assert [words in " ".join(names) for names in failed] == [False, True]


def test_few_and_many_pairs_are_predicted_alike():
    net = blocks().with_node_data(age=np.arange(sum(SIZES)) % 47)
    fit = posteriors.made_up(net, bn.LPCM(2, reciprocity=True, covariates=[bn.Sender("age")]))
    targets, sources = net.locate(net.edges)
    many = fit.expected(sources, targets)
    np.testing.assert_allclose(fit.expected(sources[:50], targets[:50]), many[:50], rtol=1e-4)
    core = fit.ties.core
    np.testing.assert_allclose(
        fit.core_means[3, 4:], fit.expected(core[4:] * 0 + core[3], core[4:]), rtol=1e-3
    )


def test_the_shortlist_finds_what_scoring_all_pairs_does():
    fit = large_fit()
    everything = fit.draws.mean_matrix(fit.ties)
    best = set(zip(*likeliest_unknown(fit.network, everything.__getitem__, 50, None), strict=True))
    assert len(best & set(zip(*fit.network.locate(fit.top_links(50)), strict=True))) >= 48


def test_leave_one_out_covers_a_sample_of_the_core():
    fit = large_fit()
    with pytest.warns(bn.DataNotice, match="2,000 nodes"):
        found = fit.loo()
    core = fit.ties.among(fit.ties.core)
    chances = fit.core_means[core.observed > 0]
    entropies = np.where(core.tie[core.observed > 0], np.log(chances), np.log1p(-chances))
    assert abs(found.elpd - entropies.mean() * found.n_data_points) < 4 * found.se


def test_results_form_nothing_of_all_pairs(tmp_path):
    net = blocks((30_000, 30_000))
    fit = posteriors.made_up(net, bn.SBM(2))
    tracemalloc.start()
    with off_screen():
        (
            repr(fit),
            fit.top_links(3, source=7),
            fit.idata,
            bn.plot.coassignment(fit),
            bn.plot.adjacency(fit),
        )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < net.n_nodes**2 / 4


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("sizes", [(2500,), (1500, 1000), (600,) * 4])
def test_communities_are_counted_without_a_dense_matrix(sizes, directed):
    assert count_communities(Ties.of(blocks(sizes, directed)), 24) == len(sizes)


def test_a_job_that_cannot_fit_is_refused_with_what_would():
    with pytest.raises(bn.InputError, match='sampler="approximate" needs about'):
        bn.fit(blocks((30_000, 30_000)), bn.SBM(2), sampler="exact")
    with pytest.raises(bn.InputError, match=r"draws=\d+ would fit"):
        bn.fit(blocks(), bn.AME(), draws=10**9)


def test_a_stopped_run_goes_on_to_the_same_draws(tmp_path):
    settings = {"sampler": "approximate", "warmup": 10}
    short_fit(planted(), draws=5, checkpoint=tmp_path / "run.nc", **settings)
    resumed = short_fit(planted(), draws=12, checkpoint=tmp_path / "run.nc", **settings)
    unbroken = short_fit(planted(), draws=12, **settings)
    np.testing.assert_array_equal(resumed.draws.log_likelihood, unbroken.draws.log_likelihood)
