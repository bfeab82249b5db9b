"""Wall seconds of every public call and command, for each kind of model, on a small and a large input.

    python -m benchmarks.calls DATA

Each column is one new process that makes its calls in order, so a call pays for the imports and compiling that
it is the first to need. Fits have their default settings, and a comparison runs one fold. The small network is
the characters of A Game of Thrones (187 nodes, 684 ties), and the large one Wikipedia's words (4,777 nodes,
92,295 ties). The ratings are the first 5,000 of MovieLens and all 198,397 of Yelp.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bayesnet as bn
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags, full_path

NETWORKS = {"small": "formats/asoiaf-book1-edges.csv", "large": "wiki_pos/wikipedia.ungraph*"}
RATINGS = {"small": "hin_movielens/user_movie.dat*", "large": "hin_yelp/user_business.dat*"}
PLOTS = (
    "network",
    "circle",
    "positions",
    "adjacency",
    "block_rates",
    "coassignment",
    "node_effects",
    "roc",
    "calibration",
)
MODELS = ("Auto", "EMGC", "AFP", "HNPS")

type Call = tuple[str, Callable[[], Any]]


def _pairs(data: Any, count: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    if isinstance(data, bn.Ratings):
        return pd.DataFrame(
            {"user": random.choice(data.users, count), "item": random.choice(data.items, count)}
        )
    sources = random.integers(data.n_nodes, size=count)
    targets = (sources + random.integers(1, data.n_nodes, count)) % data.n_nodes
    return pd.DataFrame({"source": data.nodes[sources], "target": data.nodes[targets]})


def _draw(name: str, fit: Any, folder: Path) -> None:
    getattr(bn.plot, name)(fit).figure.savefig(folder / "figure.png")


def _command(*words: Any) -> None:
    subprocess.run([Path(sys.executable).with_name("bayesnet"), *words], check=True, capture_output=True)


def _calls_on(fit: Any, data: Any, folder: Path) -> Iterator[Call]:
    yield "predict, a million pairs", partial(fit.predict, _pairs(data, 10**6))
    if fit.ranks_all_pairs:
        yield "top_links", fit.top_links
    yield "summary", fit.summary
    if isinstance(fit, bn.Posterior):
        yield from {"idata": lambda: fit.idata, "loo": fit.loo, "check": fit.check}.items()
        yield from ((f"plot.{name}", partial(_draw, name, fit, folder)) for name in PLOTS)
    elif not isinstance(data, bn.Ratings):
        yield "plot.embedding", partial(_draw, "embedding", fit, folder)
    yield "report", partial(fit.report, folder / "report.html")
    yield "save", partial(fit.save, folder / "fit.nc")
    yield "load", partial(bn.load, folder / "fit.nc")
    _pairs(data, 1000).to_csv(folder / "pairs.csv", index=False)
    yield (
        "bayesnet predict, 1,000 pairs",
        partial(_command, "predict", folder / "fit.nc", folder / "pairs.csv"),
    )


def measure(job: Record, data: str) -> Record:
    seconds, rated = {}, job["model"] == "HNPS"
    path = next(Path(data).glob((RATINGS if rated else NETWORKS)[job["size"]]))
    warnings.simplefilter("ignore")

    def timed(name: str, work: Callable[[], Any]) -> Any:
        start, result = time.perf_counter(), work()
        seconds[name] = time.perf_counter() - start
        return result

    timed("bayesnet info", partial(_command, "info", path, *["--ratings"] * rated))
    source = timed("read", partial(bn.read_ratings if rated else bn.read, path))
    source = source.take(np.arange(5000)) if rated and job["size"] == "small" else source
    model, fit = timed("import", lambda: (getattr(bn, job["model"])(), bn.fit))
    result = timed("fit", partial(fit, source, model, progress=False))
    with tempfile.TemporaryDirectory() as folder:
        for call in _calls_on(result, source, Path(folder)):
            timed(*call)
    if job["compare"]:
        timed("compare", partial(bn.compare, source, [model], max_folds=1, progress=False))
    return {"seconds": seconds}


def main() -> None:
    parser = common_flags(__doc__, cores=None)
    parser.add_argument("data", type=full_path, nargs="?", help="the folder that holds a folder a data set")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--sizes", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--no-compare", action="store_true", help="it takes about as long as the fit")
    flags = parser.parse_args()
    journal = Journal("calls", flags)
    for model, size in product(flags.models, flags.sizes):
        journal.run(
            "measure", {"model": model, "size": size, "compare": not flags.no_compare}, data=flags.data
        )
    columns = {
        f"{job['model']}, {job['size']}": result["seconds"] | {"peak MB": result["peak_mb"]}
        for job, result in journal.entries()
        if "seconds" in result
    }
    table = pd.DataFrame(columns).round(1).astype(object).fillna("")
    journal.finish(table.rename_axis("Call").reset_index().to_dict("records"))


if __name__ == "__main__":
    main()
