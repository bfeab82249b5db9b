"""Fit Zachary's karate club with no settings, and hold the communities against the sides that it split into."""

import pandas as pd

import bayesnet as bn

net = bn.datasets.karate_club()
print(net, end="\n\n")
fit = bn.fit(net)
print(fit, end="\n\n")
print(pd.crosstab(net.node_data["club"], fit.communities))
