"""Do the predictive checks flag a real misfit, and stay quiet on data drawn from the fitted model?"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import bayesnet as bn


def main(data: Path, repeats: int, warmup: int, draws: int) -> None:
    warnings.simplefilter("ignore", bn.ConvergenceWarning)

    def fitted(net: bn.Network, seed: int) -> bn.Posterior:
        return bn.fit(net, bn.SBM(3), seed=seed, chains=2, warmup=warmup, draws=draws, progress=False)

    fit = fitted(bn.read(data / "lazega/ELfriend.dat"), 0)
    print(fit.check(), end="\n\n", flush=True)
    which = np.linspace(0, 2 * draws - 1, repeats).astype(int)
    flags = pd.DataFrame(
        fitted(bn.Network.from_adjacency(ties, directed=True), seed).check().table["flagged"]
        for seed, ties in enumerate(fit.draws.replicates(fit.ties, which, seed=1))
    )
    print(f"Alarms in {repeats} networks drawn from that fit, each fitted again:\n{flags.sum().to_string()}")
    print(f"In all: {flags.sum().sum()} of {flags.size}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lazega/")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--warmup", type=int, default=60)
    parser.add_argument("--draws", type=int, default=200)
    main(**vars(parser.parse_args()))
