"""The EMGC paper's study, at its settings and at equal total width. It prints the tables of docs/emgc-study.md.

    python -m benchmarks.emgc_study DATA
    python -m benchmarks.emgc_study DATA --repeats 10 --label-repeats 10

Every run has one core, and times are CPU seconds without compilation.
"""

from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import bayesnet as bn
from bayesnet.data.louvain import louvain_levels
from bayesnet.evaluation.classification import node_classification
from bayesnet.evaluation.link_prediction import link_task
from bayesnet.evaluation.metrics import standard_error
from benchmarks.graphs import TITLES, Graph, corpus, gensim_vectors, graph, quality, timed
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags, full_path

GRAPHS, CLASSIFIED = ("facebook", "cora", "wiki", "dblp"), ("cora", "dblp")
REMOVED, LABELLED = (0.1, 0.2, 0.3, 0.4, 0.5), tuple(tenths / 10 for tenths in range(1, 10))
PUBLISHED, DEFAULT, OURS, GENSIM = "EMGC as published, 2 x 16", "EMGC, 32", "DeepWalk, 32", "gensim, 32"


def embedding(model, net: bn.Network, seed: int) -> pd.DataFrame:
    with threadpool_limits(1):
        return pd.DataFrame(model.embed(net, np.random.default_rng(seed)).vectors, net.nodes)


def contenders(found: Graph, sparsest: bn.Network, seed: int) -> dict:
    """p, q and Louvain's count come from the sparsest training graph, which has no test tie of any share."""
    chosen = bn.fit(sparsest, bn.Node2Vec(16), seed=seed, progress=False).model
    louvain = louvain_levels(sparsest.adjacency(), np.random.default_rng(seed))[-1]
    count = int(louvain.max() + 1) if found.labels is None else found.labels.nunique()
    models = {}
    for width, emgc in ((16, {PUBLISHED: bn.EMGC(published=True)}), (32, {DEFAULT: bn.EMGC()})):
        baselines = bn.DeepWalk(width), bn.Node2Vec(width, chosen.p, chosen.q)
        baselines += bn.ComE(count, width), bn.GEMSEC(count, width)
        models |= {f"{type(model).__name__}, {width}": model for model in baselines} | emgc
    return models


def methods(job: Record, data: str) -> Record:
    found, seed, rows = graph(job["graph"], data), job["repeat"], []
    tasks = {share: link_task(found.net, share, seed) for share in REMOVED}
    models = contenders(found, tasks[max(REMOVED)].train, seed)
    for name, model in models.items():
        for share, task in tasks.items():
            rows.append({"method": name, "share": share, "auc": task.auc(embedding(model, task.train, seed))})
        table, time = timed(partial(embedding, model, found.net, seed))
        rows.append({"method": name, "seconds": time["cpu"]})
        if job["graph"] in CLASSIFIED:
            scores = node_classification(table, found.labels, LABELLED, repeats=job["labels"], seed=seed)
            rows += scores.drop(columns="repeat").assign(method=name).to_dict("records")
    return {"rows": rows, "node2vec": repr(models["Node2Vec, 16"])}


def levels(job: Record, data: str) -> Record:
    """Half of the ties removed, or half of the labels given."""
    found, seed, rows = graph(job["graph"], data), job["repeat"], []
    task = link_task(found.net, 0.5, seed)
    for count in range(1, 5):
        for name, model in (
            ("published", bn.EMGC(16 * count, count, published=True)),
            ("default", bn.EMGC(32, count)),
        ):
            row = {"method": name, "levels": count, "auc": task.auc(embedding(model, task.train, seed))}
            if job["graph"] in CLASSIFIED:
                scores = node_classification(embedding(model, found.net, seed), found.labels, seed=seed)
                row["micro_f1"] = scores.micro_f1.mean()
            rows.append(row)
    return {"rows": rows}


