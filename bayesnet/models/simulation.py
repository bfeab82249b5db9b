"""Networks drawn from a model."""

from collections.abc import Mapping
from typing import Any

import jax
import numpy as np
import pandas as pd
from jax import Array
from numpyro import handlers

from bayesnet.compiling import call
from bayesnet.data import Network
from bayesnet.data.ids import listing
from bayesnet.data.node_table import with_node_table
from bayesnet.data.records import Records
from bayesnet.errors import InputError, check_count
from bayesnet.memory import check_memory
from bayesnet.models.blocks import block_pairs
from bayesnet.models.draws import Draws
from bayesnet.models.model import BayesianModel, Model
from bayesnet.models.sites import describe_sites
from bayesnet.models.term import Values
from bayesnet.models.ties import Ties
from bayesnet.models.units import Units

BYTES_A_PAIR = 40


def simulate(
    model: BayesianModel, nodes: Any = 100, seed: int = 0, *, directed: bool | None = None, **fixed_sites: Any
) -> Network:
    """Draw a network, with its true labels in `node_data["community"]`.

    `nodes` is their number, the sizes of two modes, a table of their attributes, or a network whose nodes,
    attributes and modes are wanted. Sites given by name are fixed, and the rest come from the prior. One
    number stands for all of a site's entries, `eta` may be a K x K matrix, and `effect` a dict by name.
    """
    check_count("seed", seed, least=0)
    if not isinstance(model, BayesianModel):
        raise InputError(
            f"Only a model with all its settings can be simulated, such as bn.NESBM(3), not {model!r}."
        )
    empty = _without_ties(nodes, directed)
    expanded, ties = model.bind(empty)
    fixed = {name: _fixed_value(expanded, ties, name, value) for name, value in fixed_sites.items()}
    draws = prior_draws(expanded, ties, 1, seed, Units.of(expanded, ties).to_standard(fixed))
    outcomes = next(draws.replicates(ties, [0], seed))
    sources, targets = np.nonzero(outcomes if empty.directed else np.triu(outcomes))
    data = empty.node_data
    records = Records(empty.nodes, sources, targets, outcomes[sources, targets], None, data, empty.modes)
    net = Network.from_records(records, empty.directed)
    # A model without communities has no labels to put in the place of the user's own.
    if expanded.communities == 1 and "community" in data:
        return net
    return net.with_node_data(community=draws.labels[0, 0])


def prior_draws(model: Model, ties: Ties, count: int, seed: int, fixed: Values | None = None) -> Draws:
    """One chain of independent draws from the prior of a bound model."""
    keys = np.random.SeedSequence(seed).generate_state(2 * count).reshape(count, 2)
    drawn = call(_draw_sites, (model, ties.size, ties.directed), keys, fixed or {})
    values, labels = jax.tree.map(lambda part: part[None], drawn)
    return Draws(model, ties.directed, values, labels, np.zeros((1, count)))


def _without_ties(nodes: Any, directed: bool | None) -> Network:
    table, modes, none = None, None, np.empty(0, int)
    if isinstance(nodes, Network):
        table, modes = nodes.node_data, nodes.modes
        sizes, directed = [nodes.n_nodes], nodes.directed if directed is None else directed
    elif isinstance(nodes, pd.DataFrame):
        sizes = [len(nodes)]
    else:
        sizes = list(nodes) if isinstance(nodes, tuple | list) and len(nodes) == 2 else [nodes]
    for size in sizes:
        check_count("nodes", size, least=2 // len(sizes))
    check_memory(BYTES_A_PAIR * int(sum(sizes)) ** 2, f"Simulating {sum(sizes):,} nodes")
    if len(sizes) == 2:
        modes = np.repeat([False, True], sizes)
    ids = pd.RangeIndex(sum(sizes)) if table is None else table.index
    records = Records(ids, none, none, node_data=table, modes=modes, anonymous=True)
    if isinstance(nodes, pd.DataFrame):
        records = with_node_table(records, nodes)
    return Network.from_records(records, modes is None if directed is None else directed)


def _fixed_value(model: Model, ties: Ties, name: str, value: Any) -> np.ndarray:
    count, size = model.communities, ties.size
    sites = describe_sites(model, size, ties.directed)
    shapes = {name: site.shape for name, site in sites.items()}
    shapes |= {"proportions": (count,), "community": (size,)} if count > 1 else {}
    if name not in shapes:
        raise InputError(f'This model has no site "{name}". Its sites are: {", ".join(shapes)}.')
    if name == "effect" and isinstance(value, Mapping | pd.Series):
        if set(value.keys()) != set(ties.design.names):
            raise InputError(
                f"effect needs a value for each of {listing(ties.design.names, 50)}, and no other."
            )
        value = [value[effect] for effect in ties.design.names]
    try:
        array = np.asarray(value, dtype=float)
        if name in sites and sites[name].plate == "block" and array.shape == (count, count):
            array = array[block_pairs(count, ties.directed)]
        array = np.broadcast_to(array, shapes[name])
    except TypeError, ValueError:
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


def _draw_sites(setting: tuple[Model, int, bool], keys: Array, fixed: Values) -> tuple[Values, Array]:
    model, size, directed = setting
    sites = describe_sites(model, size, directed)

    def one(key: Array) -> tuple[Values, Array]:
        seeded = handlers.seed(rng_seed=jax.random.wrap_key_data(key, impl="philox4x32"))
        with handlers.block(), handlers.trace() as trace, seeded, handlers.substitute(data=fixed):
            labels = model.sample_labels(size)
            model.sample_parameters(model.nodes(labels, directed))
        return {name: trace[name]["value"] for name in sites}, labels

    return jax.lax.map(one, keys)
