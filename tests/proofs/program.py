"""The oracle: densities and exact draws from a model's NumPyro program, which no kernel runs."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro import handlers
from numpyro.infer.util import log_density

from bayesnet.compiling import call_in_batches
from bayesnet.inference.coordinates import LENGTH_STIFFNESS, Polar
from bayesnet.inference.target import State
from bayesnet.models.design import with_effects
from bayesnet.models.pairs import all_pairs
from bayesnet.models.sites import evaluate
from tests.proofs.cases import ties_of

BATCH = 1024


class Reading(NamedTuple):
    """What the program says of some states. Every array leads with the state."""

    values: dict
    predictor: np.ndarray
    log_density: np.ndarray
    log_likelihood: np.ndarray


def program_of(target):
    """`model.program` in the sampler's standard units."""
    return partial(target.model.sample, ties_of(target))


def keys(random, count):
    return random.integers(2**32, size=(count, 2), dtype=np.uint32)


def as_key(data):
    return jax.random.wrap_key_data(data, impl="philox4x32")


def shares(target):
    """Unequal proportions, for wherever they must have some value."""
    count = target.model.communities
    return np.arange(1, count + 1) / (count * (count + 1) / 2)


def read_one(target, coordinates, labels, ties):
    values = target.values(coordinates)
    sites = values | {"community": labels, "proportions": shares(target)}
    total, trace = log_density(program_of(target), (ties,), {}, sites)
    observed = [site for site in trace.values() if site.get("is_observed")]
    features = jax.tree.map(jnp.asarray, ties_of(target).design).rows(jnp.arange(target.size))
    factors = evaluate(target.model, values, target.nodes(labels)).factors
    predictor = with_effects(all_pairs(factors), values, features)
    return Reading(values, predictor, total, sum(site["fn"].log_prob(site["value"]) for site in observed))


def read(target, state, ties):
    """Each state under its own N x N ties, or all under the same."""
    ties = np.broadcast_to(ties, (len(state.labels), target.size, target.size)).astype(np.float32)
    return call_in_batches(_read, target, (state.coordinates, state.labels, ties), BATCH)


def _read(target, rows):
    return jax.vmap(lambda row: read_one(target, *row))(rows)


def draw_joint(target, count, random, concentration=None):
    """Independent states from the prior, each with ties drawn given it."""
    if concentration is None:
        concentration = np.full(target.model.communities, target.model.concentration)
    spare = {
        name: random.chisquare(LENGTH_STIFFNESS + chart.site.shape[1], (count, target.size))
        for name, chart in target.charts.items()
        if isinstance(chart, Polar)
    }
    rows = keys(random, count), random.dirichlet(concentration, count), spare
    return call_in_batches(_draw_joint, target, rows, BATCH)


def _draw_joint(target, rows):
    def one(key, proportions, spare):
        # JAX draws counts with its default generator only.
        key = jax.random.wrap_key_data(key) if target.model.family.outcome == "count" else as_key(key)
        program = handlers.substitute(handlers.seed(program_of(target), key), {"proportions": proportions})
        trace = handlers.trace(program).get_trace(None)
        values = {name: site["value"] for name, site in trace.items()}
        parts = target.split(target.coordinates(values))
        for name, chi_square in spare.items():
            parts[name] = parts[name].at[1:].multiply(jnp.sqrt(chi_square / LENGTH_STIFFNESS))
        ties = values["ties"]
        if "return_ties" in values or not target.directed:
            ties = jnp.triu(ties) + jnp.tril(values.get("return_ties", ties.T))
        labels = values.get("community", jnp.zeros(target.size, int))
        outcomes = (ties * ties_of(target).observed).astype(ties_of(target).outcome.dtype)
        return State(target.join(parts), labels, jnp.zeros(())), outcomes

    return jax.vmap(one)(*rows)
