"""The NE-SBM paper's study, with the tables and figures of docs/study.md.

    python -m benchmarks.nesbm_study world_trade.paj

Every finished fit is kept under --runs, so the same command goes on from where it was stopped.
"""

import argparse
import json
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

import bayesnet as bn
from bayesnet.evaluation.metrics import nmi
from bayesnet.storage import atomic_write
from benchmarks.isolation import ROOT
from benchmarks.nesbm_study import pages
from benchmarks.nesbm_study.networks import COMMUNITIES, SOURCES, simulate

PAPER_COMMUNITIES = 5  # for World Trade


def paper_models(communities: int) -> dict[str, Any]:
    clustered = {"NE-SBM": bn.NESBM(communities), "SBM": bn.SBM(communities), "LPCM": bn.LPCM(communities)}
    return clustered | {"LPM": bn.LPM(), "LSM": bn.LSM()}


def trade_models() -> dict[str, Any]:
    """The paper's, and two baselines with the sender and receiver effects that NE-SBM has and they lack."""
    return paper_models(PAPER_COMMUNITIES) | {
        "SBM + degrees": bn.SBM(PAPER_COMMUNITIES, degree_corrected=True),
        "LPCM + degrees": bn.LPCM(PAPER_COMMUNITIES, degree_corrected=True),
    }


def simulations(repeats: int, runs: Path, lengths: dict[str, Any]) -> pd.DataFrame:
    """One fit for each network and model, with 5% of the pairs hidden, gives both its partition and its AUC."""
    tables, models = [], paper_models(COMMUNITIES)
    cases = [(name, level) for name, source in SOURCES.items() for level in range(len(source.strengths))]
    for repeat, (source, level) in tqdm(list(product(range(repeats), cases)), unit=" networks", disable=None):
        net, checkpoint = simulate(source, level, repeat), runs / f"{source}-{level}-{repeat}.json"
        design = {"folds": 20, "max_folds": 1, "seed": repeat, "checkpoint": checkpoint}
        scores = bn.compare(net, models, workers=1, progress=False, **design, **lengths).scores
        tables.append(scores.assign(source=source, strength=SOURCES[source].strengths[level], repeat=repeat))
    return pd.concat(tables, ignore_index=True)


def continent_nmi(net: bn.Network, seeds: int, runs: Path, lengths: dict[str, Any]) -> pd.DataFrame:
    """From fits to the whole network."""
    path = runs / "continents.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    models = {name: model for name, model in trade_models().items() if hasattr(model, "communities")}
    for seed, name in product(range(seeds), models):
        if str(seed) not in known.setdefault(name, {}):
            with warnings.catch_warnings(action="ignore", category=bn.ConvergenceWarning):
                fit = bn.fit(net, models[name], seed=seed, progress=False, **lengths)
            known[name][str(seed)] = nmi(net.node_data["Continent"], fit.communities)
            with atomic_write(path) as temporary:
                temporary.write_text(json.dumps(known))
    return pd.DataFrame(known).iloc[:seeds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("world_trade", type=Path, help="the Pajek project of de Nooy, Mrvar and Batagelj")
    parser.add_argument("--repeats", type=int, default=30, help="networks at each signal strength")
    parser.add_argument("--trade-repeats", type=int, default=3, help="of the 10-fold cross-validation")
    parser.add_argument("--chains", type=int, default=2)
    parser.add_argument("--warmup", type=int, default=60)
    parser.add_argument("--draws", type=int, default=100, help="0 leaves warm-up and draws to bn.fit")
    parser.add_argument("--runs", type=Path, default=ROOT / "benchmarks/runs", help="the checkpoints' folder")
    parser.add_argument("--docs", type=Path, default=ROOT / "docs")
    flags = parser.parse_args()
    lengths = {"chains": flags.chains} | (
        {"warmup": flags.warmup, "draws": flags.draws} if flags.draws else {}
    )
    runs = flags.runs / "-".join(["nesbm_study", *map(str, lengths.values())])
    runs.mkdir(parents=True, exist_ok=True)

    trade = bn.read(flags.world_trade)
    design = {"repeats": flags.trade_repeats, "checkpoint": runs / "world_trade.json"}
    comparison = bn.compare(trade, trade_models(), workers=1, progress=False, **design, **lengths)
    continents = continent_nmi(trade, flags.trade_repeats, runs, lengths)
    selection = bn.select(trade, communities=range(1, 11))
    simulated = simulations(flags.repeats, runs, lengths)
    pages.write(flags.docs, simulated, comparison, continents, selection)


if __name__ == "__main__":
    main()
