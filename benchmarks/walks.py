"""The skip-gram and DeepWalk against gensim, and second-order walks against fastnode2vec.

    python -m benchmarks.walks DATA
    python -m benchmarks.walks DATA --parts blogcatalog nd_www

Each run has its own process and an empty compile cache. `fit` and `nd_www` use all cores, and the others one.
"""

import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import bayesnet as bn
from bayesnet.data.walks import SecondOrderWalker
from bayesnet.evaluation.classification import node_classification
from bayesnet.evaluation.link_prediction import link_task
from benchmarks.graphs import LENGTH, TITLES, WALKS, corpus, gensim_vectors, graph, quality, timed
from benchmarks.isolation import NotInstalled, Record
from benchmarks.journal import Journal, common_flags, full_path

GRAPHS, WIDTHS, SEEDS = ("cora", "wiki", "facebook"), (16, 128), 3
BIASES = ((1, 0.5), (0.25, 4), (4, 0.25))
PEERS = {
    "skipgram": "gensim",
    "fit": "gensim",
    "walks": "fastnode2vec",
    "blogcatalog": "gensim",
    "nd_www": None,
}


def skipgram(job: Record, data: str) -> Record:
    """On the same walks, with 30% of the ties removed. Ours is the mean of three seeds."""
    net, labels = graph(job["graph"], data)
    task, rows = link_task(net), []
    walks = corpus(task.train)
    for width in WIDTHS:
        if job["tool"] == "gensim":
            runs, first = [gensim_vectors(walks, width)], {}
        else:
            train = bn.DeepWalk().skip_gram(width).train
            few = walks._replace(n_walks=1, parts=[next(iter(walks.parts))[:1]])
            first = {"compile s": timed(partial(train, few, np.random.default_rng(0)))[1]["cpu"]}
            runs = [timed(partial(train, walks, np.random.default_rng(at))) for at in range(SEEDS)]
        means = pd.DataFrame(
            {"s": time["cpu"], **quality(vectors, task, labels)} for vectors, time in runs
        ).mean()
        rows.append({"case": f"{TITLES[job['graph']]}, {width}", **means, **first})
    return {"rows": rows}


def fit(job: Record, data: str) -> Record:
    """Wall time on the whole graph. Ours includes walks and calibration; gensim's is its training alone."""
    net, model = graph(job["graph"], data).net, bn.DeepWalk()
    if job["tool"] == "gensim":
        times, first = [gensim_vectors(corpus(net), model.dimensions, len(os.sched_getaffinity(0)))[1]], {}
    else:
        cold, *times = (timed(partial(bn.fit, net, model, progress=False))[1] for _ in range(4))
        first = {"first fit s": cold["wall"]}
    time = pd.DataFrame(times).median()
    return {"rows": [{"case": TITLES[job["graph"]], "s": time["wall"], "CPU s": time["cpu"], **first}]}


def walks(job: Record, data: str) -> Record:
    """Ours includes its set-up. fastnode2vec's is its compiled kernel alone, with no set-up or ids."""
    rows = []
    for name in GRAPHS:
        adjacency = graph(name, data).net.adjacency()
        for p, q in BIASES:
            walk = _our_walks if job["tool"] == "bayesnet" else _fastnode2vec_walks
            seconds = min(timed(partial(walk, adjacency, float(p), float(q)))[1]["cpu"] for _ in range(2))
            rows.append({"case": f"{TITLES[name]}, p = {p}, q = {q}", "s": seconds})
    return {"rows": rows}


def _our_walks(adjacency, p: float, q: float) -> list:
    return list(SecondOrderWalker(adjacency, p, q).corpus(WALKS, LENGTH, np.random.default_rng(0)).parts)


def _fastnode2vec_walks(adjacency, p: float, q: float) -> list:
    try:
        from fastnode2vec.graph import _random_walk
    except ImportError as error:
        raise NotInstalled("fastnode2vec") from error
    adjacency.sort_indices()
    starts = np.flatnonzero(np.diff(adjacency.indptr)).tolist() * WALKS
    return [_random_walk(adjacency.indptr, adjacency.indices, LENGTH, p, q, start) for start in starts]


def blogcatalog(job: Record, data: str) -> Record:
    net, labels = graph("blogcatalog", data)
    if job["tool"] == "gensim":
        vectors, time = gensim_vectors(corpus(net), 128)
    else:
        (vectors, _), time = timed(
            partial(bn.DeepWalk(128).for_density(net).embed, net, np.random.default_rng(0))
        )
    scores = node_classification(pd.DataFrame(vectors, net.nodes), labels, repeats=3)
    return {
        "rows": [{"case": "BlogCatalog, 128", "s": time["cpu"], **scores[["micro_f1", "macro_f1"]].mean()}]
    }


def nd_www(job: Record, data: str) -> Record:
    net = bn.read(Path(data, "nd_www/NDwww.zip"))
    time = timed(partial(bn.fit, net, bn.DeepWalk(), progress=False))[1]
    return {"rows": [{"case": "nd_www", "s": time["wall"], "CPU s": time["cpu"]}]}


def table(entries: list[tuple[Record, Record]], part: str) -> list[Record]:
    cases: dict[str, Record] = {}
    for job, result in entries:
        for row in result.get("rows", []) if job["part"] == part else []:
            cells = cases.setdefault(row["case"], {part: row["case"]})
            for name, value in (row | {"peak MB": result["peak_mb"]}).items():
                if name != "case":
                    cells[f"{job['tool']} {name}"] = f"{value:.4f}" if name.endswith(("auc", "f1")) else value
            if {"bayesnet s", f"{PEERS[part]} s"} <= cells.keys():
                cells["times faster"] = cells[f"{PEERS[part]} s"] / cells["bayesnet s"]
    return list(cases.values())


def main() -> None:
    parser = common_flags(__doc__, cores=None)
    parser.add_argument("data", type=full_path, help="the folder of data sets")
    parser.add_argument("--parts", nargs="+", choices=list(PEERS), default=["skipgram", "fit", "walks"])
    parser.set_defaults(cold=True)
    flags = parser.parse_args()
    journal = Journal("walks", flags)
    cores = journal.cores
    for part in flags.parts:
        journal.cores = cores if part in ("fit", "nd_www") else cores[:1]
        for name in GRAPHS if part in ("skipgram", "fit") else [None]:
            for tool in filter(None, ["bayesnet", PEERS[part]]):
                journal.run(part, {"part": part, "graph": name, "tool": tool}, data=flags.data)
    journal.finish(*(table(journal.entries(), part) for part in flags.parts))


if __name__ == "__main__":
    main()
