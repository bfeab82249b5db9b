import numpy as np
import pytest
from numpyro import handlers
from numpyro.infer.util import log_density
from scipy import stats
from scipy.special import expit

import bayesnet as bn

LABELS = np.array([0, 1, 0, 2, 1, 0, 2])
ETA = np.array([[0, -1.0, 0.5], [2, 0, -3], [-2, 1, 0]])


def published_logits(sites, eta, directed):
    """The paper's formula, pair by pair."""
    z, receiver = sites["position"], sites.get("receiver", sites["sender"])
    logits = np.zeros((LABELS.size,) * 2)
    for i, k in enumerate(LABELS):
        for j, m in enumerate(LABELS):
            projections = z[i] @ z[j] / np.linalg.norm(z[[j] if directed else [i, j]], axis=1)
            logits[i, j] = (
                sites["beta"][k] + projections.mean()
                if k == m
                else eta[k, m] + sites["sender"][i] + receiver[j]
            )
    return logits


@pytest.mark.parametrize("directed", [True, False])
def test_the_program_is_the_published_model_with_its_priors(directed):
    random = np.random.default_rng(0)
    counted = ~np.eye(7, dtype=bool) if directed else np.triu(np.ones((7, 7), bool), 1)
    counted[0, 3] = False
    ties = (random.random((7, 7)) < 0.4) & counted
    net = bn.Network.from_adjacency(1 * (ties if directed else ties | ties.T), directed=directed).hide(
        [(0, 3)]
    )
    eta = ETA if directed else ETA + ETA.T
    sites = {
        "beta": random.normal(size=3),
        "sender": random.normal(size=7),
        "position": random.normal(size=(7, 2)),
    }
    sites |= (
        {"receiver": random.normal(size=7), "eta": eta[~np.eye(3, dtype=bool)]}
        if directed
        else {"eta": eta[np.triu_indices(3, 1)]}
    )
    shares = np.array([0.5, 0.3, 0.2])
    scales = {"beta": 4, "eta": 5, "sender": 5, "receiver": 5, "position": 3}
    expected = (
        stats.dirichlet.logpdf(shares, [10] * 3)
        + np.log(shares[LABELS]).sum()
        + sum(stats.norm.logpdf(value, 0, scales[name]).sum() for name, value in sites.items())
        + stats.bernoulli.logpmf(ties, expit(published_logits(sites, eta, directed)))[counted].sum()
    )
    program = bn.NESBM(3, priors=bn.Priors(within=4)).program(net)
    assert log_density(program, (), {}, sites | {"community": LABELS, "proportions": shares})[
        0
    ] == pytest.approx(expected, abs=1e-3)


def test_reciprocity_is_a_proper_distribution_over_the_pair():
    sites = {
        "beta": np.array([0.3]),
        "sender": np.array([0.5, -1]),
        "receiver": np.array([0.2, 0.9]),
        "reciprocity": 1.3,
    }
    model = bn.SBM(1, degree_corrected=True, learn_scales=False, reciprocity=True)

    def probability(there, back):
        net = bn.Network.from_adjacency(np.array([[0, there], [back, 0]]), directed=True)
        trace = handlers.trace(handlers.substitute(model.program(net), sites)).get_trace()
        return np.exp(
            sum(trace[name]["fn"].log_prob(trace[name]["value"]) for name in ("ties", "return_ties"))
        )

    weights = np.exp([[0, -0.5], [1.7, 1.7 - 0.5 + 1.3]])
    np.testing.assert_allclose(
        [[probability(i, j) for j in (0, 1)] for i in (0, 1)], weights / weights.sum(), rtol=1e-5
    )
    assert probability(np.nan, 1) == pytest.approx(weights[:, 1].sum() / weights.sum(), rel=1e-5)


def test_simulated_ties_have_the_block_rates():
    labels = np.arange(150) % 3
    net = bn.simulate(bn.SBM(3), 150, seed=1, beta=[1, 0, -1], eta=ETA, community=labels)
    assert net.node_data["community"].tolist() == labels.tolist()
    members = np.eye(3)[labels]
    pairs, rates = members.T @ net.observed() @ members, expit(ETA + np.diag([1, 0, -1]))
    errors = (members.T @ net.adjacency() @ members - pairs * rates) / np.sqrt(pairs * rates * (1 - rates))
    assert np.abs(errors).max() < 4


def test_simulation_follows_its_seed_and_direction():
    first, again, other = (bn.simulate(bn.NESBM(2), 30, seed, directed=False, beta=0) for seed in (4, 4, 5))
    assert not first.directed
    assert first.edges.equals(again.edges)
    assert not first.edges.equals(other.edges)
    assert set(first.node_data["community"]) == {0, 1}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bn.NESBM(0), "communities"),
        (lambda: bn.NESBM(2.5), "whole number"),
        (lambda: bn.LSM(dimensions=0), "dimensions"),
        (lambda: bn.Priors(position=-1), "position"),
        (lambda: bn.NESBM(2, priors={"position": 1}), "bn.Priors"),
        (lambda: bn.Model([bn.Blocks]), "instances"),
        (lambda: bn.simulate(bn.NESBM(2), 10, gamma=1), "beta, eta"),
        (lambda: bn.simulate(bn.NESBM(2), 10, beta=[1, 2, 3]), "shape"),
        (lambda: bn.simulate(bn.LSM(), 10, position_scale=-1), "outside the range"),
        (lambda: bn.simulate(bn.NESBM(2), 10, community=2), "0 to 1"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(bn.InputError, match=message):
        make()
