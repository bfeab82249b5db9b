"""The default sweep as a kernel for `numpyro.infer.MCMC`."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from numpyro.infer.mcmc import MCMCKernel

from bayesnet.data import as_network
from bayesnet.inference.likelihood import Data
from bayesnet.inference.proportions import draw_proportions
from bayesnet.inference.sweep import SAMPLING_LENGTH, Order, Tuning, first_tuning, learning_rate, sweep
from bayesnet.inference.target import Heat, State, Target
from bayesnet.models.model import BayesianModel
from bayesnet.models.term import Values
from bayesnet.models.units import Units


class KernelState(NamedTuple):
    z: Values  # the program's sites
    state: State
    tuning: Tuning
    step: Array
    warmup: Array
    rng_key: Array


class SweepKernel(MCMCKernel):
    """One plain chain: no search for the main mode, no tempering and no alignment, all of which `bn.fit` adds.

    `init_params` may give a value for any of the program's sites. The rest start at random.
    """

    sample_field = "z"
    default_fields = ("z",)

    def __init__(self, model: BayesianModel, data: Any) -> None:
        expanded, ties = model.bind(as_network(data))
        self._target = Target(expanded, len(ties.tie), ties.directed)
        self._data, self._units = Data.of(ties), Units.of(expanded, ties)

    def init(
        self, rng_key: Array, num_warmup: int, init_params: Values | None, model_args: Any, model_kwargs: Any
    ) -> KernelState:
        target, given = self._target, self._units.to_standard(init_params or {})
        rng_key, label_key, value_key, share_key = jax.random.split(rng_key, 4)
        labels = given.get(
            "community", jax.random.randint(label_key, (target.size,), 0, target.model.communities)
        )
        values = target.values(0.5 * jax.random.normal(value_key, (target.dimension,))) | given
        state = State(target.coordinates(values), jnp.asarray(labels, int), jnp.zeros(()))
        tuning = jax.tree.map(lambda part: jnp.asarray(part, float), first_tuning(target))
        return KernelState(
            self._sites(share_key, state), state, tuning, jnp.array(0), jnp.array(num_warmup), rng_key
        )

    def sample(self, state: KernelState, model_args: Any, model_kwargs: Any) -> KernelState:
        rng_key, sweep_key, share_key = jax.random.split(state.rng_key, 3)
        rate = jnp.where(state.step < state.warmup, learning_rate(state.step / state.warmup), 0)
        heat = Heat(jnp.ones(()), jnp.full(self._target.model.communities, self._target.model.concentration))
        order = Order(sweep_key, heat, jnp.asarray(SAMPLING_LENGTH), rate, jnp.asarray(False))
        moved, tuning = sweep(self._target, self._data, order, state.state, state.tuning)
        return KernelState(
            self._sites(share_key, moved), moved, tuning, state.step + 1, state.warmup, rng_key
        )

    def _sites(self, key: Array, state: State) -> Values:
        sites = self._units.to_user(self._target.values(state.coordinates))
        if self._target.model.communities > 1:
            sites |= {
                "community": state.labels,
                "proportions": draw_proportions(key, self._target, state.labels),
            }
        return sites
