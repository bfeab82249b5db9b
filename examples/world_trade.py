"""Trade in metal manufactures among 80 countries in 1994, by NE-SBM with five communities.

The data are world_trade.paj, from de Nooy, Mrvar and Batagelj's "Exploratory Social Network Analysis with Pajek".
"""

import argparse
from pathlib import Path

import pandas as pd
from matplotlib import pyplot

import bayesnet as bn
from bayesnet.evaluation.metrics import nmi

CONTINENTS = {1: "Africa", 2: "Asia", 3: "Europe", 4: "North America", 5: "Oceania", 6: "South America"}
FIGURES = ("circle", "network", "positions", "adjacency", "block_rates", "coassignment", "node_effects")


def analyse(path: Path, out: Path, **lengths: int | None) -> None:
    net = bn.read(path)
    if "Continent" not in net.node_data:
        raise bn.InputError(f"{path} has no partition named Continent. Give the path of world_trade.paj.")
    out.mkdir(parents=True, exist_ok=True)
    fit = bn.fit(net, bn.NESBM(communities=5), **lengths)
    continents = net.node_data["Continent"].map(CONTINENTS)
    print(net, fit, pd.crosstab(continents, fit.communities), sep="\n\n")
    print(f"\nNMI with continents: {nmi(continents, fit.communities):.2f}\n\n{fit.check()}")

    fit.save(out / "fit.nc")
    fit.report(out / "report.html")
    for name in FIGURES:
        getattr(bn.plot, name)(fit).figure.savefig(out / f"{name}.pdf")
        pyplot.close()
    print(f"\nThe fit, the report and the figures are in {out}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="of world_trade.paj")
    parser.add_argument(
        "--out", type=Path, default=Path("world_trade-analysis"), help="the folder for results"
    )
    parser.add_argument("--chains", type=int, default=4)
    parser.add_argument("--warmup", type=int)
    parser.add_argument("--draws", type=int, help="of each chain; by default, until the chains agree")
    try:
        analyse(**vars(parser.parse_args()))
    except (bn.InputError, OSError) as error:
        parser.exit(2, f"{error}\n")
