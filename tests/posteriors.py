"""Posteriors with made-up draws. What is tested here is how they are shown and kept, so no sampler is compiled."""

from functools import cache

import numpy as np

import bayesnet as bn
from bayesnet.diagnostics.verdict import Check, Verdict
from bayesnet.inference.plan import Effort
from bayesnet.models.draws import Draws
from bayesnet.models.sites import describe_sites

AWKWARD = ["<script>alert(1)</script>", "=1+1", "$x^$", "北京", "_under", "a & b"]
SHAPE = (2, 32)  # chains and draws


def made_up(net, model, labels=None, noise=0.1, **centres):
    """Draws scattered around `centres`, or around random values, with fixed labels."""
    random, expanded = np.random.default_rng(0), model.bind(net)[0]
    values = {}
    for name, site in describe_sites(expanded, net.n_nodes, net.directed).items():
        drawn = centres.get(name, random.normal(size=site.shape)) + noise * random.normal(
            size=SHAPE + site.shape
        )
        values[name] = np.float32(drawn if np.all(site.support(-np.ones(site.shape))) else np.abs(drawn))
    labels = np.arange(net.n_nodes) % expanded.communities if labels is None else labels
    labels = np.broadcast_to(labels, (*SHAPE, net.n_nodes)).astype(np.int32)
    draws = Draws(expanded, net.directed, values, labels, np.float32(random.normal(size=SHAPE)))
    effort = Effort(**dict.fromkeys(Effort._fields, 1) | {"sampler": "exact"})
    return bn.Posterior(
        net, model, Verdict([Check("R-hat of the log-likelihood", 1.004, 1.01, True)], draws), effort, 7
    )


def network(ids):
    """Two interleaved groups of a directed network. The first sends to the second, which never sends back."""
    group = np.arange(len(ids)) % 2
    rates = np.array([[0.8, 0.3], [0.0, 0.6]])[group[:, None], group]
    sources, targets = np.nonzero(np.random.default_rng(0).random(rates.shape) < rates)
    pairs = [(ids[source], ids[target]) for source, target in zip(sources, targets, strict=True)]
    return bn.Network.from_edges(pairs, directed=True, nodes=list(ids))


@cache
def awkward_fit():
    """Twelve nodes, of which "=1+1" is in the other community in a quarter of the draws."""
    net = network([*AWKWARD, *"pqrstu"]).hide([("p", "q")])
    labels = np.tile(np.arange(12) % 2, (*SHAPE, 1))
    labels[:, ::4, 1] = 0
    return made_up(net, bn.NESBM(2), labels, beta=np.array([1.5, 0.5]), eta=np.array([-1.0, -5.0]))
