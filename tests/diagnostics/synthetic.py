"""Draws with a known answer, made without a sampler."""

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import ortho_group

from bayesnet.models.blocks import block_index, block_pairs
from bayesnet.models.draws import Draws
from bayesnet.models.sites import describe_sites
from bayesnet.models.ties import Ties

SIZE = 24
LABELS = np.repeat([0, 1, 2], [11, 8, 5])


def ties(directed=True):
    return Ties(csr_array((SIZE, SIZE), dtype=np.uint8), csr_array((SIZE, SIZE), dtype=bool), directed)


def noisy_draws(model, labels, directed=True, noise=0.1):
    """Independent noise around one random point, for (chain, draw, N) labels."""
    random, expanded = np.random.default_rng(0), model.expand(directed)
    values = {
        name: np.float32(
            2 * random.normal(size=site.shape) + noise * random.normal(size=labels.shape[:2] + site.shape)
        )
        for name, site in describe_sites(expanded, SIZE, directed).items()
    }
    values |= {name: np.exp(part) for name, part in values.items() if name.endswith(("scale", "spread"))}
    return Draws(
        expanded, directed, values, labels % expanded.communities, random.normal(size=labels.shape[:2])
    )


def disguise(draws):
    """Each chain of NE-SBM under its own community names, with each community turned its own way."""
    random = np.random.default_rng(1)
    values, labels = {name: part.copy() for name, part in draws.values.items()}, draws.labels.copy()
    senders, receivers = block_pairs(3, draws.directed)
    for chain, names in enumerate([[0, 1, 2], [1, 2, 0], [2, 0, 1], [1, 0, 2]]):
        names = np.array(names)
        turns = ortho_group.rvs(2, size=3, random_state=random)[labels[chain]]
        values["position"][chain] = np.einsum("snd,snde->sne", values["position"][chain], turns)
        labels[chain] = names[labels[chain]]
        values["beta"][chain][:, names] = draws.values["beta"][chain]
        values["eta"][chain][:, block_index(3, draws.directed)[names[senders], names[receivers]] - 3] = (
            draws.values["eta"][chain]
        )
    return draws._replace(values=values, labels=labels)
