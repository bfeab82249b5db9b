"""How often 90% intervals cover covariates' effects, on networks drawn in plain NumPy.

    python -m benchmarks.coverage --cases poisson two_mode --fits 50

Each network has 30 nodes in two communities, random sender and receiver effects, and one covariate of each
kind with a fixed effect. It is fitted by SBM(2, degree_corrected=True) with one short chain.
"""

import warnings

import numpy as np
import pandas as pd
from scipy.special import expit

import bayesnet as bn
from benchmarks.isolation import Record
from benchmarks.journal import Journal, common_flags, shortfall

SIZE, FIRST_MODE = 30, 16
EFFECTS = {
    "sender(age)": 0.05,
    "receiver(age)": 0.0,
    "same(team)": 0.8,
    "difference(age)": -0.03,
    "km": -0.002,
}
WEIGHT_UNIT = 250.0  # of the Gaussian case
CASES = {  # each one's family, and its outcomes from the predictor
    "bernoulli": ("bernoulli", lambda random, x: 1.0 * (random.random(x.shape) < expit(x))),
    "poisson": ("poisson", lambda random, x: random.poisson(np.exp(x + 1))),
    "negative_binomial": (
        "negative_binomial",
        lambda random, x: random.negative_binomial(np.exp(x + 2) / 9, 1 / 10),
    ),
    "negative_binomial_2": (
        "negative_binomial_2",
        lambda random, x: random.negative_binomial(1.5, 1.5 / (1.5 + np.exp(x + 2))),
    ),
    "gaussian": ("gaussian", lambda random, x: WEIGHT_UNIT * random.normal(x + 8, 1)),
}
CASES["two_mode"] = CASES["poisson"]


def simulated(case: str, seed: int) -> tuple[bn.Network, bn.SBM]:
    random, (family, outcomes) = np.random.default_rng(seed), CASES[case]
    age, team, labels = random.normal(40, 10, SIZE), random.integers(3, size=SIZE), np.arange(SIZE) % 2
    km = random.exponential(200, (SIZE, SIZE))
    features = [age[:, None] - 40, age - 40, team[:, None] == team, np.abs(age[:, None] - age), km]
    predictor = sum(effect * feature for effect, feature in zip(EFFECTS.values(), features, strict=True))
    predictor += np.where(labels[:, None] == labels, 1.0, -1.0)
    predictor += random.normal(0, 0.6, (SIZE, 1)) + random.normal(0, 0.6, SIZE)
    weights = outcomes(random, predictor)
    if case == "two_mode":
        cross = np.s_[:FIRST_MODE, FIRST_MODE:]
        table, km = pd.DataFrame(weights).iloc[cross], km[cross]
        net = bn.Network.from_adjacency(table, two_mode=True)
    else:
        net = bn.Network.from_adjacency(weights, directed=True)
    covariates = [
        bn.Sender("age"),
        bn.Receiver("age"),
        bn.Same("team"),
        bn.Difference("age"),
        bn.Pair(km, "km"),
    ]
    model = bn.SBM(2, degree_corrected=True, family=family, covariates=covariates)
    return net.with_node_data(age=age, team=team), model


def covered(case: str, fits: int) -> pd.DataFrame:
    """One row a network: whether each effect's interval holds the truth."""
    truth, rows = pd.Series(EFFECTS) * (WEIGHT_UNIT if case == "gaussian" else 1), []
    for seed in range(fits):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", bn.ConvergenceWarning)
            fit = bn.fit(*simulated(case, seed), seed=seed, chains=1, warmup=60, draws=200, progress=False)
        rows.append(truth.between(fit.effects["lower"], fit.effects["upper"]))
    return pd.DataFrame(rows)


def measure(job: Record) -> Record:
    table = covered(job["case"], job["fits"])
    return table.mean().to_dict() | {"All": float(table.to_numpy().mean())}


def main() -> None:
    parser = common_flags(__doc__, cores=1)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--fits", type=int, default=50)
    flags = parser.parse_args()
    journal = Journal("coverage", flags)
    for case in flags.cases:
        journal.run("measure", {"case": case, "fits": flags.fits})
    rows = [
        {"Case": job["case"], "Fits": job["fits"]}
        | {name: result.get(name, shortfall(result)) for name in (*EFFECTS, "All")}
        for job, result in journal.entries()
    ]
    journal.finish(rows)


if __name__ == "__main__":
    main()
