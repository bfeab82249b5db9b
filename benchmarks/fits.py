"""A whole `bn.fit`, timed, and the flags that choose one."""

import argparse
import time
import warnings
from collections.abc import Sequence
from itertools import product
from typing import Any

import bayesnet as bn
from benchmarks.isolation import Record
from benchmarks.journal import common_flags, full_path
from benchmarks.networks import REAL


def timed_fit(net: bn.Network, model: Any, job: Record) -> tuple[Any, Record]:
    """The posterior, with its verdict and what it cost. `job` may hold settings of `bn.fit`."""
    settings = {name: job[name] for name in ("seed", "warmup", "draws", "sampler") if name in job}
    fit = bn.fit  # the package imports lazily, and imports are not timed
    warnings.simplefilter("ignore", bn.ConvergenceWarning)
    cpu, wall = time.process_time(), time.perf_counter()
    posterior = fit(net, model, progress=False, **settings)
    seconds = {"cpu": time.process_time() - cpu, "wall": time.perf_counter() - wall}
    checks, effort = posterior.diagnostics, posterior.effort._asdict()
    sampler = effort.pop("sampler")
    return posterior, seconds | {
        "converged": posterior.converged,
        "failed_checks": checks.loc[~checks["passed"], "value"].astype(float).to_dict(),
        "effort": {name: int(count) for name, count in effort.items()},
        "sampler": sampler,
    }


def parse_fits(
    description: str | None,
    networks: list[str],
    repeat: str,
    repeats: Sequence[int] = (0, 1, 2),
    samplers: Sequence[str] = ("auto",),
) -> tuple[argparse.Namespace, list[Record]]:
    """The flags, and a job for each network, model, sampler and `repeat` (a seed or a fold) that they choose."""
    parser = common_flags(description, cores=None)
    parser.add_argument("data", type=full_path, nargs="?", help="the folder that holds a folder a network")
    parser.add_argument("--networks", nargs="+", choices=REAL, default=networks)
    parser.add_argument("--model", nargs="+", default=["NESBM"], help="such as AME+reciprocity+dimensions=3")
    parser.add_argument(f"--{repeat}s", nargs="+", type=int, default=repeats)
    parser.add_argument("--samplers", nargs="+", default=samplers)
    parser.add_argument("--warmup", type=int, help="iterations a chain (default: as in bn.fit)")
    parser.add_argument("--draws", type=int, help="draws a chain (default: until the verdict is good)")
    parser.add_argument("--cold", action="store_true", help="give each fit an empty compile cache")
    flags = parser.parse_args()
    if not flags.report and not (flags.data and flags.data.is_dir()):
        parser.error("give the data folder, or --report")
    chosen = product(flags.networks, flags.model, getattr(flags, f"{repeat}s"), flags.samplers)
    lengths = {"warmup": flags.warmup, "draws": flags.draws}
    return flags, [
        {"network": network, "model": model, repeat: number, "sampler": sampler, **lengths}
        for network, model, number, sampler in chosen
    ]
