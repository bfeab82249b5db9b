"""Make docs/figures/karate.png: a fit to Zachary's karate club, its positions and its checks."""

from pathlib import Path

from matplotlib import pyplot

import bayesnet as bn

fit = bn.fit(bn.datasets.karate_club(), bn.LPCM(communities=2, degree_corrected=True))
print(fit.verdict)
figure = pyplot.figure(figsize=(13.5, 4.4), layout="constrained")
panels = {
    "The network, by community": bn.plot.network,
    "Positions and their uncertainty": bn.plot.positions,
    "Predictive checks": bn.plot.checks,
}
for part, (title, draw) in zip(
    figure.subfigures(1, 3, wspace=0.03, width_ratios=(1, 1, 1.3)), panels.items(), strict=True
):
    part.suptitle(title)
    draw(fit, ax=part.subplots())
figure.savefig(Path(__file__).parents[1] / "docs/figures/karate.png", dpi=100)
