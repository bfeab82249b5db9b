"""NumPyro's own sampler for discrete and continuous sites, on our program and on a plain spelling of it."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.distributions.transforms import StickBreakingTransform
from numpyro.infer import NUTS, DiscreteHMCGibbs
from numpyro.infer.util import log_density

from bayesnet.compiling import CPU_OPTIONS
from bayesnet.models.blocks import block_index
from benchmarks.samplers.stopwatch import Stopwatch
from benchmarks.samplers.task import Sampled, Sites, Task


def plain_program(task: Task) -> Callable[[], None]:
    """NE-SBM as a NumPyro user would write it, with `one_hot` products since a gather's gradient is slow."""
    priors, size, count = task.model.priors, task.net.n_nodes, task.model.communities
    tie, observed = task.ties.tie.astype(np.float32), task.ties.observed.astype(bool)

    def normal(name: str, scale: float, *shape: int) -> jax.Array:
        return numpyro.sample(name, dist.Normal(0.0, scale).expand(shape).to_event())

    def program() -> None:
        proportions = numpyro.sample("proportions", dist.Dirichlet(jnp.full(count, priors.concentration)))
        with numpyro.plate("node", size):
            member = jax.nn.one_hot(numpyro.sample("community", dist.Categorical(proportions)), count)
        levels = [normal("beta", priors.within, count), normal("eta", priors.between, count * (count - 1))]
        blocks = member @ jnp.concatenate(levels)[block_index(count, True)] @ member.T
        between = normal("sender", priors.sociality, size)[:, None] + normal(
            "receiver", priors.sociality, size
        )
        position = normal("position", priors.position, size, task.model.dimensions)
        within = position @ (position / jnp.linalg.norm(position, axis=1, keepdims=True)).T
        logits = blocks + jnp.where(member @ member.T > 0, within, between)
        numpyro.sample("ties", dist.Bernoulli(logits=logits).mask(observed).to_event(2), obs=tie)

    return program


def _sample(task: Task, program: Callable, modified: bool = False) -> Sampled:
    kernel = DiscreteHMCGibbs(NUTS(program), modified=modified)

    def first_state(key: jax.Array, start: Sites) -> Any:
        unconstrained = start | {"proportions": StickBreakingTransform().inv(start["proportions"])}
        return kernel.init(key, task.warmup, unconstrained, (), {})

    # `MCMC` would compile again for each stage and chain, and the peer would be charged for it.
    # It gets our compiler options too, which make its gradient faster.
    stopwatch, chains = Stopwatch(), []
    keys = jax.random.split(jax.random.PRNGKey(task.seed), task.chains)
    initialise = jax.jit(first_state)
    states = [initialise(key, task.peer_start(chain)) for chain, key in enumerate(keys)]
    step = jax.jit(lambda state: kernel.sample(state, (), {})).lower(states[0]).compile(CPU_OPTIONS)
    for state in states:
        stopwatch.begin("warmup")
        for _ in range(task.warmup):
            state = step(state)
        jax.block_until_ready(state)
        stopwatch.begin("sampling")
        kept = []
        for _ in range(task.draws):
            state = step(state)
            kept.append(state.z)
        chains.append(jax.block_until_ready(kept))
    seconds = stopwatch.read()
    sites = {name: np.array([[draw[name] for draw in kept] for kept in chains]) for name in chains[0][0]}
    return Sampled(task.peer_probabilities(sites), seconds)


def gibbs(task: Task) -> Sampled:
    return _sample(task, task.model.program(task.net))


def modified_gibbs(task: Task) -> Sampled:
    return _sample(task, task.model.program(task.net), modified=True)


def plain_gibbs(task: Task) -> Sampled:
    program, start = plain_program(task), task.peer_start(0)
    sampled = _sample(task, program)
    task.check_same_model(start, log_density(program, (), {}, start)[0])
    return sampled
