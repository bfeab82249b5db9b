"""How often `Auto` finds the true number of communities.

    python -m benchmarks.auto_count --networks 10

Networks are directed, with 30 nodes a community. "blocks" have ties at 0.35 within communities and 0.04
between; "NE-SBM" has beta = 0, eta = -2.5 and no node effects. With one community, 100 nodes tie at 0.1.
"""

from collections import defaultdict

import numpy as np

import bayesnet as bn
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags

CASES = [("blocks", 1), *((kind, count) for kind in ("blocks", "NE-SBM") for count in (2, 3, 5))]


def _network(kind: str, count: int, seed: int) -> bn.Network:
    size = 30 * count if count > 1 else 100
    if kind == "NE-SBM":
        return bn.simulate(bn.NESBM(count), size, seed, beta=0, eta=-2.5, sender=0, receiver=0)
    random = np.random.default_rng([seed, count])
    labels = random.integers(count, size=size)
    rates = np.where(labels[:, None] == labels, 0.35 if count > 1 else 0.1, 0.04) * (1 - np.eye(size))
    return bn.Network.from_adjacency((random.random((size, size)) < rates).astype(int), directed=True)


def measure(job: Record) -> Record:
    from bayesnet.inference.plan import Plan

    plan = Plan("exact", 4, None, None, 0)
    nets = (_network(job["kind"], job["count"], seed) for seed in range(job["networks"]))
    return {"models": [repr(bn.Auto().choose(net, plan, False)).partition(",")[0] for net in nets]}


def _row(job: Record, result: Record) -> Record:
    tally: dict[str, int] = defaultdict(int)
    for model in result.get("models", []):
        tally[model.replace("communities=", "") + ")"] += 1
    chosen = ", ".join(f"{model} {times} times" for model, times in tally.items())
    return {"Data": job["kind"], "True K": job["count"], "Chosen": chosen}


def main() -> None:
    parser = common_flags(__doc__, cores=None)
    parser.add_argument("--networks", type=int, default=10, help="of each kind")
    flags = parser.parse_args()
    journal = Journal("auto_count", flags)
    for kind, count in CASES:
        journal.run("measure", {"kind": kind, "count": count, "networks": flags.networks})
    journal.finish([_row(*entry) for entry in journal.entries()])


if __name__ == "__main__":
    main()
