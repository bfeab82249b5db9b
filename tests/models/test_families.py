import jax
import numpy as np
import pytest
from numpyro.infer import Predictive
from numpyro.infer.util import log_density
from scipy import stats
from scipy.special import logsumexp

import bayesnet as bn
from bayesnet.models.densities import log_negative_binomial, log_poisson
from bayesnet.models.families import Side
from tests.posteriors import made_up

SIZE = 12
AGE = np.random.default_rng(1).normal(1970, 10, SIZE)
# Each family's law in SciPy, from the predictor and the sites in the user's units.
LAWS = {
    "poisson": lambda x, sites: stats.poisson(np.exp(x)),
    "negative_binomial": lambda x, sites: stats.nbinom(
        np.exp(x) / sites["dispersion"], 1 / (1 + sites["dispersion"])
    ),
    "negative_binomial_2": lambda x, sites: stats.nbinom(
        1 / sites["dispersion"], 1 / (1 + sites["dispersion"] * np.exp(x))
    ),
    "gaussian": lambda x, sites: stats.norm(x, sites["sigma"]),
}


def counts(weights=None):
    weights = (
        np.random.default_rng(0).negative_binomial(1, 0.03, (SIZE, SIZE)) if weights is None else weights
    )
    return bn.Network.from_adjacency(weights, directed=True).with_node_data(age=AGE).hide([(0, 1)])


def sites_of(fit):
    posterior = fit.arviz_groups()["posterior"]
    return {name: site.values.reshape(-1, *site.shape[2:]).astype(float) for name, site in posterior.items()}


def law_of(family, sites):
    """Of (draw, source, target), worked out by hand."""
    each = {name: site.reshape(-1, 1, 1) for name, site in sites.items()}
    sends = sites["sender"] + sites["effect"] * (AGE - AGE.mean())
    return LAWS[family](each["beta"] + sends[:, :, None] + sites["receiver"][:, None], each)


def fit_of(family):
    model = bn.SBM(1, degree_corrected=True, family=family, covariates=bn.Sender("age"))
    return made_up(
        counts(), model, beta=0.2, sender=np.linspace(-1, 1, SIZE), effect=0.4, dispersion=0.5, sigma=0.5
    )


