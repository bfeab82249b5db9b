"""Rating predictors against Surprise's, all at their defaults: errors, time and memory on one core.

    python -m benchmarks.ratings --data FOLDER

80% of the ratings train. Times cover fitting and predicting, and not reading. Each of ours is run twice: the
first run compiles, from an empty cache.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import bayesnet as bn
from bayesnet.evaluation.ratings import mae, rmse
from benchmarks.isolation import NotInstalled, Record
from benchmarks.journal import Journal, common_flags, shortfall
from benchmarks.rating_sets import add_data_flags, load, split

# One process for each group, so that the memory of HNPS is its own.
GROUPS = {
    "HNPS": [bn.HNPS()],
    "baselines": [bn.HNPS(explicit=False, implicit=False), bn.SVDpp(), bn.PMF(), bn.ItemCF()],
}
MOST_KNN_ITEMS = 5000  # Surprise holds several dense items x items matrices


def timed(work: Callable) -> tuple:
    wall, cpu = time.perf_counter(), time.process_time()
    return work(), {"seconds": time.perf_counter() - wall, "cpu": time.process_time() - cpu}


def errors(test: pd.DataFrame, predicted: np.ndarray, levels: np.ndarray) -> Record:
    truth = test["rating"].to_numpy()
    return {"rmse": rmse(truth, predicted), "mae": mae(truth, predicted), "level_mae": mae(truth, levels)}


def ours(job: Record, data: str) -> Record:
    train, test = split(load(job["set"], data), 0.8, seed=0)
    table, rows = test.table, []

    def fit_and_predict(model: object) -> tuple:
        fit = bn.fit(train, model, progress=False)
        return fit, fit.predict(table)

    for model in GROUPS[job["group"]]:
        _, first = timed(partial(fit_and_predict, model))
        (fit, predicted), warm = timed(partial(fit_and_predict, model))
        scores = errors(table, predicted, fit.predict_median(table))
        rows.append({"method": f"bn.{model!r}", "first": first["seconds"]} | scores | warm)
    return {"rows": rows}


def surprise(job: Record, data: str) -> Record:
    try:
        import surprise
    except ImportError as error:
        raise NotInstalled("scikit-surprise") from error
    train, test = split(load(job["set"], data), 0.8, seed=0)
    reader = surprise.Reader(rating_scale=tuple(train.levels[[0, -1]]))
    trainset, table = surprise.Dataset.load_from_df(train.table, reader).build_full_trainset(), test.table
    testset, rows = list(table.itertuples(index=False, name=None)), []
    methods = {
        "BaselineOnly": surprise.BaselineOnly(verbose=False),
        "SVD": surprise.SVD(random_state=0),
        "SVDpp": surprise.SVDpp(random_state=0),
    }
    if trainset.n_items <= MOST_KNN_ITEMS:
        options = {"name": "pearson_baseline", "user_based": False}
        methods["KNNBaseline"] = surprise.KNNBaseline(sim_options=options, verbose=False)
    for name, method in methods.items():
        found, clock = timed(lambda method=method: method.fit(trainset).test(testset))
        predicted = np.array([prediction.est for prediction in found])
        rows.append({"method": f"Surprise {name}"} | errors(table, predicted, predicted.round()) | clock)
    return {"rows": rows}


def report(job: Record, result: Record) -> list[Record]:
    if why := shortfall(result):
        return [{"Data": job["set"], "Method": f"{job['group']}: {why}"}]
    return [
        {
            "Data": job["set"],
            "Method": row["method"],
            "RMSE": f"{row['rmse']:.4f}",
            "MAE": f"{row['mae']:.4f}",
            "MAE of a level": f"{row['level_mae']:.4f}",
            "Seconds": row["seconds"],
            "CPU seconds": row["cpu"],
            "First run": row.get("first"),
            "Peak MB": result["peak_mb"] if job["group"] == "HNPS" else None,
        }
        for row in result["rows"]
    ]


def main() -> None:
    parser = common_flags(__doc__, cores=1)
    add_data_flags(parser)
    parser.add_argument("--groups", nargs="+", choices=[*GROUPS, "Surprise"], default=[*GROUPS, "Surprise"])
    parser.set_defaults(cold=True)
    flags = parser.parse_args()
    journal = Journal("ratings", flags)
    for name in flags.sets:
        for group in flags.groups:
            journal.run(
                "ours" if group in GROUPS else "surprise", {"set": name, "group": group}, data=flags.data
            )
    journal.finish([row for entry in journal.entries() for row in report(*entry)])


if __name__ == "__main__":
    main()
