"""`bn.Stack()` and its members on the first three of ten folds.

python -m benchmarks.stacking DATA
"""

import argparse
from pathlib import Path

import pandas as pd

import bayesnet as bn
from bayesnet.data.splits import pair_fold
from bayesnet.evaluation.metrics import auc, log_score
from bayesnet.fitting import fit_model
from benchmarks.journal import markdown
from benchmarks.networks import REAL

FOLDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds a folder a network")
    parser.add_argument("--networks", nargs="+", choices=REAL, default=["world_trade", "lazega"])
    parser.add_argument("--chains", type=int, default=2)
    parser.add_argument("--warmup", type=int, default=100)
    parser.add_argument("--draws", type=int, default=400)
    flags = parser.parse_args()
    model, rows = bn.Stack(chains=flags.chains, warmup=flags.warmup, draws=flags.draws), []
    for network in flags.networks:
        net = REAL[network].read(flags.data).net
        for fold in range(FOLDS):
            train, test, _ = pair_fold(net, fold)
            stack = fit_model(train, model)
            for fit, weight in [(stack, None), *zip(stack.members.values(), stack.weights, strict=True)]:
                predicted = fit.expected(test.sources, test.targets)
                scores = {"Log score": log_score(test.tied, predicted), "AUC": auc(test.tied, predicted)}
                rows.append(
                    {"Network": network, "Model": type(fit.model).__name__, "Weight": weight} | scores
                )
    means = pd.DataFrame(rows).groupby(["Network", "Model"], sort=False).mean()
    print(markdown(means.map("{:.4f}".format).replace("nan", "").reset_index().to_dict("records")))


if __name__ == "__main__":
    main()
