import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import bayesnet as bn

PLANE = np.random.default_rng(0).normal(size=(40, 2))
TABLE = pd.DataFrame(PLANE @ [[0.6, 0, 0.8], [0, 1, 0]] + 5, [f"n{at}" for at in range(40)])


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_flat_embedding_keeps_its_distances():
    assert pdist(bn.plot.embedding(TABLE).collections[0].get_offsets()) == pytest.approx(pdist(PLANE))


def test_labels_follow_ids_and_stay_text():
    ax = bn.plot.embedding(TABLE, colour_by={"n7": r"$\bad$", "n3": r"$\bad$", "n1": "b"})
    ax.figure.canvas.draw()
    assert legend(ax) == [r"$\bad$ (2)", "b (1)", "(none) (37)"]
    assert pdist(ax.collections[0].get_offsets()) == pytest.approx(pdist(PLANE[[3, 7]]))


def test_many_groups_are_pooled():
    ax = bn.plot.embedding(TABLE, colour_by=pd.Series(range(40), TABLE.index))
    assert legend(ax)[-1] == "(other) (25)"


@pytest.mark.thorough
def test_tsne_keeps_groups_apart():
    halves = pd.Series(np.arange(40) // 20, TABLE.index)
    ax = bn.plot.embedding(TABLE.add(50 * halves, axis=0), colour_by=halves, projection="tsne")
    first, second = (points.get_offsets() for points in ax.collections[:2])
    assert np.linalg.norm(first.mean(axis=0) - second.mean(axis=0)) > pdist(first).max()


def test_a_fit_is_coloured_by_its_communities():
    fit = bn.fit(bn.datasets.karate_club(), bn.EMGC(walks=20, length=40), progress=False)
    assert len(legend(bn.plot.embedding(fit))) == fit.communities.nunique()
    with pytest.raises(bn.InputError, match="projection"):
        bn.plot.embedding(fit, projection="umap")
