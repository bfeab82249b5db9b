"""Likelihoods of ties given the linear predictor."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from jax import Array

from bayesnet.models.term import Values

LOGIT_LIMIT = 30.0  # keeps a product of two odds inside float32


class Side(NamedTuple):
    """One direction of a set of pairs. The three arrays broadcast together."""

    predictor: Array
    tie: Array  # 0 where unobserved
    observed: Array


@jax.custom_jvp
def softplus(x: Array) -> Array:
    """log(1 + e^x), several times quicker on a CPU than `jax.nn.softplus`."""
    return jnp.maximum(x, 0) + jnp.log(1 + jnp.exp(-jnp.abs(x)))


softplus.defjvps(lambda tangent, _, x: tangent / (1 + jnp.exp(-x)))


@dataclass(frozen=True)
class Bernoulli:
    """Independent ties, with the predictor as their logit."""

    dyadic: ClassVar[bool] = False  # whether i -> j and j -> i depend on each other

    def sample(self) -> Values:
        """Declare the family's own sites."""
        return {}

    def logit(self, values: Values, predictor: Array, back: Side) -> Array:
        """The log odds of i -> j, given what is known of j -> i."""
        return predictor

    def log_prob(self, values: Values, *sides: Side) -> Array:
        """The joint log probability of what is observed on these sides of each pair."""
        first, *rest = (
            side.tie * side.predictor - side.observed * softplus(side.predictor) for side in sides
        )
        return sum(rest, first)


@dataclass(frozen=True)
class Reciprocal(Bernoulli):
    """P(y_ij, y_ji) proportional to exp(y_ij x_ij + y_ji x_ji + reciprocity y_ij y_ji)."""

    scale: float = 2.5

    dyadic = True

    def sample(self) -> Values:
        return {"reciprocity": numpyro.sample("reciprocity", dist.Normal(0.0, self.scale))}

    def logit(self, values: Values, predictor: Array, back: Side) -> Array:
        unknown = softplus(back.predictor + values["reciprocity"]) - softplus(back.predictor)
        return predictor + jnp.where(back.observed, values["reciprocity"] * back.tie, unknown)

    def log_prob(self, values: Values, *sides: Side) -> Array:
        there, back = sides
        odds, odds_back = (jnp.exp(jnp.minimum(side.predictor, LOGIT_LIMIT)) for side in sides)
        mutual = jnp.exp(values["reciprocity"])
        # Sum over the outcomes that the data allow: an unobserved side allows both.
        absent, absent_back = 1 - there.tie, 1 - back.tie
        present = (1 - there.observed + there.tie) * odds
        present_back = (1 - back.observed + back.tie) * odds_back
        allowed = absent * (absent_back + present_back) + present * (absent_back + present_back * mutual)
        return jnp.log(allowed / (1 + odds_back + odds * (1 + odds_back * mutual)))
