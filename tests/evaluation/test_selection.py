import numpy as np
import pytest
from matplotlib.figure import Figure

import bayesnet as bn
from tests.evaluation.toys import Rates
from tests.fits import planted


def blocks(count, directed, spread=0.0, size=120):
    random = np.random.default_rng(count)
    labels, sending = random.integers(count, size=size), np.exp(random.uniform(-spread, spread, size))
    receiving = random.permutation(sending) if directed else sending
    ties = random.random((size, size)) < np.where(labels[:, None] == labels, 0.4, 0.05) * np.outer(
        sending, receiving
    )
    return bn.Network.from_adjacency(
        (ties if directed else np.triu(ties) | np.triu(ties).T) * 1, directed=directed
    )


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("count", "spread"), [(1, 0), (3, 0), (2, 1)])
def test_network_cross_validation_finds_the_blocks_and_whether_degrees_differ(count, spread, directed):
    selection = bn.select(blocks(count, directed, spread), communities=range(1, 6), folds=3, repeats=2)
    assert selection.best == {"communities": count, "degree_corrected": spread > 0}


@pytest.mark.parametrize("directed", [True, False])
def test_network_cross_validation_copes_with_a_triangle_and_a_lone_node(directed):
    net = bn.Network.from_edges([(1, 2), (2, 3), (3, 1)], directed=directed, nodes=[1, 2, 3, 4])
    assert np.isfinite(bn.select(net, communities=[1, 2, 4], repeats=2).table["score"]).all()


def test_held_out_log_score_takes_the_simplest_of_the_best_and_plots_them_all():
    selection = bn.select(planted(), Rates, communities=[6, 1, 2, 3], workers=1, progress=False)
    assert selection.best == {"communities": 3}
    by_hand = bn.compare(planted(), [Rates(2)], folds=5, workers=1, progress=False)
    assert selection.table["score"][1] == by_hand.table["log_score"].item()
    curve = selection.plot(Figure().add_subplot()).lines[0]
    np.testing.assert_array_equal(curve.get_xydata(), selection.table[["communities", "score"]])
    assert "most communities tried" in repr(bn.select(planted(), Rates(), communities=[1, 3], workers=1))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"communities": []}, "communities to try"),
        ({"communities": [0, 1]}, "communities to try"),
        ({"communities": [61]}, "at most"),
        ({"dimensions": [1, 2]}, "needs a model"),
        ({"model": bn.SBM, "dimensions": [1, 2]}, "no dimensions"),
    ],
)
def test_mistakes_are_refused(settings, message):
    with pytest.raises(bn.InputError, match=message):
        bn.select(planted(), **settings)
