"""Networks drawn from a model."""

from typing import Any

import jax
import numpy as np
from jax import Array
from numpyro import handlers

from bayesnet.compiling import call
from bayesnet.data import Network
from bayesnet.errors import InputError, check_count
from bayesnet.memory import check_memory
from bayesnet.models.blocks import block_pairs
from bayesnet.models.model import BayesianModel, Model
from bayesnet.models.sites import describe_sites
from bayesnet.models.term import Values

BYTES_A_PAIR = 40


def simulate(
    model: BayesianModel, nodes: int = 100, seed: int = 0, *, directed: bool = True, **fixed_sites: Any
) -> Network:
    """Draw a network, with its true labels in `node_data["community"]`.

    Sites given by name are fixed, and the rest come from the prior. One number stands for all of a site's
    entries, and `eta` may be a K x K matrix.
    """
    check_count("nodes", nodes, least=2)
    check_count("seed", seed, least=0)
    if not isinstance(model, BayesianModel):
        raise InputError(
            f"Only a model with all its settings can be simulated, such as bn.NESBM(3), not {model!r}."
        )
    check_memory(BYTES_A_PAIR * nodes**2, f"Simulating {nodes:,} nodes")
    expanded = model.expand(directed)
    fixed = {
        name: _fixed_value(expanded, nodes, directed, name, value) for name, value in fixed_sites.items()
    }
    key = np.random.SeedSequence(seed).generate_state(2)
    ties, labels = call(_draw, (expanded, nodes, directed), key, fixed)
    return Network.from_adjacency(ties, directed=directed).with_node_data(community=labels)


def _fixed_value(model: Model, size: int, directed: bool, name: str, value: Any) -> np.ndarray:
    count = model.communities
    sites = describe_sites(model, size, directed)
    shapes = {name: site.shape for name, site in sites.items()}
    shapes |= {"proportions": (count,), "community": (size,)} if count > 1 else {}
    if name not in shapes:
        raise InputError(f'This model has no site "{name}". Its sites are: {", ".join(shapes)}.')
    try:
        array = np.asarray(value, dtype=float)
        if name == "eta" and array.shape == (count, count):
            array = array[block_pairs(count, directed)]
        array = np.broadcast_to(array, shapes[name])
    except (TypeError, ValueError):
        raise InputError(f"{name} must be one number, or numbers in the shape {shapes[name]}.") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite.")
    if name in sites and not np.all(sites[name].support(array)):
        raise InputError(f"{name} is outside the range of its prior: {sites[name].support}.")
    if name == "community" and not np.isin(array, np.arange(count)).all():
        raise InputError(f"community must hold whole numbers from 0 to {count - 1}.")
    if name == "proportions" and ((array < 0).any() or not np.isclose(array.sum(), 1)):
        raise InputError("proportions must be at least 0 and sum to 1.")
    return array.astype(int) if name == "community" else array


def _draw(setting: tuple[Model, int, bool], key: Array, fixed: Values) -> tuple[Array, Array]:
    model, size, directed = setting
    seeded = handlers.seed(rng_seed=jax.random.wrap_key_data(key, impl="philox4x32"))
    with handlers.block(), handlers.trace() as trace, seeded, handlers.substitute(data=fixed):
        ties = model.sample(~np.eye(size, dtype=bool), directed, None)
    return ties, trace["community"]["value"] if model.communities > 1 else jax.numpy.zeros(size, int)
