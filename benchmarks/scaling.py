"""CPU milliseconds of one default sweep of NE-SBM, as the simulated network grows.

    python -m benchmarks.scaling --nodes 100 300 1000 2000

One chain starts at the true labels and tunes itself. Larger networks take more leapfrog steps a sweep, so the
sweep is also timed at fixed numbers of steps. An exponent is the slope of log time on log N since the last
row.
"""

import math
import time
from typing import Any

import numpy as np

import bayesnet as bn
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags, shortfall
from benchmarks.networks import SIMULATED_COMMUNITIES, simulated

FEW_STEPS, MANY_STEPS = 1, 16


def measure(job: Record) -> Record:
    from bayesnet.inference import sweep
    from bayesnet.inference.likelihood import Data
    from bayesnet.inference.replicas import Engine
    from bayesnet.inference.samplers import SAMPLERS
    from bayesnet.inference.target import Target
    from bayesnet.models.ties import Ties

    net, labels = simulated(job["nodes"])
    model = bn.NESBM(SIMULATED_COMMUNITIES)
    target, data = Target(model.expand(True), net.n_nodes, True), Data.of(Ties.of(net))
    random = np.random.default_rng(0)
    engine = Engine(SAMPLERS["exact"], target, data, model.communities, random, lambda _: None)
    replica: Any = engine.start(np.asarray(labels)[None])
    rates = sweep.learning_rate(np.linspace(0, 1, job["warmup"]))
    for number, rate in enumerate(rates):
        # Labels are held at first, or the random starting values would scatter them.
        replica = engine.step(replica, 1.0, sweep.EXPLORING_LENGTH, rate, hold=number < len(rates) // 5)
    step_size = replica.tuning.step_size.item()

    def milliseconds(length: float) -> float:
        start = time.process_time()
        engine.run(replica, job["sweeps"], 1.0, length)
        return 1000 * (time.process_time() - start) / job["sweeps"]

    return {
        "steps": int(np.clip(round(sweep.SAMPLING_LENGTH / step_size), 1, sweep.MAX_STEPS)),
        "default": milliseconds(sweep.SAMPLING_LENGTH),
        "few": milliseconds(FEW_STEPS * step_size),
        "many": milliseconds(MANY_STEPS * step_size),
    }


def _rows(entries: list[tuple[Record, Record]]) -> list[Record]:
    rows: list[Record] = []
    above = None
    for size, result in sorted({job["nodes"]: result for job, result in entries}.items()):
        if reason := shortfall(result):
            rows.append({"N": size, "Default sweep, ms": reason})
            continue
        step = (result["many"] - result["few"]) / (MANY_STEPS - FEW_STEPS)
        row = {
            "N": size,
            "Default sweep, ms": result["default"],
            "Its steps": result["steps"],
            f"With {FEW_STEPS} step, ms": result["few"],
            f"With {MANY_STEPS} steps, ms": result["many"],
            "A step, ns a pair": 1e6 * step / size**2,
        }
        if above:
            for key, name in (("default", "default"), ("many", f"{MANY_STEPS} steps")):
                row[f"Exponent, {name}"] = math.log(result[key] / above[1][key], size / above[0])
        rows.append(row)
        above = size, result
    return rows


def main() -> None:
    parser = common_flags(__doc__, cores=1)
    parser.add_argument("--nodes", nargs="+", type=int, default=[100, 300, 1000, 2000])
    parser.add_argument("--warmup", type=int, default=200, help="sweeps spent on tuning")
    parser.add_argument("--sweeps", type=int, default=32, help="sweeps in each timing")
    flags = parser.parse_args()
    journal = Journal("scaling", flags)
    for nodes in flags.nodes:
        journal.run("measure", {"nodes": nodes, "warmup": flags.warmup, "sweeps": flags.sweeps})
    journal.finish(_rows(journal.entries()))


if __name__ == "__main__":
    main()
