import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from bayesnet.diagnostics.modes import find_modes
from bayesnet.diagnostics.relabelling import rename, stephens


def wavering(partitions, counts, random):
    """Draws in random order and under random names, in which 8% of nodes stray at a time."""
    labels = random.permutation(np.repeat(partitions, counts, axis=0))
    labels = np.where(random.random(labels.shape) < 0.08, random.integers(3, size=labels.shape), labels)
    labels = rename(labels, random.permuted(np.tile(np.arange(3), (len(labels), 1)), axis=1))
    return rename(labels, stephens(labels, 3))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("counts", [[1000], [700, 300], [450, 350, 200]])
def test_planted_partitions_come_back_with_their_weights(seed, counts):
    random = np.random.default_rng(seed)
    partitions = random.integers(3, size=(len(counts), 50))
    partitions[:, :25] = partitions[0, :25]
    modes = find_modes(wavering(partitions, counts, random), 3)
    assert [mode.weight for mode in modes] == pytest.approx(np.array(counts) / 1000, abs=0.005)
    assert [
        adjusted_rand_score(mode.partition, truth) for mode, truth in zip(modes, partitions, strict=True)
    ] == [1] * len(counts)


def test_nodes_that_waver_independently_make_one_mode():
    labels = np.tile(np.arange(30) % 3, (800, 1))
    labels[:, :8] = np.random.default_rng(0).integers(2, size=(800, 8))
    assert len(find_modes(labels, 3)) == 1
