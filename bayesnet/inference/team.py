"""The chains of one fit, and where they work: on threads, dealt over JAX's devices, or on a Dask cluster."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import numpy as np

from bayesnet.crew import Crew, on_cluster
from bayesnet.inference.plan import Plan
from bayesnet.inference.snapshot import restore, snapshot
from bayesnet.process import one_thread


class Team:
    """`make_chain` takes the data, a generator and a function that hears of sweeps. Place changes no draw."""

    def __init__(self, make_chain: Callable, data: Any, plan: Plan, crew: Crew) -> None:
        self._crew, self._client = crew, plan.client
        devices = jax.local_devices()[: plan.chains]
        copies = [jax.device_put(data, device) for device in devices]
        streams = np.random.default_rng(plan.seed).spawn(plan.chains)
        self.chains = tuple(
            make_chain(copies[at % len(copies)], stream, crew.report) for at, stream in enumerate(streams)
        )
        if self._client is not None:
            self._blank = on_cluster(self._client, partial(make_chain, jax.device_get(data)))

    def map(self, work: Callable[[Any], Any], chains: Sequence[Any] | None = None) -> list[Any]:
        """Do this to each chain, or to each of these."""
        chains = self.chains if chains is None else chains
        if self._client is None:
            return self._crew.map(work, chains)
        # Workers keep nothing between steps, so a lost one costs only the step that it was on.
        futures = [self._client.submit(_step, self._blank, snapshot(one), work, pure=False) for one in chains]
        try:
            states, results = zip(*self._client.gather(futures), strict=True) if futures else ((), ())
        finally:
            self._client.cancel(futures)
        for chain, state in zip(chains, states, strict=True):
            before = chain.sweeps
            restore(chain, state, chain.replicas)
            self._crew.report(chain.sweeps - before)
        return list(results)


def _step(make_chain: Callable, state: Any, work: Callable[[Any], Any]) -> tuple[Any, Any]:
    chain = make_chain(np.random.default_rng(0), lambda sweeps: None)
    restore(chain, state, chain.replicas)
    with one_thread():
        result = work(chain)
    return snapshot(chain), result
