"""Fit NE-SBM to the characters of Les Misérables, and show the result."""

import bayesnet as bn

net = bn.datasets.les_miserables()
print(net, end="\n\n")
print(bn.fit(net, bn.NESBM(communities=4, degree_corrected=True, learn_scales=True)))
