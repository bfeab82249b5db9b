"""Prior scales that are either fixed or learned."""

from dataclasses import dataclass

import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array

from bayesnet.errors import check_positive


@dataclass(frozen=True)
class Learned:
    """A scale with a log-normal prior, which keeps it off zero, where its values would freeze."""

    median: float = 1.0
    spread: float = 0.5

    def __post_init__(self) -> None:
        check_positive("median", self.median)
        check_positive("spread", self.spread)


type Scale = float | Learned


def sample_scale(name: str, scale: Scale) -> Array | float:
    """The scale itself, or a new site for it."""
    if isinstance(scale, Learned):
        return numpyro.sample(name, dist.LogNormal(float(np.log(scale.median)), scale.spread))
    return scale