@pytest.mark.parametrize("family", LAWS)
def test_predictions_follow_the_law_that_the_sites_in_idata_give(family):
    fit = fit_of(family)
    law, weights = law_of(family, sites_of(fit)), counts().adjacency().toarray()
    sources, targets = np.nonzero(counts().possible())
    means = law.mean().mean(0)[sources, targets]
    np.testing.assert_allclose(fit.expected(sources, targets), means, rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(fit.row_scores(sources)[range(sources.size), targets], means, 1e-4, 1e-3)
    pointwise = (law.logpdf if family == "gaussian" else law.logpmf)(weights)[:, sources, targets]
    found = fit.log_predictive(sources, targets, weights[sources, targets])
    np.testing.assert_allclose(found, logsumexp(pointwise, 0) - np.log(len(pointwise)), 1e-4, 1e-3)
    if family != "gaussian":
        np.testing.assert_allclose(
            fit.tie_probability(sources, targets), law.sf(0).mean(0)[sources, targets], 1e-4
        )


@pytest.mark.parametrize("family", LAWS)
def test_replicates_have_the_laws_mean_and_variance(family):
    fit, observed = fit_of(family), counts().observed()
    law = law_of(family, sites_of(fit))
    drawn = np.array(list(fit.draws.replicates(fit.ties, range(len(law.mean())), 0)))
    assert not drawn[:, ~observed].any()
    scores = ((drawn - law.mean()) / law.std())[:, observed].ravel()
    for moment in (scores, scores**2 - 1):
        assert abs(moment.mean()) < 4.5 * stats.sem(moment)


@pytest.mark.parametrize("family", ["negative_binomial", "gaussian"])
def test_the_program_takes_sites_in_the_users_units_and_has_the_documented_priors(family):
    fit, net = fit_of(family), counts()
    sites, weights = {name: site[:1] for name, site in sites_of(fit).items()}, net.adjacency().toarray()
    law, seen = law_of(family, sites), weights[net.observed()]
    origin, unit = (seen.mean(), seen.std()) if family == "gaussian" else (np.log(seen.mean()), 1)
    priors = {
        "beta": stats.norm(origin, 5 * unit),
        "effect": stats.norm(0, 2.5 * unit / AGE.std()),
        "sigma": stats.lognorm(1, scale=0.5 * unit),
        "dispersion": stats.lognorm(1.5, scale=seen.mean()),
    }
    for end in ("sender", "receiver"):
        priors |= {end: stats.norm(0, sites[f"{end}_scale"]), f"{end}_scale": stats.lognorm(0.5, scale=unit)}
    expected = sum(priors[name].logpdf(site).sum() for name, site in sites.items())
    expected += (law.logpdf if family == "gaussian" else law.logpmf)(weights)[0, net.observed()].sum()
    density = jax.jit(lambda sites: log_density(fit.model.program(net), (), {}, sites)[0])
    assert density({name: site[0] for name, site in sites.items()}) == pytest.approx(expected, rel=1e-5)


def test_the_program_simulates_what_predict_says():
    fit = fit_of("gaussian")
    drawn = Predictive(fit.model.program(counts()), sites_of(fit))(jax.random.key(0), ties=None)["ties"]
    totals = np.asarray(drawn * counts().observed()).sum((1, 2))
    assert abs(totals.mean() - fit.expected(*fit.ties.observed_pairs()).sum()) < 4.5 * stats.sem(totals)


def test_the_numpyro_kernel_takes_and_gives_sites_in_the_users_units():
    kernel, given = (
        bn.SweepKernel(fit_of("gaussian").model, counts()),
        {"beta": np.array([30.0]), "sigma": 12.0},
    )
    start = jax.jit(lambda key: kernel.init(key, 10, given, (), {}))(jax.random.key(0))
    assert (start.z["beta"][0], start.z["sigma"]) == pytest.approx((30, 12), rel=1e-5)
    assert np.abs(start.state.coordinates).max() < 3


def test_count_densities_keep_their_digits_at_any_size():
    random = np.random.default_rng(0)
    log_mean, shape = (
        np.float32(random.uniform(-5, 25, 5000)),
        np.float32(np.exp(random.uniform(-9, 4, 5000))),
    )
    mean = np.exp(log_mean, dtype=float)
    count = np.float32(random.poisson(mean * random.gamma(shape, 1 / shape)))
    # SciPy's own logpmf subtracts log gammas, and is out by 0.01 at these sizes even in double precision.
    expected = np.log(stats.nbinom.pmf(count.astype(float), shape.astype(float), shape / (shape + mean)))
    np.testing.assert_allclose(jax.jit(log_negative_binomial)(count, log_mean, shape), expected, atol=1e-3)
    count, modest = np.float32(random.poisson(mean)), mean < 1e4
    found = np.asarray(jax.jit(log_poisson)(count, log_mean))
    np.testing.assert_allclose(found[modest], stats.poisson.logpmf(count, mean)[modest], atol=0.01)


def test_reciprocity_is_right_at_any_logit():
    random = np.random.default_rng(0)
    logits = np.float32(random.choice([-120, -35, -1, 0, 2, 35, 120], (2, 400)))
    observed = np.float32(random.random((2, 400)) < 0.7)
    ties = observed * random.integers(2, size=(2, 400))
    outcomes = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    log_weights = outcomes @ logits + 1.3 * outcomes.prod(1)[:, None]
    allowed = ((outcomes[:, :, None] == ties) | (observed == 0)).all(1)
    some, every = logsumexp(log_weights, 0, allowed), logsumexp(log_weights, 0)
    shares = np.exp(np.where(allowed, log_weights - some, -np.inf)) - np.exp(log_weights - every)

    def total(logits):
        each = bn.Reciprocal().log_prob({"reciprocity": 1.3}, *map(Side, logits, ties, observed, strict=True))
        return each.sum(), each

    gradient, found = jax.jit(jax.grad(total, has_aux=True))(logits)
    np.testing.assert_allclose(found, some - every, atol=1e-4)
    np.testing.assert_allclose(gradient, outcomes.T @ shares, atol=1e-5)


def test_replicates_return_ties_as_reciprocity_says():
    fit = made_up(counts(), bn.SBM(1, reciprocity=True), noise=0, beta=-1, reciprocity=1.5)
    drawn, dyads = np.array(list(fit.draws.replicates(fit.ties, range(64), 0))), np.triu_indices(SIZE, 2)
    kinds = (2 * drawn + drawn.swapaxes(1, 2))[:, *dyads].ravel()
    weights = np.exp([0, -1, -1, -2 + 1.5])
    assert stats.chisquare(np.bincount(kinds), kinds.size * weights / weights.sum()).pvalue > 1e-5


def test_a_family_is_taken_by_name_class_or_instance():
    spellings = ["Negative binomial", "negative-binomial", bn.NegativeBinomial, bn.NegativeBinomial()]
    assert {bn.LSM(family=family) for family in spellings} == {bn.LSM(family="negative_binomial")}
    assert bn.LSM(family="poisson") != bn.LSM() == bn.LSM(family="bernoulli")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bn.SBM(2, family="gamma"), "Choose from: bernoulli, poisson"),
        (lambda: bn.SBM(2, family="poisson", reciprocity=True), "Reciprocity"),
        (lambda: bn.Gaussian(sigma=2), "bn.Learned"),
        (lambda: bn.LSM(family="poisson").bind(counts(np.eye(SIZE, k=2) * 2.5)), r"2.5 of the pair \(0, 2\)"),
        (lambda: bn.LSM(family="negative_binomial").bind(counts(-np.eye(SIZE, k=2))), "not a count"),
        (lambda: bn.LSM(family="gaussian").bind(counts(np.full((SIZE, SIZE), 3))), "nothing to explain"),
        (lambda: bn.LSM(family="gaussian").bind(counts(np.eye(SIZE, k=2) * 1e20)), "too large"),
        (lambda: fit_of("gaussian").tie_probability(np.array([0]), np.array([1])), "every pair has a weight"),
    ],
)
def test_what_a_family_cannot_take_is_refused(make, message):
    with pytest.raises(bn.InputError, match=message):
        make()


def test_users_are_told_when_a_count_family_suits_their_weights_poorly():
    with pytest.warns(bn.DataNotice, match="negative_binomial"):
        bn.LSM(family="poisson").bind(counts(np.eye(SIZE, k=2) * 50_000))
    model = fit_of("poisson").model
    level = {"sender": 0, "receiver": 0, "effect": 0}
    assert "times their real total" in made_up(counts(), model, beta=1, **level).summary()
    assert "times their real total" not in made_up(counts(), model, beta=0, **level).summary()
