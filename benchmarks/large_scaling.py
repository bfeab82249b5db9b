"""The time and memory of one approximate sweep of LPCM(8, 8), as the ties grow tenfold in either way.

    python -m benchmarks.large_scaling

The networks are directed, with eight equal blocks that hold three quarters of the ties. Memory is the peak of
the process, less what it had after its imports.
"""

import time

import igraph
import numpy as np
import psutil

import bayesnet as bn
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags

SHAPES = ((10_000, 5), (100_000, 5), (10_000, 50))  # nodes, and ties a node
BLOCKS, SWEEPS = 8, 3


def measure(job: Record) -> Record:
    from bayesnet.crew import Crew
    from bayesnet.data.louvain import seeded_igraph
    from bayesnet.inference.approximate.run import ApproximateRun
    from bayesnet.inference.plan import Plan
    from bayesnet.sampling import prepare

    base, size = psutil.Process().memory_info().rss / 2**20, job["nodes"]
    rates = np.where(np.eye(BLOCKS), 0.75 * BLOCKS, 0.25 * BLOCKS / (BLOCKS - 1)) * job["degree"] / size
    with seeded_igraph(0):
        net = bn.Network.from_igraph(
            igraph.Graph.SBM(rates.tolist(), [size // BLOCKS] * BLOCKS, directed=True)
        )
    model, plan = bn.LPCM(BLOCKS, 8, degree_corrected=True, reciprocity=True), Plan("approximate", 1, 0, 1, 0)
    with Crew(False) as crew:
        run = ApproximateRun(*prepare(net, model, plan), plan, crew)
        run.sample(lambda *_: True)
        start = time.process_time()
        run.want(1 + SWEEPS)
        run.sample(lambda *_: True)
    return {"ties": net.n_edges, "sweep": (time.process_time() - start) / SWEEPS, "base_mb": base}


def main() -> None:
    journal = Journal("large_scaling", common_flags(__doc__, cores=1).parse_args())
    for nodes, degree in SHAPES:
        journal.run("measure", {"nodes": nodes, "degree": degree})
    journal.finish(
        [
            {
                "Nodes": job["nodes"],
                "Ties": x["ties"],
                "CPU s a sweep": x["sweep"],
                "MB": x["peak_mb"] - x["base_mb"],
            }
            for job, x in journal.entries()
        ]
    )


if __name__ == "__main__":
    main()
