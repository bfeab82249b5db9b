"""AFP, its baselines and the heuristics on click logs.

    python -m benchmarks.attention_flow DATA --network globo wikispeedia diginetica
    python -m benchmarks.attention_flow DATA --study

`--study` is the paper's comparison: every method, with 50% to 90% of the ties for training, on Globo's first
day. Add `--network globo --seed 0 1 2 3 4 5 6 7 8 9` for its size and repeats. `--model AFP+published` is the
paper's own form. Held-out ties are scored as by `bn.evaluate_links`, and the tables give means over seeds.
"""

import time
from pathlib import Path

import numpy as np
import pandas as pd

import bayesnet as bn
from bayesnet.result import LinkResult
from benchmarks.click_logs import LOGS
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags, full_path
from benchmarks.networks import named_model

STUDY = ["AFP", "AFP+decoder='distmult'", "RGCN", "GCN", "GAT", "GraphSAGE", "TransE", "DistMult", "ComplEx"]
SHARES = [0.5, 0.6, 0.7, 0.8, 0.9]
BINS = np.r_[0, 10.0 ** np.arange(-4, 0), 1]
CALIBRATION_SOURCES = 2048
SETTING = ["network", "split", "train", "model"]


def measure(job: Record, data: str) -> Record:
    from bayesnet.evaluation.heuristics import heuristics
    from bayesnet.evaluation.ranking import ranking_task, score_fit, score_rows

    start = time.process_time()
    net = LOGS[job["network"]](Path(data))
    reading, rows, counts = time.process_time() - start, [], None
    for train in job["train"]:
        task = ranking_task(net, train=train, split=job["split"], seed=job["seed"])
        if job["model"] == "heuristics":
            scored = {
                name: (score_rows(task, scores), None) for name, scores in heuristics(task.train).items()
            }
        else:
            start = time.process_time()
            fit = bn.fit(task.train, named_model(job["model"], 0), seed=job["seed"], progress=False)
            seconds = reading + time.process_time() - start
            scored = {job["model"]: (score_fit(task, fit), seconds)}
            if job["model"] == "AFP" and job["train"] == [0.8] and job["split"] == "random":
                counts = calibration_counts(net, fit)
        for name, (scores, seconds) in scored.items():
            flat = {" ".join(key): value for key, value in scores.items()}
            rows.append({"model": name, "train": train, **flat, "CPU s": seconds})
    return {"rows": rows, "calibration": counts}


def calibration_counts(whole: bn.Network, fit: LinkResult) -> Record:
    """Expected and found held-out ties by `predict`, over every pair without a known tie of some sources.

    To the fit, held-out ties are non-ties. For each training tie of some description there are 0.25 held-out
    ones, so a pair without a known tie is one with a chance of 0.25 times its predicted odds.
    """
    train, everyone = fit.network, np.arange(whole.n_nodes)
    ratio = whole.n_edges / train.n_edges - 1
    tied = (train.adjacency() + train.adjacency().T).sum(axis=1) > 0
    sources = np.random.default_rng(0).permutation(everyone)[:CALIBRATION_SOURCES]
    counts = np.zeros((2, BINS.size))
    for rows in np.array_split(sources, 32):
        unknown = whole.can_tie(rows[:, None], everyone) & (train.adjacency()[rows].toarray() == 0)
        chance, held = fit.row_scores(rows)[unknown], whole.adjacency()[rows].toarray()[unknown] != 0
        at = np.where((tied[rows, None] & tied)[unknown], np.searchsorted(BINS, chance) - 1, BINS.size - 1)
        expected = np.minimum(ratio * chance / (1 - chance), 1)
        counts += [np.bincount(at, part, BINS.size) for part in (expected, held)]
    names = [*(f"up to {edge:g}" for edge in BINS[1:]), "an end is isolated"]
    return {
        kind: dict(zip(names, row, strict=True))
        for kind, row in zip(("expected", "found"), counts.tolist(), strict=True)
    }


def _tables(entries: list[tuple[Record, Record]]) -> list[list[Record]]:
    rows = [job | row for job, result in entries for row in result.get("rows", ())]
    if not rows:
        return []
    means = (
        pd.DataFrame(rows)
        .drop_duplicates([*SETTING, "seed"])
        .drop(columns="seed")
        .groupby(SETTING, sort=False)
        .mean()
    )
    scores = means.drop(columns="CPU s").map("{:.4f}".format)
    tables = [scores.filter(like=kind) for kind in ("uniform", "degree-matched")]
    tables.append(
        scores.filter(like="ranking").assign(
            **{"CPU s to read and fit": means["CPU s"].round(1).astype(object).fillna("")}
        )
    )
    tables.append(scores["uniform accuracy"].unstack("train").dropna(thresh=2).add_prefix("accuracy at "))
    memory_and_calibration = [
        {"network": job["network"], "seed": job["seed"], "peak MB": result["peak_mb"], "ties": kind} | counts
        for job, result in entries
        for kind, counts in (result.get("calibration") or {}).items()
    ]
    return [*(table.reset_index().to_dict("records") for table in tables), memory_and_calibration]


def main() -> None:
    parser = common_flags(__doc__, cores=1)
    parser.add_argument("data", type=full_path, help="the folder of data sets")
    parser.add_argument("--study", action="store_true", help="change the defaults to those of the study")
    parser.add_argument("--network", nargs="+", choices=LOGS)
    parser.add_argument("--model", nargs="+", help="such as RGCN or AFP+published+steps=600")
    parser.add_argument("--train", nargs="+", type=float, help="shares of the ties")
    parser.add_argument("--split", choices=["random", "time"], default="random")
    parser.add_argument("--seed", nargs="+", type=int, default=[0])
    flags = parser.parse_args()
    journal = Journal("attention_flow", flags)
    for network in flags.network or ["globo_day" if flags.study else "globo"]:
        for model in [*(flags.model or (STUDY if flags.study else ["AFP"])), "heuristics"]:
            for seed in flags.seed:
                train = flags.train or (SHARES if flags.study else [0.8])
                job = {"network": network, "model": model, "train": train, "split": flags.split, "seed": seed}
                journal.run("measure", job, data=flags.data)
    journal.finish(*_tables(journal.entries()))


if __name__ == "__main__":
    main()
