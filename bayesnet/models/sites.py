"""Reading a model's declaration: which sites it has, and what it gives for chosen values of them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from numpyro import handlers
from numpyro.distributions import Distribution, constraints

from bayesnet.compiling import own_settings
from bayesnet.errors import InputError
from bayesnet.models.model import Model
from bayesnet.models.term import Factors, Nodes, Values

PLATES = ("node", "group", "block", "covariate")


class Site(NamedTuple):
    """A continuous site. If it has a plate, that is its first axis."""

    shape: tuple[int, ...]
    plate: str | None
    support: constraints.Constraint


class Evaluation(NamedTuple):
    factors: list[Factors]
    family: Values
    priors: dict[str, Distribution]


def _sample_sites(trace: dict[str, Any]) -> dict[str, Any]:
    return {name: site for name, site in trace.items() if site["type"] == "sample"}


def evaluate(model: Model, values: Values, nodes: Nodes) -> Evaluation:
    """Run the declaration with these values at its sites."""
    # Handlers of an enclosing program must not see these sites.
    with handlers.block(), handlers.trace() as trace, handlers.substitute(data=values):
        factors, family = model.sample_parameters(nodes)
    return Evaluation(factors, family, {name: site["fn"] for name, site in _sample_sites(trace).items()})


def read_sites(model: Model, size: int, directed: bool, read: Callable[[dict[str, Any]], Any]) -> Any:
    """What `read` makes of the traced sites, all but the labels and their proportions. Nothing is computed."""
    found = []

    def look() -> None:
        with handlers.block(), handlers.trace() as trace, handlers.seed(rng_seed=0):
            model.sample_parameters(model.nodes(jnp.zeros(size, int), directed))
        found.append(read(_sample_sites(trace)))

    with own_settings():
        jax.eval_shape(look)
    return found[0]


@lru_cache(maxsize=128)
def describe_sites(model: Model, size: int, directed: bool) -> dict[str, Site]:
    return read_sites(model, size, directed, lambda sites: {name: _described(sites[name]) for name in sites})


def _described(site: dict[str, Any]) -> Site:
    if site["is_observed"] or site["fn"].support.is_discrete:
        raise InputError(
            f'The site "{site["name"]}" is discrete or observed. A term\'s sites must be continuous priors.'
        )
    plate = next((frame.name for frame in site["cond_indep_stack"] if frame.name in PLATES), None)
    return Site(site["value"].shape, plate, site["fn"].support)
