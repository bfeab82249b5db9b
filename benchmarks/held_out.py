"""How well a fit predicts pairs that it did not see.

    python -m benchmarks.held_out DATA --model NESBM AME+reciprocity+dimensions=3 --folds 0 1 2

The ordered pairs i != j are listed row by row in the file's node order, and pair m is in fold
`default_rng(0).permutation(N * (N - 1))[m] % 10`. A fold's pairs are unobserved in training. The log score
is the mean log probability of what was held out. The table gives means over folds.
"""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.fits import parse_fits, timed_fit
from benchmarks.isolation import Record
from benchmarks.journal import Journal, lengths, shortfall
from benchmarks.networks import REAL, named_model

FOLDS = 10


def fold_pairs(size: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
    if not 0 <= fold < FOLDS:
        raise ValueError(f"Folds are numbered from 0 to {FOLDS - 1}, not {fold}.")
    sources, targets = np.nonzero(~np.eye(size, dtype=bool))
    held = np.random.default_rng(0).permutation(sources.size) % FOLDS == fold
    return sources[held], targets[held]


def measure(job: Record, data: str) -> Record:
    from sklearn.metrics import log_loss, roc_auc_score

    real = REAL[job["network"]]
    net = real.read(Path(data)).net
    sources, targets = fold_pairs(net.n_nodes, job["fold"])
    pairs = list(zip(net.nodes[sources], net.nodes[targets], strict=True))
    model = named_model(job["model"], real.communities)
    fit, result = timed_fit(net.hide(pairs), model, job)
    truth, predicted = net.adjacency().toarray()[sources, targets] != 0, fit.predict(pairs)
    return result | {"auc": roc_auc_score(truth, predicted), "log_score": -log_loss(truth, predicted)}


def _rows(entries: list[tuple[Record, Record]]) -> list[Record]:
    settings: dict[tuple, dict[int, Record]] = defaultdict(dict)
    for job, result in entries:
        settings[job["network"], job["model"], lengths(job), shortfall(result)][job["fold"]] = result
    rows = []
    for (network, model, length, reason), folds in settings.items():
        row = {
            "Network": network,
            "Model": model,
            "Length": length,
            "Folds": ", ".join(map(str, sorted(folds))),
        }
        rows.append(row | ({"AUC": reason} if reason else _means(list(folds.values()))))
    return rows


def _means(results: list[Record]) -> Record:
    return {
        "AUC": f"{fmean(result['auc'] for result in results):.4f}",
        "Log score": fmean(result["log_score"] for result in results),
        "Converged": f"{sum(result['converged'] for result in results)} of {len(results)}",
        "CPU s a fit": fmean(result["cpu"] for result in results),
    }


def main() -> None:
    flags, jobs = parse_fits(__doc__, ["world_trade", "lazega"], "fold")
    journal = Journal("held_out", flags)
    for job in jobs:
        journal.run("measure", job, data=flags.data)
    journal.finish(_rows(journal.entries()))


if __name__ == "__main__":
    main()
