"""Default fits of large networks, beside DeepWalk and the product of degrees.

    python -m benchmarks.large DATA --networks wiki_vote globo nd_www

The test is the first of `bn.compare`'s ten folds: a tenth of the ties, and a uniform sample of non-ties. An edge
list names only nodes that have a tie, so a node with none in training is sure to have one in the test. A method
that learns this from the split gains by it. The second AUC leaves such nodes' pairs out.
"""

import time
from collections.abc import Callable
from pathlib import Path

import bayesnet as bn
from benchmarks.click_logs import globo
from benchmarks.fits import timed_fit
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags, full_path, shortfall

LARGE: dict[str, Callable[[Path], bn.Network]] = {
    "wiki_vote": lambda folder: bn.read(folder / "formats/wiki-Vote.txt.gz"),
    "globo": globo,
    "nd_www": lambda folder: bn.read(folder / "nd_www/NDwww.zip"),
}
METHODS = ("Degree product", "DeepWalk", "Auto")


def measure(job: Record, data: str, runs: str) -> Record:
    from bayesnet.data.splits import pair_fold
    from bayesnet.evaluation import metrics
    from bayesnet.evaluation.candidates import unthinned

    train, test, thinning = pair_fold(LARGE[job["network"]](Path(data)), 0)
    sent, received = ((train.adjacency() != 0).sum(axis) for axis in (1, 0))
    result: Record = {}
    if job["method"] == "Degree product":
        scores = sent[test.sources] * received[test.targets]
    else:
        start = time.perf_counter()
        if job["method"] == "Auto":
            fit, result = timed_fit(train, bn.Auto(), job)
        else:
            fit = bn.fit(train, bn.DeepWalk(), progress=False)
        result["wall"] = time.perf_counter() - start
        scores = unthinned(fit.expected(test.sources, test.targets), thinning)
        result["log_score"] = (
            metrics.log_score(test.tied, scores, test.weights) * test.weights.sum() / test.tied.sum()
        )
        result["expected_ties"] = scores @ test.weights / test.tied.sum()
        fit.save(Path(runs, f"{job['network']}-{job['method']}.nc"))
    seen = ((sent + received)[test.sources] > 0) & ((sent + received)[test.targets] > 0)
    return result | {
        "auc": metrics.auc(test.tied, scores),
        "seen": metrics.auc(test.tied[seen], scores[seen]),
    }


def _row(job: Record, result: Record) -> Record:
    row = {"Network": job["network"], "Method": job["method"], "Cores": job["cores"]}
    if reason := shortfall(result):
        return row | {"AUC": reason}
    return row | {
        "AUC": f"{result['auc']:.4f}",
        "AUC, both ends seen": f"{result['seen']:.4f}",
        "Log score a tie": result.get("log_score"),
        "Expected over real ties": result.get("expected_ties"),
        "Wall s": result.get("wall"),
        "Peak MB": result["peak_mb"],
        "Failed checks": "; ".join(f"{name}: {x:.3g}" for name, x in result.get("failed_checks", {}).items()),
    }


def main() -> None:
    parser = common_flags(__doc__, cores=None)
    parser.add_argument("data", type=full_path, nargs="?", help="the folder that holds a folder a network")
    parser.add_argument("--networks", nargs="+", choices=LARGE, default=list(LARGE))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.set_defaults(limit=3600)
    flags = parser.parse_args()
    journal = Journal("large", flags)
    for network in flags.networks:
        for method in flags.methods:
            job = {"network": network, "method": method, "cores": len(journal.cores)}
            journal.run("measure", job, data=flags.data, runs=flags.runs)
    journal.finish([_row(*entry) for entry in journal.entries()])


if __name__ == "__main__":
    main()
