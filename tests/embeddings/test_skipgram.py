import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import chisquare

from bayesnet.compiling import call
from bayesnet.data.walks import END, Corpus
from bayesnet.embeddings.skipgram import SkipGram, draw_negatives, draw_shifts
from bayesnet.embeddings.skipgram_step import BATCH, PLACES, SHIFTS, Batches, gradients


def test_the_gradient_is_word2vecs_pair_by_pair():
    random, size, ratio = np.random.default_rng(0), 30, 5.0
    own, context = random.normal(0, 0.4, (2, size, 32))
    types, nodes = np.arange(size) % 2, random.integers(size, size=BATCH)
    walk = np.where(np.arange(BATCH) < BATCH - 9, np.cumsum(random.random(BATCH) < 0.2), END)
    negatives = 2 * random.integers(size // 2, size=(SHIFTS, 2, PLACES)) + np.arange(2)[:, None]
    batch = Batches(nodes, walk, np.array([-3, -1, 1, 2]), negatives, 1.0)

    exact = np.zeros((2, size, 32))
    for draw, shift in enumerate(batch.shifts):
        for at in range(max(-shift, 0), BATCH - max(shift, 0)):
            if walk[at] == walk[at + shift] != END:
                node, near = nodes[at], nodes[at + shift]
                far = negatives[draw, types[near], at % PLACES]
                for other, label, weight in ((near, 1, 1), (far, 0, ratio)):
                    error = weight * (label - expit(own[node] @ context[other] - np.log(ratio)))
                    exact[0, node] += error * context[other]
                    exact[1, other] += error * own[node]

    found = np.zeros_like(exact)
    of_nodes, of_contexts, of_negatives = call(gradients, 3, own, context, batch, ratio, types)
    np.add.at(found[0], nodes, of_nodes)
    np.add.at(found[1], np.r_[nodes, negatives.ravel()], np.r_[of_contexts, of_negatives])
    assert found == pytest.approx(exact, abs=2e-3)


@pytest.mark.parametrize("window", [1, 3, 10])
def test_shifts_come_as_often_as_a_shrinking_window_holds_them(window):
    shifts = draw_shifts(window, 5000, np.random.default_rng(0)).ravel()
    held = np.concatenate([np.r_[-reach:0, 1 : reach + 1] for reach in range(1, window + 1)])
    (seen, counts), (possible, weights) = (np.unique(each, return_counts=True) for each in (shifts, held))
    assert seen.tolist() == possible.tolist()
    assert chisquare(counts, weights * shifts.size / held.size).pvalue > 1e-4


def test_negatives_have_the_type_asked_for_and_word2vecs_frequencies():
    counts, types = np.array([1.0, 16, 81, 5, 0, 625]), np.array([0, 1, 0, 1, 0, 1])
    drawn = draw_negatives(counts, types, 10, np.random.default_rng(0))
    for kind in (0, 1):
        wanted = (types == kind) & (counts > 0)
        seen, weight = np.bincount(drawn[:, :, kind].ravel(), minlength=6), counts[wanted] ** 0.75
        assert not seen[~wanted].any()
        assert chisquare(seen[wanted], seen.sum() * weight / weight.sum()).pvalue > 1e-4


def test_no_pair_joins_one_walk_to_the_next():
    """Walks of one node have no pairs, so nothing is learned, however they are ordered."""
    alone = np.c_[np.tile(np.arange(6), 2000), np.full((12000, 3), END)]
    untrained = SkipGram(32, rate=0).train(Corpus(7, 12000, [alone]), np.random.default_rng(0))
    assert (SkipGram(32).train(Corpus(7, 12000, [alone]), np.random.default_rng(0)) == untrained).all()


def test_nodes_that_walk_together_end_up_together():
    random = np.random.default_rng(0)
    walks = 3 * random.integers(10, size=(1500, 40)) + np.arange(1500)[:, None] % 3
    vectors = SkipGram(20).train(Corpus(31, 1500, np.array_split(walks, 2)), random)
    assert vectors.shape == (31, 20)
    assert not vectors[30].any()
    products, same = vectors[:30] @ vectors[:30].T, np.arange(30)[:, None] % 3 == np.arange(30) % 3
    assert products[same].min() > 0 > products[~same].max()
