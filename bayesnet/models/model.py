"""A model: community labels, a sum of terms and a likelihood family."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array

from bayesnet.data import as_network
from bayesnet.errors import InputError, check_count, check_positive
from bayesnet.models.families import Bernoulli, Side
from bayesnet.models.pairs import Ties, all_pairs, stack
from bayesnet.models.term import Factors, Nodes, Term, Values


class BayesianModel:
    """Anything that can be spelled out as terms and a family."""

    def expand(self, directed: bool) -> "Model":
        """The terms and family that this description stands for, on a directed network or not."""
        raise NotImplementedError

    def program(self, data: Any) -> Callable[..., None]:
        """The model of this network as a plain NumPyro model.

        Called with no arguments it is conditioned on the network's ties; with `ties=None` it draws them.
        """
        observed = Ties.of(as_network(data))
        model = self.expand(observed.directed)

        def program(ties: np.ndarray | None = observed.tie) -> None:
            model.sample(observed.observed, observed.directed, ties)

        return program


@dataclass(frozen=True)
class Model(BayesianModel):
    """A sum of `terms` as the predictor of `family`, over nodes that each have one of `communities` labels.

    proportions ~ Dirichlet(concentration, ...), and community_i ~ Categorical(proportions).
    """

    terms: Sequence[Term]
    family: Bernoulli = Bernoulli()  # noqa: RUF009 (it is frozen)
    communities: int = 1
    concentration: float = 10.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", tuple(self.terms))
        if not self.terms or not all(isinstance(term, Term) for term in self.terms):
            raise InputError(f"A model needs a list of one or more instances of bn.Term, not {self.terms}.")
        try:
            hash(self.terms)
        except TypeError:
            raise InputError(
                "A term cannot be hashed. Declare one that holds arrays as a plain class, or with "
                "@dataclass(frozen=True, eq=False)."
            ) from None
        check_count("communities", self.communities)
        check_positive("concentration", self.concentration)

    def expand(self, directed: bool) -> "Model":
        if self.family.dyadic and not directed:
            raise InputError(
                "Reciprocity has no meaning in an undirected network. Leave it out of the model."
            )
        return self

    def nodes(self, labels: Array, directed: bool) -> Nodes:
        """The whole network under these labels."""
        return Nodes(jnp.arange(labels.size), labels, self.communities, directed)

    def sample(self, observed: np.ndarray, directed: bool, ties: np.ndarray | None) -> Array:
        """Declare every site, and return the N x N ties, which are 0 where `observed` is."""
        labels = jnp.zeros(len(observed), int)
        if self.communities > 1:
            prior = dist.Dirichlet(jnp.full(self.communities, self.concentration))
            proportions = numpyro.sample("proportions", prior)
            with numpyro.plate("node", len(observed)):
                labels = numpyro.sample("community", dist.Categorical(proportions))
        factors, values = self.sample_parameters(self.nodes(labels, directed))
        predictor = all_pairs(factors)

        def observe(name: str, mask: np.ndarray, back_tie: Array, back_observed: np.ndarray) -> Array:
            logit = self.family.logit(
                values, predictor, Side(predictor.T, back_tie, jnp.asarray(back_observed))
            )
            law = dist.Bernoulli(logits=logit).mask(mask.astype(bool)).to_event(2)
            return mask * numpyro.sample(name, law, obs=ties)

        nothing = np.zeros_like(observed)
        if directed and not self.family.dyadic:
            return observe("ties", observed, jnp.asarray(nothing), nothing)
        upper = observe("ties", np.triu(observed), jnp.asarray(nothing), nothing)
        if not directed:
            return upper + upper.T
        return upper + observe("return_ties", np.tril(observed), upper.T, observed.T)

    def sample_parameters(self, nodes: Nodes) -> tuple[list[Factors], Values]:
        """Declare the continuous sites of the terms and the family: the predictor, and the family's values."""
        shares = [share for term in self.terms for share in term.factors(term.sample(nodes), nodes)]
        return stack(shares), self.family.sample()
