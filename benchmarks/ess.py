"""Effective samples per CPU second, ours beside the peers', each on one core with an empty compile cache.

    python -m benchmarks.ess --nodes 100 300 1000
    python -m benchmarks.ess --world-trade world_trade.paj

ESS/s is ArviZ's bulk ESS of the tie probabilities of 200 fixed pairs, over the CPU seconds of two chains
after warm-up. On the simulated network the peers start at the true labels, and our samplers do not.

Samplers whose names end in "-fit" time a whole default `bn.fit`: four chains, compiling and diagnostics.
For the others the time to a good verdict is an estimate: compiling, warm-up of the two chains, and the time
for the median pair to reach the verdict's ESS. It leaves out the verdict's other checks, so it is optimistic.

The World Trade pairs of models are alike, not the same: the priors differ, and amen has a probit link and
correlates the two directions of a pair. Peers that are not installed are skipped; R's need Rscript on PATH.
"""

import importlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.fits import timed_fit
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags, full_path, lengths, shortfall
from benchmarks.networks import REAL, SIMULATED_COMMUNITIES, Labelled, named_model, simulated, world_trade

CHAINS, PAIRS, GOOD_ESS = 2, 200, 400
LPCM = "LPCM+degree_corrected"


class Entrant(NamedTuple):
    model: str
    function: str | None = None  # in benchmarks.samplers; None for a whole default fit
    warmup: int | None = None
    draws: int | None = None
    by_default: bool = True


ON_SIMULATED = {
    "default": Entrant("NESBM", "ours:default", None, 2000),
    "default-fit": Entrant("NESBM"),
    "default-with-block": Entrant("NESBM", "ours:default_with_block", None, 2000, by_default=False),
    "published": Entrant("NESBM", "ours:published", 2000, 5000),
    "numpyro": Entrant("NESBM", "numpyro_peers:gibbs", 500, 1000),
    "numpyro-plain": Entrant("NESBM", "numpyro_peers:plain_gibbs", 500, 1000, by_default=False),
    "numpyro-modified": Entrant("NESBM", "numpyro_peers:modified_gibbs", 500, 1000, by_default=False),
    "nimble": Entrant("NESBM", "r_peers:nimble", 1000, 4000),
}
ON_WORLD_TRADE = {
    "lpcm": Entrant(LPCM, "ours:default", None, 2000),
    "lpcm-fit": Entrant(LPCM),
    "latentnet": Entrant(LPCM, "r_peers:latentnet", 10_000, 40_000),  # its defaults
    "latentnet-draws": Entrant(LPCM, "r_peers:latentnet_draws", 10_000, 40_000, by_default=False),
    "ame": Entrant("AME", "ours:default", None, 2000),
    "ame-fit": Entrant("AME"),
    "amen": Entrant("AME", "r_peers:amen", 500, 10_000),  # its defaults
}
ENTRANTS = ON_SIMULATED | ON_WORLD_TRADE


def _problem(job: Record, path: str | None) -> tuple[Labelled, Any]:
    model = ENTRANTS[job["sampler"]].model
    if path is None:
        return simulated(job["nodes"]), named_model(model, SIMULATED_COMMUNITIES)
    return Labelled(world_trade(Path(path)).net), named_model(model, REAL["world_trade"].communities)


def measure(job: Record, path: str | None) -> Record:
    (net, labels), model = _problem(job, path)
    function = ENTRANTS[job["sampler"]].function
    if function is None:
        return timed_fit(net, model, {"seed": job["seed"]})[1]

    from bayesnet.models.pairs import sample_pairs
    from benchmarks.samplers.task import Task

    module, name = function.split(":")
    pairs = sample_pairs(net.n_nodes, PAIRS, seed=1)
    task = Task(net, model, labels, pairs, CHAINS, job["warmup"], job["draws"], job["seed"])
    probabilities, seconds = getattr(importlib.import_module(f"benchmarks.samplers.{module}"), name)(task)
    return _mixing(probabilities) | {"seconds": seconds}


def _mixing(probabilities: np.ndarray) -> Record:
    import arviz
    import xarray

    draws = xarray.Dataset({"tie": (("chain", "draw", "pair"), probabilities)})
    ess = arviz.ess(draws, method="bulk")["tie"].to_numpy()
    return {
        "median_ess": float(np.median(ess)),
        "low_ess": float(np.percentile(ess, 5)),
        "rhat": float(arviz.rhat(draws)["tie"].to_numpy().max()),
        "means": probabilities.mean((0, 1)).round(4).tolist(),  # to check that samplers agree
    }


def _row(job: Record, result: Record) -> Record:
    network = f"Simulated, N = {job['nodes']}" if job["nodes"] else "World Trade"
    row = {"Network": network, "Sampler": job["sampler"], "Seed": job["seed"], "Length": lengths(job)}
    verdict = "CPU s to a good verdict"
    if reason := shortfall(result):
        return row | {verdict: reason}
    if "converged" in result:
        return row | {verdict: f"{'' if result['converged'] else 'not reached in '}{result['cpu']:.1f}"}
    seconds = result["seconds"]
    rate = result["median_ess"] / seconds["sampling"]
    return row | {
        "ESS/s, median": rate,
        "5th percentile": result["low_ess"] / seconds["sampling"],
        "Largest R-hat": f"{result['rhat']:.3f}",
        "Compile s": float(seconds["compile"]),
        "Warm-up s": float(seconds["warmup"]),
        "Sampling s": float(seconds["sampling"]),
        "Seconds a chain, in all": sum(seconds.values()) / CHAINS,
        verdict: f"{seconds['compile'] + seconds['warmup'] + GOOD_ESS / rate:.0f} (estimate)",
    }


def main() -> None:
    parser = common_flags(__doc__, cores=1)
    network = parser.add_mutually_exclusive_group()
    network.add_argument("--nodes", nargs="+", type=int, default=[100], help="of the simulated network")
    network.add_argument("--world-trade", type=full_path, metavar="PATH", help="run on this file instead")
    parser.add_argument("--samplers", nargs="+", choices=ENTRANTS, metavar="NAME", help=", ".join(ENTRANTS))
    parser.add_argument("--warmup", type=int, help="iterations a chain (default: each sampler's own)")
    parser.add_argument("--draws", type=int, help="iterations a chain after warm-up (the same)")
    parser.add_argument("--seed", type=int, default=0)
    parser.set_defaults(cold=True)
    flags = parser.parse_args()
    entrants = ON_WORLD_TRADE if flags.world_trade else ON_SIMULATED
    names = flags.samplers or [name for name, entrant in entrants.items() if entrant.by_default]
    if set(names) - entrants.keys():
        parser.error(f"the samplers for this network are {', '.join(entrants)}")
    journal = Journal("ess", flags)
    for nodes in [None] if flags.world_trade else flags.nodes:
        for name in names:
            entrant = entrants[name]
            job = {"nodes": nodes, "sampler": name, "seed": flags.seed}
            for length in ("warmup", "draws"):
                asked = getattr(flags, length) if entrant.function else None
                job[length] = getattr(entrant, length) if asked is None else asked
            journal.run("measure", job, path=flags.world_trade)
    order = list(ENTRANTS).index
    entries = sorted(
        journal.entries(), key=lambda entry: (entry[0]["nodes"] or 0, order(entry[0]["sampler"]))
    )
    journal.finish([_row(*entry) for entry in entries])


if __name__ == "__main__":
    main()
