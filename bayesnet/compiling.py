"""Compile once: per process, and through JAX's persistent cache per machine, under settings of our own."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

import jax
import numpy as np
from jax.experimental.compilation_cache import compilation_cache
from platformdirs import user_cache_path

# Chains already fill the cores, and one thread a call keeps sums in one order on any number of them.
CPU_OPTIONS: dict[str, Any] = {
    "xla_cpu_multi_thread_eigen": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
    "xla_cpu_prefer_vector_width": 512,
    "xla_cpu_experimental_ynn_fusion_type": "",
}

# NumPyro's handler stack and JAX's cache directory are both global.
TRACING = threading.RLock()


def with_large_loops(function: Callable) -> Callable:
    """XLA takes a loop of many look-ups for a small one, and then compiles it into slower code."""
    passes = f"{CPU_OPTIONS['xla_disable_hlo_passes']},small-while-loop-hoisting"
    function.cpu_options = {"xla_disable_hlo_passes": passes}  # type: ignore[attr-defined]
    return function


def call(function: Callable, static: Hashable, *arguments: Any) -> Any:
    """`function(static, *arguments)`, compiled in single precision, with NumPy arrays as results.

    It runs on the device that an argument was put on, if any was.
    """
    leaves, structure = jax.tree.flatten(arguments)
    leaves = [_narrow(leaf) for leaf in leaves]
    place = next((leaf.sharding for leaf in leaves if isinstance(leaf, jax.Array) and leaf.committed), None)
    executable = _ready(
        function, static, structure, tuple((leaf.shape, leaf.dtype) for leaf in leaves), place
    )
    results, structure = jax.tree.flatten(executable(*leaves))
    return jax.tree.unflatten(structure, [np.asarray(result) for result in results])


def call_in_batches(function: Callable, static: Hashable, rows: Any, batch: int, *shared: Any) -> Any:
    """`call` on `batch` of the `rows` at a time, so that their number does not change the compiled code."""
    count = len(jax.tree.leaves(rows)[0])
    results = [
        call(
            function, static, jax.tree.map(itemgetter(np.arange(start, start + batch) % count), rows), *shared
        )
        for start in range(0, count, batch)
    ]
    return jax.tree.map(lambda *parts: np.concatenate(parts)[:count], *results)


def _narrow(leaf: Any) -> Any:
    if isinstance(leaf, jax.Array) and leaf.dtype.itemsize <= 4:
        return leaf
    array = np.asarray(leaf)
    return array.astype(f"{array.dtype.kind}4") if array.dtype.itemsize > 4 else array


@lru_cache(maxsize=128)
def _ready(*job: Any) -> Any:
    """Threads that miss together take turns, and all but the first find it made. A hit waits for no one."""
    with TRACING:
        return _executable(*job)


@lru_cache(maxsize=8)
def _executable(function: Callable, static: Hashable, structure: Any, types: tuple, place: Any) -> Any:
    def flat(*leaves: jax.Array) -> Any:
        return partial(function, static)(*jax.tree.unflatten(structure, leaves))

    flat.__name__ = function.__name__
    with own_settings():
        lowered = jax.jit(flat).lower(*(jax.ShapeDtypeStruct(*leaf, sharding=place) for leaf in types))
        with _persistent_cache():
            options = CPU_OPTIONS | getattr(function, "cpu_options", {})
            return lowered.compile(options if jax.default_backend() == "cpu" else None)


@contextmanager
def own_settings() -> Iterator[None]:
    """JAX's defaults for this thread, whatever the user has chosen for their own work."""
    with TRACING, ExitStack() as settings:
        settings.enter_context(jax.enable_x64(False))
        settings.enter_context(jax.numpy_rank_promotion("allow"))
        settings.enter_context(jax.numpy_dtype_promotion("standard"))
        settings.enter_context(
            jax.default_matmul_precision(None if jax.default_backend() == "cpu" else "highest")
        )
        yield


@contextmanager
def _persistent_cache() -> Iterator[None]:
    """Our cache directory for the length of one compilation, unless the user has one of their own."""
    folder = user_cache_path("bayesnet")
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    ours = {
        "jax_compilation_cache_dir": str(folder),
        "jax_compilation_cache_max_size": 2**29,
        "jax_persistent_cache_min_compile_time_secs": 0,
    }
    theirs = {name: getattr(jax.config, name) for name in ours}
    if theirs["jax_compilation_cache_dir"] or not os.access(folder, os.W_OK):
        yield
        return
    try:
        _configure(ours)
        yield
    finally:
        _configure(theirs)


def _configure(settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        jax.config.update(name, value)
    compilation_cache.reset_cache()
