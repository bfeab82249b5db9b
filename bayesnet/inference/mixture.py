"""LPCM's labels, which enter only the positions' prior, and so can be summed out of a trajectory.

Drawn in turn, labels and positions hold each other in place: a node is pulled to its centre, and then belongs
there. Given the proportions the labels are independent, so the sum costs little.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from bayesnet.inference.label_move import uses_likelihood
from bayesnet.inference.noise import gumbel
from bayesnet.inference.target import Heat, State, Target
from bayesnet.models.blocks import Intercept
from bayesnet.models.geometry import ClusteredDistance
from bayesnet.models.sociality import Sociality
from bayesnet.models.term import Nodes, Values


def is_mixture(target: Target) -> bool:
    """A user's term may have its own use for the labels, so a model with one is left to the label move."""
    # In a plane, chains with summed labels settle in different folds far more often.
    if any(term.can_fold for term in target.model.terms):
        return False
    others = {type(term) for term in target.model.terms} - {Intercept, Sociality}
    return others == {ClusteredDistance} and target.model.communities > 1 and not uses_likelihood(target)


class Mixture(NamedTuple):
    target: Target
    log_shares: Array  # (K,) of the proportions
    log_weights: Array  # (K, N) those, or all on a node's own label while labels are held

    @classmethod
    def draw(cls, key: Array, state: State, target: Target, heat: Heat, hold_labels: Array) -> Mixture:
        """With proportions from their Dirichlet conditional."""
        membership = target.nodes(state.labels).membership
        log_shares = jax.nn.log_softmax(jax.random.loggamma(key, heat.concentration + membership.sum(1)))
        return cls(target, log_shares, jnp.where(hold_labels, jnp.log(membership), log_shares[:, None]))

    @property
    def stand_ins(self) -> Nodes:
        """Communities of the expected sizes. A mass may follow these, and not labels that are summed out."""
        places = (jnp.arange(self.target.size) + 0.5) / self.target.size
        return self.target.nodes((places[:, None] > jnp.cumsum(jnp.exp(self.log_shares))[:-1]).sum(1))

    def log_priors(self, parts: Values) -> Values:
        """The positions', up to a constant."""
        return {"position": jax.nn.logsumexp(self._scores(parts), 0)}

    def draw_labels(self, key: Array, state: State) -> State:
        scores = self._scores(self.target.split(state.coordinates))
        luck = gumbel(jax.random.uniform(key, scores.shape, minval=2.0**-24))
        return state._replace(labels=jnp.argmax(scores + luck, 0))

    def _scores(self, parts: Values) -> Array:
        """The log weight of each label for each node. The normals are read from the model's declaration."""
        target, count = self.target, self.log_shares.size
        one_of_each = Nodes(jnp.zeros(count, int), jnp.arange(count), count, target.directed)
        own = {name: parts[name][..., one_of_each.index] for name in target.node_sites}
        prior = target.evaluate(parts | own, one_of_each)[0].priors["position"]
        # A dimension at a time, with the nodes last: the prior's own `log_prob` takes eight times as long.
        squares = sum(
            (along - mean[:, None]) ** 2 for along, mean in zip(parts["position"], prior.mean.T, strict=True)
        )
        variance = prior.variance[:, :1]
        return self.log_weights - (squares / variance + len(parts["position"]) * jnp.log(variance)) / 2
