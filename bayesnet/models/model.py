"""A model: community labels, a sum of terms and covariates, and a likelihood family."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array

from bayesnet.data import Network, as_network
from bayesnet.data.splits import MOST_LISTED_PAIRS, possible_keys
from bayesnet.errors import InputError, check_count, check_positive
from bayesnet.memory import check_memory
from bayesnet.method import Settings
from bayesnet.models.covariates import Covariate, Pair, as_covariates, covariate_columns
from bayesnet.models.design import Design, with_effects
from bayesnet.models.families import Bernoulli, Family, Side, as_family
from bayesnet.models.pairs import all_pairs, stack
from bayesnet.models.term import Factors, Nodes, Term, Values
from bayesnet.models.ties import Ties
from bayesnet.models.units import InUserUnits, Units

BYTES_A_MATRIX = 40  # for each pair: as given, both ways, and their preparation
STANDARDISING_PAIRS = 4_000_000


class BayesianModel:
    """Anything that can be spelled out as terms and a family."""

    def expand(self, directed: bool, two_mode: bool = False) -> Model:
        """The terms and family that this description stands for, on a network of this kind."""
        raise NotImplementedError

    def bind(self, net: Network) -> tuple[Model, Ties]:
        """What is compiled for this network, which holds no data, and the arrays that it runs on."""
        model = self.expand(net.directed, net.modes is not None)
        if matrices := sum(isinstance(covariate, Pair) for covariate in model.covariates):
            job = f"A covariate for all pairs of {net.n_nodes:,} nodes"
            check_memory(BYTES_A_MATRIX * matrices * net.n_nodes**2, job, "Leave out bn.Pair.")
        ties = Ties.of(net, model.family)
        if not model.covariates:
            return model, ties
        if ties.possible_pairs <= MOST_LISTED_PAIRS:
            pairs = np.divmod(possible_keys(net, ordered=True), net.n_nodes)
        else:
            pairs = ties.sample_pairs(STANDARDISING_PAIRS)
        design = Design.of(covariate_columns(model.covariates, net), *pairs)
        return replace(model, covariates=(), effects=len(design.names)), replace(ties, design=design)

    def program(self, data: Any) -> Callable[..., None]:
        """The model of this network as a plain NumPyro model, with its sites in the data's own units.

        Called with no arguments it is conditioned on the network's ties; with `ties=None` it draws them.
        """
        model, known = self.bind(as_network(data))
        units = Units.of(model, known)

        def program(ties: np.ndarray | None = known.outcome) -> None:
            with InUserUnits(units):
                model.sample(known, ties)

        return program


@dataclass(frozen=True, repr=False)
class Model(Settings, BayesianModel):
    """A sum of `terms` as the predictor of `family`, over nodes that each have one of `communities` labels.

    proportions ~ Dirichlet(concentration, ...), and community_i ~ Categorical(proportions).
    Each covariate's effect, for one standard deviation of it, is Normal(0, effect_scale^2).
    """

    terms: Sequence[Term]
    family: Family = Bernoulli()  # noqa: RUF009 (it is frozen)
    communities: int = 1
    concentration: float = 10.0
    covariates: Sequence[Covariate | str] = ()
    effect_scale: float = 2.5
    effects: int = field(default=0, kw_only=True)  # set by `bind`, which turns the covariates into arrays

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", tuple(self.terms))
        object.__setattr__(self, "family", as_family(self.family))
        object.__setattr__(self, "covariates", as_covariates(self.covariates))
        if not self.terms or not all(isinstance(term, Term) for term in self.terms):
            raise InputError(
                f"A model needs a list of one or more instances of bn.Term, not {self.terms}. "
                "Covariates go in covariates=."
            )
        try:
            hash(self.terms)
        except TypeError:
            raise InputError(
                "A term cannot be hashed. Declare one that holds arrays as a plain class, or with "
                "@dataclass(frozen=True, eq=False)."
            ) from None
        check_count("communities", self.communities)
        check_positive("concentration", self.concentration)
        check_positive("effect_scale", self.effect_scale)

    def expand(self, directed: bool, two_mode: bool = False) -> Model:
        if self.family.dyadic and not directed:
            network = "a two-mode network whose ties run one way" if two_mode else "an undirected network"
            raise InputError(f"Reciprocity has no meaning in {network}. Leave it out of the model.")
        return self

    def nodes(self, labels: Array, directed: bool) -> Nodes:
        """The whole network under these labels."""
        return Nodes(jnp.arange(labels.size), labels, self.communities, directed)

    def sample(self, known: Ties, ties: np.ndarray | None) -> None:
        """Declare every site, in standard units. `known` says which pairs are observed, and their covariates."""
        observed, size = known.observed, len(known.observed)
        factors, values = self.sample_parameters(self.nodes(self.sample_labels(size), known.directed))
        values |= known.units  # type: ignore[arg-type]
        features = jax.tree.map(jnp.asarray, known.design).rows(jnp.arange(size))
        predictor = with_effects(all_pairs(factors), values, features)

        def observe(name: str, mask: np.ndarray, back_tie: Array, back_observed: np.ndarray) -> Array:
            back = Side(predictor.T, back_tie, jnp.asarray(back_observed))
            law = self.family.law(values, self.family.link(values, mask * predictor, back))
            return mask * numpyro.sample(name, law.mask(mask.astype(bool)).to_event(2), obs=ties)

        nothing = np.zeros_like(observed)
        first = observed if known.directed and not self.family.dyadic else np.triu(observed)
        drawn = observe("ties", first, jnp.asarray(nothing), nothing)
        if self.family.dyadic:
            observe("return_ties", np.tril(observed), drawn.T, observed.T)

    def sample_labels(self, size: int) -> Array:
        if self.communities == 1:
            return jnp.zeros(size, int)
        prior = dist.Dirichlet(jnp.full(self.communities, self.concentration))
        proportions = numpyro.sample("proportions", prior)
        with numpyro.plate("node", size):
            return numpyro.sample("community", dist.Categorical(proportions))

    def sample_parameters(self, nodes: Nodes) -> tuple[list[Factors], Values]:
        """Declare the continuous sites: the terms' predictor, and the values of the family and the effects."""
        shares = [share for term in self.terms for share in term.factors(term.sample(nodes), nodes)]
        values = self.family.sample()
        if self.effects:
            with numpyro.plate("covariate", self.effects):
                values["effect"] = numpyro.sample("effect", dist.Normal(0.0, self.effect_scale))
        return stack(shares), values