def paired(job: Record, data: str) -> Record:
    """Splits with 30% of the ties removed. In each, the methods share the split and the seed."""
    (net, labels), rows = graph(job["graph"], data), []
    models = {"DeepWalk, 16": bn.DeepWalk(16), OURS: bn.DeepWalk()}
    models |= {PUBLISHED: bn.EMGC(published=True), DEFAULT: bn.EMGC()}
    for seed in range(job["repeats"]):
        task = link_task(net, 0.3, seed)
        for name, model in models.items():
            vectors = embedding(model, task.train, seed).to_numpy()
            rows.append({"method": name, "repeat": seed, **quality(vectors, task, labels)})
    return {"rows": rows}


def peer(job: Record, data: str) -> Record:
    """gensim on the first of the paired splits."""
    net, labels = graph(job["graph"], data)
    task = link_task(net, 0.3, 0)
    vectors, time = gensim_vectors(corpus(task.train), 32)
    return {
        "rows": [{"method": GENSIM, "repeat": 0, "seconds": time["cpu"], **quality(vectors, task, labels)}]
    }


def grid(rows: pd.DataFrame, value: str, index: list[str], columns: str, scale: int = 100) -> list[Record]:
    if value not in rows or rows[value].isna().all():
        return []
    means = rows.dropna(subset=value).pivot_table(value, index, columns, sort=False).dropna(axis=1, how="all")
    means = means.rename(columns=lambda name: f"{name:.0%}" if columns == "share" else str(name))
    cells = means.map(lambda mean: None if np.isnan(mean) else f"{scale * mean:.2f}").fillna("")
    return cells.reset_index().rename(columns={"method": value}).to_dict("records")


def gains(rows: pd.DataFrame) -> list[Record]:
    """Mean paired differences in points, with standard errors over the repeats."""
    table = []
    for value in rows.columns.intersection(["auc", "micro_f1"]):
        wide = rows.dropna(subset=value).pivot_table(value, ["graph", "repeat"], "method", sort=False)
        for first, second in ((DEFAULT, OURS), (PUBLISHED, OURS), (PUBLISHED, "DeepWalk, 16")):
            gain = (100 * (wide[first] - wide[second])).groupby("graph", sort=False)
            cells = {name: f"{found.mean():+.2f} ± {standard_error(found):.2f}" for name, found in gain}
            table.append({"gain in": value, "of": first, "over": second, **cells})
    return table


def tables(entries: list[tuple[Record, Record]]) -> list[list[Record]]:
    def rows_of(*parts: str) -> pd.DataFrame:
        found = [(job["graph"], result.get("rows", [])) for job, result in entries if job["part"] in parts]
        return pd.DataFrame([row | {"graph": TITLES[name]} for name, rows in found for row in rows])

    main, depth, pairs = rows_of("methods"), rows_of("levels"), rows_of("paired", "peer")
    first = pairs[pairs.repeat == 0] if len(pairs) else pairs
    return [
        *(grid(first, value, ["method"], "graph") for value in ("auc", "micro_f1")),
        gains(pairs),
        *(grid(main, value, ["graph", "method"], "share") for value in ("auc", "micro_f1", "macro_f1")),
        *(grid(depth, value, ["graph", "method"], "levels") for value in ("auc", "micro_f1")),
        grid(main, "seconds", ["method"], "graph", scale=1),
        [
            {"graph": TITLES[job["graph"]], "chosen": result["node2vec"]}
            for job, result in entries
            if "node2vec" in result
        ],
    ]


def main() -> None:
    parser = common_flags(__doc__, cores=1)
    parser.add_argument("data", type=full_path, help="the folder of data sets")
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=GRAPHS)
    parser.add_argument("--repeats", type=int, default=1, help="splits and seeds for the paper's tables")
    parser.add_argument("--label-repeats", type=int, default=5, help="splits of the labels; the paper has 10")
    parser.add_argument("--paired-repeats", type=int, default=5)
    flags = parser.parse_args()
    journal = Journal("emgc_study", flags)
    jobs = [{"part": "paired", "repeats": flags.paired_repeats}, {"part": "peer"}]
    for at in range(flags.repeats):
        jobs += [
            {"part": "methods", "repeat": at, "labels": flags.label_repeats},
            {"part": "levels", "repeat": at},
        ]
    for job in jobs:
        for name in flags.graphs:
            journal.run(job["part"], job | {"graph": name}, data=flags.data)
    journal.finish(*tables(journal.entries()))


if __name__ == "__main__":
    main()
