"""The approximate sampler beside the exact one, on the first fold of `benchmarks.held_out`.

    python -m benchmarks.approximation DATA --model LPCM+dimensions=5+degree_corrected

Widths are those of 90% intervals for the log odds of 1,000 held-out ties and 1,000 held-out non-ties, as the
median ratio to the exact sampler's. Coverage is the share of the exact draws that the approximate intervals hold.
"""

from pathlib import Path

import numpy as np

from benchmarks.fits import parse_fits, timed_fit
from benchmarks.held_out import fold_pairs
from benchmarks.isolation import Record
from benchmarks.journal import Journal, lengths, shortfall
from benchmarks.networks import REAL, named_model

A_KIND = 1000


def _logits_file(job: Record, runs: str | Path) -> Path:
    return Path(runs, "-".join(map(str, job.values())) + ".npy")


def measure(job: Record, data: str, runs: str) -> Record:
    from bayesnet.data.splits import hide_at
    from bayesnet.diagnostics.mixing import bulk_ess
    from bayesnet.evaluation import metrics

    real = REAL[job["network"]]
    net, known = real.read(Path(data))
    sources, targets = fold_pairs(net.n_nodes, job["fold"])
    fit, result = timed_fit(hide_at(net, sources, targets), named_model(job["model"], real.communities), job)
    tied, chances = net.adjacency()[sources, targets] != 0, fit.expected(sources, targets)
    random = np.random.default_rng(0)
    some = np.concatenate(
        [random.choice(np.flatnonzero(tied == kind), A_KIND, False) for kind in (True, False)]
    )
    logits = fit.draws.logits(fit.ties, sources[some], targets[some])
    np.save(_logits_file(job, runs), logits.reshape(-1, some.size))
    return (result | metrics.link_scores(tied, chances)) | {
        "expected_ties": chances.sum() / tied.sum(),
        "nmi": metrics.nmi(known, fit.communities),
        "ess": float(np.median(bulk_ess(logits))),
    }


def _rows(entries: list[tuple[Record, Record]], runs: Path) -> list[Record]:
    finished = [(job, result) for job, result in entries if not shortfall(result)]
    exact = {
        (job["network"], job["model"], job["fold"]): job for job, _ in finished if job["sampler"] == "exact"
    }
    rows = []
    for job, result in finished:
        row = {name.capitalize(): job[name] for name in ("network", "model", "sampler")} | {
            "Length": lengths(job),
            "AUC": f"{result['auc']:.4f}",
            "Log score": f"{result['log_score']:.5f}",
            "Calibration error": f"{result['calibration_error']:.5f}",
            "Expected over real ties": result["expected_ties"],
            "Converged": result["converged"],
            "CPU s": result["cpu"],
            "Median ESS": result["ess"],
            "Peak MB": result["peak_mb"],
        }
        twin = exact.get((job["network"], job["model"], job["fold"]))
        if twin and job["sampler"] != "exact":
            truth, ours = (np.load(_logits_file(one, runs)) for one in (twin, job))
            (low, high), (exact_low, exact_high) = (
                np.quantile(part, [0.05, 0.95], 0) for part in (ours, truth)
            )
            row["Width"] = float(np.median((high - low) / (exact_high - exact_low)))
            row["Coverage"] = float(((low < truth) & (truth < high)).mean())
        rows.append(row)
    return rows


def main() -> None:
    flags, jobs = parse_fits(__doc__, ["email_eu_core", "polblogs"], "fold", [0], ["exact", "approximate"])
    journal = Journal("approximation", flags)
    for job in jobs:
        journal.run("measure", job, data=flags.data, runs=flags.runs)
    journal.finish(_rows(journal.entries(), flags.runs))


if __name__ == "__main__":
    main()
