"""Whether default fits of real networks converge, what they cost, and whether seeds agree.

    python -m benchmarks.convergence DATA --networks world_trade sampson --seeds 0 1 2

Seconds are those of `bn.fit`, without imports. The gap between two seeds is the mean absolute difference of
their co-assignment probabilities over pairs of distinct nodes. NMI is with continents (World Trade), offices
(Lazega), factions (Sampson), leanings (polblogs) and departments (email-Eu-core).
"""

import uuid
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.fits import parse_fits, timed_fit
from benchmarks.isolation import Record
from benchmarks.journal import Journal, lengths, shortfall
from benchmarks.networks import REAL, named_model

SMALL = ["world_trade", "lazega", "sampson", "coleman", "food_web", "les_miserables"]


def measure(job: Record, data: str, runs: str) -> Record:
    from sklearn.metrics import normalized_mutual_info_score

    real = REAL[job["network"]]
    net, known = real.read(Path(data))
    model = named_model(job["model"], real.communities)
    fit, result = timed_fit(net, model, job)
    file = f"coassignment-{uuid.uuid4().hex}.npy"
    np.save(Path(runs, file), fit.coassignment.to_numpy(np.float32)[np.triu_indices(net.n_nodes, 1)])
    return result | {
        "modes": [float(mode.weight) for mode in fit.modes],
        "nmi": None if known is None else normalized_mutual_info_score(known, fit.communities),
        "coassignment": file,
    }


def _setting(job: Record) -> Record:
    return {"Network": job["network"], "Model": job["model"], "Length": lengths(job)}


def _fit_row(job: Record, result: Record) -> Record:
    row = _setting(job) | {
        "Seed": job["seed"],
        "Cores": job["cores"],
        "Cache": "empty" if job["cold"] else "kept",
    }
    if reason := shortfall(result):
        return row | {"Converged": reason}
    weights = ", ".join(f"{weight:.2f}" for weight in result["modes"])
    return row | {
        "Converged": result["converged"],
        "CPU s": result["cpu"],
        "Wall s": result["wall"],
        "Peak MB": result["peak_mb"],
        "Effort": ", ".join(f"{name} {count:,}" for name, count in result["effort"].items()),
        "Modes": f"{len(result['modes'])} ({weights})",
        "NMI": result["nmi"],
        "Failed checks": "; ".join(f"{name}: {value:.4g}" for name, value in result["failed_checks"].items()),
    }


def _agreement_rows(entries: list[tuple[Record, Record]], runs: Path) -> list[Record]:
    settings: dict[tuple, dict[int, Record]] = defaultdict(dict)
    for job, result in entries:
        if not shortfall(result):
            settings[tuple(_setting(job).items())][job["seed"]] = result

    def largest_gap(results: list[Record]) -> float | None:
        shares = [np.load(runs / result["coassignment"]) for result in results]
        return max(
            (float(np.abs(one - other).mean()) for one, other in combinations(shares, 2)), default=None
        )

    rows = []
    for setting, seeds in settings.items():
        converged = [result for result in seeds.values() if result["converged"]]
        figures = {
            "Converged": f"{len(converged)} of {len(seeds)}",
            "Largest gap between seeds": largest_gap(list(seeds.values())),
            "Between converged seeds": largest_gap(converged),
        }
        rows.append(dict(setting) | figures)
    return rows


def main() -> None:
    flags, jobs = parse_fits(__doc__, SMALL, "seed")
    journal = Journal("convergence", flags)
    for job in jobs:
        conditions = {"cores": len(journal.cores), "cold": flags.cold}
        journal.run("measure", job | conditions, data=flags.data, runs=flags.runs)
    entries = journal.entries()
    journal.finish([_fit_row(*entry) for entry in entries], _agreement_rows(entries, flags.runs))


if __name__ == "__main__":
    main()
