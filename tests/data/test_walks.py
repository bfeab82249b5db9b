import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import chi2

from bayesnet.data.steps import Steps
from bayesnet.data.walks import END, SecondOrderWalker, Walker
from bayesnet.errors import InputError

# Directed and uneven: 4 is a leaf, 0 -> 3 is not returned, 5 is a dead end and 6 an isolate.
WEIGHTS = np.array(
    [
        [0, 1, 4, 0.5, 0, 0, 0],
        [2, 0, 1, 3, 0.7, 0, 0],
        [1, 5, 0, 1, 0, 0.2, 0],
        [0, 1, 2, 0, 0, 0, 0],
        [0, 9, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0, 0, 0],
        [0, 0, 0, 0, 0, 0, 0],
    ]
)


def assert_drawn_from(counts, weights):
    """A chi-squared test of all the distributions along the last axis."""
    assert not counts[weights == 0].any()
    totals = counts.sum(axis=-1, keepdims=True)
    expected = totals * weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)
    cells = expected > 0
    statistic = ((counts - expected)[cells] ** 2 / expected[cells]).sum()
    assert chi2.sf(statistic, cells.sum() - (totals > 0).sum()) > 1e-4


def tally(walks, order, size):
    runs = np.lib.stride_tricks.sliding_window_view(walks, order, axis=1).reshape(-1, order)
    counts = np.zeros((size,) * order)
    np.add.at(counts, tuple(runs[(runs != END).all(axis=1)].T), 1)
    return counts


@pytest.mark.parametrize(
    "weights", [WEIGHTS, np.sign(WEIGHTS), WEIGHTS * 1e300], ids=["weighted", "plain", "vast"]
)
def test_steps_follow_the_weights(weights):
    walks = Walker([csr_array(weights)]).walks(np.tile(np.arange(7), 3000), 12, np.random.default_rng(0))
    assert_drawn_from(tally(walks, 2, 7), weights / weights.max())


@pytest.mark.parametrize("weights", [WEIGHTS, np.sign(WEIGHTS), WEIGHTS + WEIGHTS.T])
@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (2, 3), (0.5, 0.1), (1e6, 1)])
def test_second_order_steps_have_node2vecs_probabilities(weights, p, q):
    walker = SecondOrderWalker(csr_array(weights), p, q)
    walks = walker.walks(np.tile(np.arange(7), 2000), 12, np.random.default_rng(0))
    exact = np.zeros((7, 7, 7))
    for before, here, after in np.ndindex(exact.shape):
        bias = 1 / p if after == before else 1 if weights[before, after] else 1 / q
        exact[before, here, after] = weights[here, after] * bias * (weights[before, here] > 0)
    assert_drawn_from(tally(walks, 3, 7), exact)
    assert_drawn_from(tally(walks[:, :2], 2, 7), weights)


def test_a_step_is_the_inverse_of_the_cumulative_weights_however_skewed():
    random = np.random.default_rng(0)
    weights = np.exp(random.normal(0, 6, (30, 200))) * (random.random((30, 200)) < 0.5)
    nodes, uniform = random.integers(30, size=5000), random.random(5000)
    cumulative = np.cumsum(weights / weights.sum(axis=1, keepdims=True), axis=1)
    steps = Steps(csr_array(weights))
    assert (
        steps.target[steps.choose(nodes, uniform)] == (cumulative[nodes] <= uniform[:, None]).sum(axis=1)
    ).all()


@pytest.mark.parametrize("make", [lambda ties: Walker([ties]), lambda ties: SecondOrderWalker(ties, 0.5, 2)])
def test_a_walk_stops_at_a_dead_end(make):
    walker = make(csr_array(([1, 1, 1], ([0, 2, 3], [1, 3, 4])), shape=(5, 5)))
    walks = walker.walks(np.array([0, 2, 4]), 4, np.random.default_rng(0))
    assert walks.tolist() == [[0, 1, END, END], [2, 3, 4, END], [4, END, END, END]]
    starts = np.concatenate(list(walker.corpus(2, 4, np.random.default_rng(0)).parts))[:, 0]
    assert sorted(starts) == [0, 0, 2, 2, 3, 3]


def test_a_metapath_takes_its_relations_in_turn():
    rated, genres = np.array([[1, 3, 0], [0, 1, 2]]), np.array([[1, 0], [1, 2], [0, 1]])
    walker = Walker([csr_array(step) for step in (rated, genres, genres.T, rated.T)], offsets=[0, 2, 5, 2])
    walks = walker.walks(np.tile([0, 1], 4000), 9, np.random.default_rng(0))
    users, items, kinds = slice(0, 2), slice(2, 5), slice(5, 7)
    cycle = [(users, items, rated), (items, kinds, genres), (kinds, items, genres.T), (items, users, rated.T)]
    for place in range(8):
        rows, columns, weights = cycle[place % 4]
        exact = np.zeros((7, 7))
        exact[rows, columns] = weights
        assert_drawn_from(tally(walks[:, place : place + 2], 2, 7), exact)


def test_bad_relations_and_biases_are_refused():
    with pytest.raises(InputError, match="negative"):
        Walker([csr_array(-WEIGHTS)])
    with pytest.raises(InputError, match="rows of the next"):
        Walker([csr_array(WEIGHTS[:2])])
    with pytest.raises(InputError, match="q must be from"):
        SecondOrderWalker(csr_array(WEIGHTS), 1, 1e9)


def test_walks_need_no_jax():
    check = "import sys, bayesnet.data.walks; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
