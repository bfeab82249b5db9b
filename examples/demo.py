"""Fit NE-SBM to Zachary's karate club, and hold its communities against the sides that the club split into."""

import pandas as pd

import bayesnet as bn

net = bn.datasets.karate_club()
print(net, end="\n\n")
fit = bn.fit(net, bn.NESBM(communities=2, degree_corrected=True, learn_scales=True))
print(fit, end="\n\n")
print(pd.crosstab(net.node_data["club"], fit.communities))
