"""What every sampler is given, and what it hands back."""

from typing import Any, NamedTuple

import numpy as np
from numpyro.infer.util import log_density
from scipy.special import expit, logit

import bayesnet as bn
from bayesnet.models.blocks import block_pairs
from bayesnet.models.draws import Draws
from bayesnet.models.ties import Ties

type Sites = dict[str, Any]  # under the names of `model.program`


class Sampled(NamedTuple):
    probabilities: np.ndarray  # (chain, draw, pair)
    seconds: dict[str, float]  # CPU, of all chains: compile, warmup, sampling and any other stage


class Task(NamedTuple):
    net: bn.Network
    model: Any
    labels: Any  # the true ones, if the network is simulated
    pairs: tuple[np.ndarray, np.ndarray]
    chains: int
    warmup: Any  # None leaves it to our own samplers
    draws: int
    seed: int

    @property
    def ties(self) -> Ties:
        return Ties.of(self.net)

    def probabilities(self, draws: Draws) -> np.ndarray:
        return expit(draws.logits(self.ties, *self.pairs), dtype=float)

    def peer_probabilities(self, sites: Sites) -> np.ndarray:
        """From a peer's draws of our own model, which lead with (chain, draw)."""
        labels = sites["community"]
        values = {name: part for name, part in sites.items() if name not in ("community", "proportions")}
        model = self.model.expand(True)
        return self.probabilities(Draws(model, True, values, labels, np.zeros(labels.shape[:2])))

    def peer_start(self, chain: int) -> Sites:
        """The true labels, with their block densities so that the first scan does not scatter them."""
        size, count = self.net.n_nodes, self.model.communities
        member, ties = np.eye(count)[self.labels], self.ties
        levels = logit((member.T @ ties.tie @ member + 0.5) / (member.T @ ties.observed @ member + 1))
        random = np.random.default_rng([self.seed, chain])
        return {
            "community": self.labels,
            "proportions": np.full(count, 1 / count),
            "beta": np.diag(levels),
            "eta": levels[block_pairs(count, True)],
            "sender": random.normal(0, 0.1, size),
            "receiver": random.normal(0, 0.1, size),
            "position": random.normal(0, 0.5, (size, self.model.dimensions)),
        }

    def check_same_model(self, sites: Sites, claimed: float) -> None:
        """Refuse a peer's spelling of the model unless it has our program's log density at `sites`."""
        ours = log_density(self.model.program(self.net), (), {}, sites)[0]
        np.testing.assert_allclose(claimed, ours, rtol=1e-4, err_msg="The peer's model is not ours.")
