"""Likelihoods of ties given the linear predictor."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array
from scipy.special import expit

from bayesnet.errors import InputError, check_positive
from bayesnet.method import Settings
from bayesnet.models.densities import HALF_LOG_TAU, log_dyad, log_negative_binomial, log_poisson, softplus
from bayesnet.models.scales import Learned, sample_scale
from bayesnet.models.term import Values

LARGEST_LOG_MEAN = 42.0  # past this a count fits no integer type


class Side(NamedTuple):
    """One direction of a set of pairs. The three arrays broadcast together."""

    predictor: Array
    tie: Array  # 0 or 1, or the weight; 0 where unobserved
    observed: Array


@dataclass(frozen=True, repr=False)
class Family(Settings):
    """The law of a pair's outcome. `values` holds the family's sites, and what `units` gave."""

    outcome: ClassVar[str]  # "binary", "count" or "real"
    dyadic: ClassVar[bool] = False  # whether i -> j and j -> i depend on each other

    def units(self, mean: float, deviation: float) -> dict[str, float]:
        """The `origin` and `unit` of the predictor that make the priors suit observed weights with these moments."""
        return {}

    def site_units(self, origin: float, unit: float) -> dict[str, float]:
        """What to multiply the family's own sites by, to have them in the weights' units."""
        return {}

    def sample(self) -> Values:
        """Declare the family's own sites."""
        return {}

    def link(self, values: Values, predictor: Array, back: Side) -> Array:
        """The log odds, log mean or mean of i -> j, given what is known of j -> i."""
        return values["origin"] + values["unit"] * predictor

    def mean(self, linked: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def law(self, values: Values, linked: Array) -> dist.Distribution:
        raise NotImplementedError

    def draw(self, random: np.random.Generator, values: dict[str, Any], linked: np.ndarray) -> np.ndarray:
        """Outcomes from `law`. JAX's own counts are 32-bit, and inexact long before they overflow."""
        raise NotImplementedError

    def log_density(self, values: Values, linked: Array, outcome: Array) -> Array:
        return self.law(values, linked).log_prob(outcome)

    def log_prob(self, values: Values, *sides: Side) -> Array:
        """The joint log probability of what is observed on these sides of each pair."""
        first, *rest = (
            # An unobserved pair's predictor must not overflow, since 0 times infinity is not 0.
            side.observed
            * self.log_density(values, self.link(values, side.observed * side.predictor, side), side.tie)
            for side in sides
        )
        return sum(rest, first)

    def tally(self, outcome: Array) -> Array:
        """What `information` needs summed over pairs."""
        return outcome

    def information(self, total: Array, pairs: Array) -> Array:
        """Rough Fisher information about a predictor that is common to `pairs` pairs."""
        return total


@dataclass(frozen=True, repr=False)
class Bernoulli(Family):
    """Independent ties, with the predictor as their logit. Weights are not modelled."""

    outcome = "binary"

    def link(self, values: Values, predictor: Array, back: Side) -> Array:
        return predictor

    def mean(self, linked: np.ndarray) -> np.ndarray:
        return expit(linked, dtype=float)

    def law(self, values: Values, linked: Array) -> dist.Distribution:
        return dist.Bernoulli(logits=linked)

    def draw(self, random: np.random.Generator, values: dict[str, Any], linked: np.ndarray) -> np.ndarray:
        return (random.random(linked.shape, np.float32) < expit(linked)).view(np.uint8)

    def log_prob(self, values: Values, *sides: Side) -> Array:
        first, *rest = (
            side.tie * side.predictor - side.observed * softplus(side.predictor) for side in sides
        )
        return sum(rest, first)

    def information(self, total: Array, pairs: Array) -> Array:
        return total * (pairs - total) / jnp.maximum(pairs, 1)


@dataclass(frozen=True, repr=False)
class Reciprocal(Bernoulli):
    """P(y_ij, y_ji) proportional to exp(y_ij x_ij + y_ji x_ji + reciprocity y_ij y_ji)."""

    scale: float = 2.5

    dyadic = True

    def __post_init__(self) -> None:
        check_positive("scale", self.scale)

    def sample(self) -> Values:
        return {"reciprocity": numpyro.sample("reciprocity", dist.Normal(0.0, self.scale))}

    def link(self, values: Values, predictor: Array, back: Side) -> Array:
        unknown = softplus(back.predictor + values["reciprocity"]) - softplus(back.predictor)
        return predictor + jnp.where(back.observed, values["reciprocity"] * back.tie, unknown)

    def log_prob(self, values: Values, *sides: Side) -> Array:
        there, back = sides
        return log_dyad(values["reciprocity"], there.predictor, back.predictor, there[1:], back[1:])


@dataclass(frozen=True, repr=False)
class Poisson(Family):
    """Counts, with the predictor as their log mean. A pair without a tie has the count 0."""

    outcome = "count"

    def units(self, mean: float, deviation: float) -> dict[str, float]:
        return {"origin": np.log(mean) if mean else 0.0, "unit": 1.0}

    def mean(self, linked: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(linked, LARGEST_LOG_MEAN), dtype=float)

    def law(self, values: Values, linked: Array) -> dist.Distribution:
        return dist.Poisson(jnp.exp(jnp.minimum(linked, LARGEST_LOG_MEAN)))

    def draw(self, random: np.random.Generator, values: dict[str, Any], linked: np.ndarray) -> np.ndarray:
        return random.poisson(self.mean(linked))

    def log_density(self, values: Values, linked: Array, outcome: Array) -> Array:
        return log_poisson(outcome, linked)


@dataclass(frozen=True, repr=False)
class NegativeBinomial(Poisson):
    """Counts with variance mean * (1 + dispersion) or, if `quadratic`, mean * (1 + dispersion * mean).

    The quadratic form charges little for a mean that is far too high, so on a sparse network its expected
    counts can add up to many times the observed total. `dispersion` is that site's prior, and without
    `quadratic` it is in units of the mean observed count.
    """

    dispersion: Learned = Learned(1.0, 1.5)  # noqa: RUF009 (it is frozen)
    quadratic: bool = False

    def __post_init__(self) -> None:
        _check_learned("dispersion", self.dispersion)

    def site_units(self, origin: float, unit: float) -> dict[str, float]:
        return {} if self.quadratic else {"dispersion": np.exp(origin)}

    def sample(self) -> Values:
        return {"dispersion": jnp.asarray(sample_scale("dispersion", self.dispersion))}

    def law(self, values: Values, linked: Array) -> dist.Distribution:
        return dist.NegativeBinomial2(super().law(values, linked).mean, self._shape(jnp, values, linked))

    def draw(self, random: np.random.Generator, values: dict[str, Any], linked: np.ndarray) -> np.ndarray:
        shape = self._shape(np, values, linked)
        luck = random.gamma(shape, 1 / shape, linked.shape)
        return super().draw(random, values, linked + np.log(luck + 1e-300))

    def log_density(self, values: Values, linked: Array, outcome: Array) -> Array:
        return log_negative_binomial(outcome, linked, self._shape(jnp, values, linked))

    def _shape(self, arrays: Any, values: dict[str, Any], linked: Any) -> Any:
        """Of the gamma law that scatters the Poisson means. `arrays` is NumPy or its JAX twin."""
        size = 1 if self.quadratic else arrays.exp(arrays.clip(linked - values["origin"], -40, 40))
        return size / values["dispersion"]

    def tally(self, outcome: Array) -> Array:
        return outcome / (1 + outcome / 2)  # however large a count is, it says only so much


@dataclass(frozen=True, repr=False)
class Gaussian(Family):
    """Real weights around the predictor. A pair without a tie has the weight 0, unless it is unobserved.

    `sigma` is the prior of the noise, in standard deviations of the observed weights.
    """

    sigma: Learned = Learned(0.5, 1.0)  # noqa: RUF009 (it is frozen)

    outcome = "real"

    def __post_init__(self) -> None:
        _check_learned("sigma", self.sigma)

    def units(self, mean: float, deviation: float) -> dict[str, float]:
        if not (mean or deviation):
            return {"origin": 0.0, "unit": 1.0}
        if deviation <= 1e-4 * abs(mean):
            raise InputError(
                f"The weights of all observed pairs are {mean:g} or nearly so, which leaves the Gaussian "
                "family nothing to explain. If their small differences matter, subtract a constant."
            )
        return {"origin": mean, "unit": deviation}

    def site_units(self, origin: float, unit: float) -> dict[str, float]:
        return {"sigma": unit}

    def sample(self) -> Values:
        return {"sigma": jnp.asarray(sample_scale("sigma", self.sigma))}

    def mean(self, linked: np.ndarray) -> np.ndarray:
        return linked.astype(float)

    def law(self, values: Values, linked: Array) -> dist.Distribution:
        return dist.Normal(linked, values["unit"] * values["sigma"])

    def draw(self, random: np.random.Generator, values: dict[str, Any], linked: np.ndarray) -> np.ndarray:
        return random.normal(linked, values["unit"] * values["sigma"])

    def log_density(self, values: Values, linked: Array, outcome: Array) -> Array:
        error = (outcome - linked) * (1 / values["unit"]) * (1 / values["sigma"])
        return -0.5 * error**2 - (jnp.log(values["unit"] * values["sigma"]) + HALF_LOG_TAU)

    def information(self, total: Array, pairs: Array) -> Array:
        return pairs / self.sigma.median**2


def _check_learned(name: str, prior: object) -> None:
    if not isinstance(prior, Learned):
        raise InputError(f"{name} must be its prior, such as bn.Learned(median=1, spread=1), not {prior!r}.")


FAMILIES = {
    "bernoulli": Bernoulli(),
    "poisson": Poisson(),
    "negative_binomial": NegativeBinomial(),
    "negative_binomial_2": NegativeBinomial(quadratic=True),
    "gaussian": Gaussian(),
}
ALIASES = {"binary": "bernoulli", "normal": "gaussian", "negativebinomial": "negative_binomial"}


def as_family(family: Any) -> Family:
    """A family, from itself, its class or its name."""
    if isinstance(family, str):
        name = family.strip().casefold().replace("-", "_").replace(" ", "_")
        family = FAMILIES.get(ALIASES.get(name, name), family)
    if isinstance(family, type) and issubclass(family, Family):
        family = family()
    if not isinstance(family, Family):
        raise InputError(f"There is no family {family!r}. Choose from: {', '.join(FAMILIES)}.")
    return family
