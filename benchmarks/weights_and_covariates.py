"""What covariates, count families and unobserved pairs do for predictions on real networks.

    python -m benchmarks.weights_and_covariates DATA --studies lazega eies sorority

Folds are those of `benchmarks.held_out`. A gain is the mean difference in log score over the same held-out
pairs, with its standard error over pairs.
"""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

import bayesnet as bn
from bayesnet.data.splits import hide_at
from benchmarks.held_out import FOLDS, fold_pairs
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags, full_path, shortfall

LAZEGA_MODELS = {
    "Node effects": bn.SBM(1, degree_corrected=True, reciprocity=True),
    "NE-SBM": bn.NESBM(3, degree_corrected=True, learn_scales=True, reciprocity=True),
}
LAZEGA_COLUMNS = {"status": 1, "office": 3, "practice": 6}


def _fit(net: bn.Network, model: Any, job: Record) -> bn.Posterior:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bn.ConvergenceWarning)
        return bn.fit(net, model, chains=2, warmup=job["warmup"], draws=job["draws"], progress=False)


def _scores(net: bn.Network, model: Any, job: Record) -> np.ndarray:
    """The log score of every held-out pair. A model of None is the Poisson regression."""
    scores, weights = [], net.adjacency().toarray()
    for fold in range(FOLDS):
        pairs = fold_pairs(net.n_nodes, fold)
        training = hide_at(net, *pairs)
        if model is None:
            scores.append(stats.poisson.logpmf(weights[pairs], _poisson_regression(training)[pairs]))
        else:
            scores.append(_fit(training, model, job).log_predictive(*pairs, weights[pairs]))
    return np.concatenate(scores)


def _poisson_regression(net: bn.Network) -> np.ndarray:
    """N x N means from a level for each sender and each receiver. A slight penalty keeps them above zero."""
    from sklearn.linear_model import PoissonRegressor

    one_hot, observed = np.eye(net.n_nodes), net.observed().ravel()
    design = np.hstack([np.repeat(one_hot, net.n_nodes, 0), np.tile(one_hot, (net.n_nodes, 1))])
    regression = PoissonRegressor(alpha=1 / observed.sum(), solver="newton-cholesky")
    regression.fit(design[observed], net.adjacency().toarray().ravel()[observed])
    return regression.predict(design).reshape(one_hot.shape)


def _compared(net: bn.Network, models: dict[str, Any], job: Record) -> list[Record]:
    scores = {name: _scores(net, model, job) for name, model in models.items()}
    gains = {name: own - next(iter(scores.values())) for name, own in scores.items()}
    return [
        {"Model": name, "Log score": f"{own.mean():.4f}"}
        | ({"Gain": f"{gains[name].mean():.4f} ± {stats.sem(gains[name]):.4f}"} if gains[name].any() else {})
        for name, own in scores.items()
    ]


def lazega(folder: Path, job: Record) -> list[list[Record]]:
    attributes = np.loadtxt(folder / "lazega/ELattr.dat", int)
    columns = {name: attributes[:, at] for name, at in LAZEGA_COLUMNS.items()}
    net = bn.read(folder / "lazega/ELadv.dat").with_node_data(**columns)
    rows = []
    for name, model in LAZEGA_MODELS.items():
        richer = replace(model, covariates=["office", "practice", "status"])
        rows += _compared(net, {name: model, f"{name}, with office, practice and status": richer}, job)
    return [rows, _fit(net, richer, job).effects.reset_index().to_dict("records")]


def eies(folder: Path, job: Record) -> list[list[Record]]:
    net = bn.read(folder / "eies/EIES.paj", network="Messages")
    families = ("poisson", "negative_binomial_2", "negative_binomial")
    models = {f"AME, {family}": bn.AME(family=family) for family in families}
    rows = _compared(net, {"Sender and receiver Poisson regression": None} | models, job)
    for row, model in zip(rows[1:], models.values(), strict=True):
        fit = _fit(net, model, job)
        row["Expected over observed total"] = (
            fit.expected(*fit.ties.observed_pairs()).sum() / fit.ties.outcome.sum()
        )
    return [rows]


def sorority(folder: Path, job: Record) -> list[list[Record]]:
    net = bn.read(folder / "formats/sorority_matrix_wmissingdata.csv")
    silent = ~net.observed().any(1)
    readings = {"unobserved": net, "zeros": bn.Network.from_edges(net.edges, directed=True, nodes=net.nodes)}
    rows = []
    for name, reading in readings.items():
        means = _fit(reading, bn.AME(reciprocity=True), job).row_scores(np.arange(net.n_nodes))
        sent = (means * net.possible()).sum(1)
        rows.append(
            {
                f"The {silent.sum()} empty rows as": name,
                "Expected ties sent by each of them": sent[silent].mean(),
                "By each of the others": sent[~silent].mean(),
                "Observed for the others": net.n_edges / (~silent).sum(),
            }
        )
    return [rows]


STUDIES = {study.__name__: study for study in (lazega, eies, sorority)}


def measure(job: Record, data: str) -> Record:
    return {"tables": STUDIES[job["study"]](Path(data), job)}


def main() -> None:
    parser = common_flags(__doc__, cores=1)
    parser.add_argument("data", type=full_path, help="the folder of data sets")
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--warmup", type=int, default=150)
    parser.add_argument("--draws", type=int, default=400)
    flags = parser.parse_args()
    journal = Journal("weights_and_covariates", flags)
    for study in flags.studies:
        journal.run(
            "measure", {"study": study, "warmup": flags.warmup, "draws": flags.draws}, data=flags.data
        )
    tables = [
        table
        for job, result in journal.entries()
        for table in result.get("tables", [[{job["study"]: shortfall(result)}]])
    ]
    journal.finish(*tables)


if __name__ == "__main__":
    main()
