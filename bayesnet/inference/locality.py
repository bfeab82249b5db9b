"""A check on users' own terms. Label moves would be wrong, without a sign, for a term that fails it."""

import jax
import numpy as np
from jax import Array

from bayesnet.compiling import call
from bayesnet.errors import InputError
from bayesnet.inference.target import Target
from bayesnet.models.term import Nodes
from bayesnet.models.ties import WHOLE_NODES


def check_locality(target: Target) -> None:
    """Refuse a model in which one node's factors or prior depend on other nodes."""
    if target.model.communities == 1 and target.size <= WHOLE_NODES:  # then no part is ever taken alone
        return
    random = np.random.default_rng(0)
    labels = random.integers(target.model.communities, size=target.size)
    some = random.integers(target.size, size=target.size // 2)
    advice = (
        "Declare sites with one value a node inside `with nodes.plate():`, look up node attributes by "
        "`nodes.index`, and take no sum or mean over nodes."
    )
    try:
        alone, among_all = call(_both_ways, target, random.normal(size=target.dimension), labels, some)
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(
            f"A term cannot be evaluated for only some of the nodes ({error}). {advice}"
        ) from error
    for first, second in zip(alone, among_all, strict=True):
        if first.shape != second.shape or not np.allclose(first, second, 1e-3, 1e-4):
            raise InputError(f"A term's values for one node depend on other nodes. {advice}")


def _both_ways(target: Target, coordinates: Array, labels: Array, some: Array) -> tuple[list, list]:
    """Factors and log priors for some nodes, evaluated alone and among all the nodes."""
    parts = target.split(coordinates)
    whole, priors = target.evaluate(parts, target.nodes(labels))
    nodes = Nodes(some, labels[some], target.model.communities, target.directed)
    few, own_priors = target.evaluate(
        parts | {name: parts[name][..., some] for name in target.node_sites}, nodes
    )
    expected = [part[:, some] for part in jax.tree.leaves(whole.factors)]
    expected += [prior[some] if name in target.node_sites else prior for name, prior in priors.items()]
    return [*jax.tree.leaves(few.factors), *(own_priors[name] for name in priors)], expected
