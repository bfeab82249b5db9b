"""Driving the compiled sweep from Python, for one chain."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np

from bayesnet.compiling import call
from bayesnet.inference.batch import SLOTS, Sampler, fills_a_device, run_batch, run_side_by_side
from bayesnet.inference.heating import Heating
from bayesnet.inference.likelihood import Data
from bayesnet.inference.sweep import Order
from bayesnet.inference.target import State, Target

PAIRS_A_CALL = 8_000_000  # sweeps times pairs in one call, which cannot be interrupted


class Replicas(NamedTuple):
    """Several states with their tunings, as NumPy arrays that lead with the replica."""

    state: Any  # a State
    tuning: Any

    @property
    def size(self) -> int:
        return len(self.state.labels)

    def take(self, index: Any) -> Replicas:
        return jax.tree.map(lambda part: part[index], self)

    def with_labels(self, labels: np.ndarray) -> Replicas:
        return self._replace(state=self.state._replace(labels=labels))


def concatenate(parts: list[Any]) -> Any:
    return jax.tree.map(lambda *arrays: np.concatenate(arrays), *parts)


class Engine:
    """One chain's sweeps and random numbers. Only the first `communities` of the model's are used."""

    CHANGING = ("sweeps", "random")

    def __init__(
        self,
        sampler: Sampler,
        target: Target,
        data: Data,
        communities: int,
        random: np.random.Generator,
        report: Callable[[int], None],
    ) -> None:
        self.sampler, self.target, self.communities, self.random = sampler, target, communities, random
        self.sweeps = 0
        self._data, self._report = data, report
        self._most = int(np.clip(PAIRS_A_CALL // target.size**2, 1, SLOTS))
        self.heating = Heating(target, communities)

    def start(self, labels: np.ndarray) -> Replicas:
        """A replica for each row of labels, with random values near zero."""
        coordinates = 0.5 * self.random.standard_normal((len(labels), self.target.dimension), np.float32)
        tuning = jax.tree.map(
            lambda part: np.stack([part] * len(labels)), self.sampler.first_tuning(self.target)
        )
        return Replicas(State(coordinates, labels, np.zeros(len(labels))), tuning)  # type: ignore[arg-type]

    def step(
        self,
        replicas: Replicas,
        power: Any,
        length: Any,
        rate: Any = 0.0,
        hold: Any = False,
        reined: bool = True,
    ) -> Replicas:
        """One sweep of each replica. Each setting is one value, or one a replica."""
        return self._sweep(replicas, replicas.size, False, reined, (power, length, rate, hold))

    def run(
        self, replica: Replicas, sweeps: int, power: Any, length: Any, rate: Any = 0.0, reined: bool = True
    ) -> Replicas:
        """Sweeps in a row of a single replica, and the result of each. Each setting is one value, or one a sweep."""
        return self._sweep(replica, sweeps, True, reined, (power, length, rate, False))

    def _sweep(
        self, replicas: Replicas, total: int, chained: bool, reined: bool, settings: tuple
    ) -> Replicas:
        power, length, rate, hold = (np.broadcast_to(setting, total) for setting in settings)
        keys = self.random.integers(2**32, size=(total, 2), dtype=np.uint32)
        orders = Order(keys, self.heating.at(power, reined), length, rate, hold)  # type: ignore[arg-type]
        job = self.sampler, self.target
        if not chained and self.sampler.tempers and fills_a_device():
            self.sweeps += total
            self._report(total)
            return Replicas(*call(run_side_by_side, job, self._data, orders, tuple(replicas)))
        results: list[Replicas] = []
        for start in range(0, total, self._most):
            count = min(self._most, total - start)
            index = start + np.arange(SLOTS) % count
            slots = (
                (results[-1] if results else replicas).take(np.full(SLOTS, -1))
                if chained
                else replicas.take(index)
            )
            batch = jax.tree.map(lambda part, index=index: part[index], orders)
            done = call(run_batch, job, self._data, batch, tuple(slots), count, int(chained))
            results.append(Replicas(*done).take(slice(count)))
            self.sweeps += count
            self._report(count)
        return results[0] if len(results) == 1 else concatenate(results)
