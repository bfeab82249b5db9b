"""Memory and compiling over fifty fits in one process, each to other data of the same size.

    python -m benchmarks.repeated_fits

Sampled models get short chains. Compilations are those that JAX itself reports.
"""

import gc
import warnings
from typing import Any

import numpy as np
import pandas as pd

import bayesnet as bn
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags
from benchmarks.networks import named_model

FITS, MARKS = 50, (1, 10, 50)
SHORT = {"chains": 2, "warmup": 30, "draws": 50}
MODELS: dict[str, dict[str, Any]] = {
    "NESBM": SHORT,
    "LPCM+degree_corrected": SHORT | {"sampler": "approximate", "warmup": 10, "draws": 10},
    "EMGC": {},
    "AFP+steps=40": {},
    "HNPS": {},
}


def _data(model: Any, seed: int) -> Any:
    random = np.random.default_rng(seed)
    sources, targets = np.divmod(random.choice(60 * 59, 600, replace=False), 59)
    if isinstance(model, bn.HNPS):
        rows = {"user": sources, "item": targets, "rating": random.integers(1, 6, sources.size)}
        return bn.Ratings.from_frame(pd.DataFrame(rows))
    return bn.Network.from_edges(np.c_[sources, targets + (targets >= sources)], directed=True)


def measure(job: Record) -> Record:
    import jax.monitoring
    import psutil

    events: list[str] = []
    jax.monitoring.register_event_duration_secs_listener(lambda name, *_, **__: events.append(name))
    warnings.simplefilter("ignore", bn.ConvergenceWarning)
    model, figures = named_model(job["model"], 3), {}
    for done in range(1, FITS + 1):
        bn.fit(_data(model, done), model, seed=done, progress=False, **MODELS[job["model"]]).summary()
        if done in MARKS:
            gc.collect()
            figures[f"MB after {done}"] = psutil.Process().memory_info().rss / 2**20
            figures[f"Compilations by {done}"] = sum("backend_compile" in name for name in events)
    return {"figures": dict(sorted(figures.items(), key=lambda item: item[0][0]))}


def main() -> None:
    journal = Journal("repeated_fits", common_flags(__doc__, cores=1).parse_args())
    for model in MODELS:
        journal.run("measure", {"model": model})
    journal.finish([job | result.get("figures", {}) for job, result in journal.entries()])


if __name__ == "__main__":
    main()
