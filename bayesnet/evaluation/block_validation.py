"""The number of communities by network cross-validation, with spectral fits of block models.

Undirected networks are split by node (Chen and Lei, 2018), and directed ones by pair (Li, Levina and Zhu, 2020).
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data import Network
from bayesnet.data.splits import row_fold
from bayesnet.errors import InputError
from bayesnet.evaluation.standings import Comparison
from bayesnet.process import ignoring, one_thread

NODE_FOLDS, PAIR_FOLDS = 3, 10
SPLITS = 30  # in all, unless the repeats are given
STARTS = 4  # of k-means
MOST_NODES = 5000


class Part(NamedTuple):
    train: np.ndarray  # N x N truth values
    test: np.ndarray
    vectors: list[np.ndarray]  # singular vectors of the training ties, leading ones first


def validate_blocks(
    net: Network, communities: Sequence[int], folds: int | None, repeats: int | None, seed: int
) -> tuple[pd.DataFrame, Comparison]:
    """The candidates, simplest first, and their squared errors on each fold, negated."""
    if net.modes is not None:
        raise InputError(
            "Network cross-validation is for one-mode networks. "
            "Give the number of communities, or choose it by held-out log score."
        )
    if net.n_nodes > MOST_NODES:
        raise InputError(
            f"Network cross-validation takes all pairs, of at most {MOST_NODES:,} nodes. "
            "Give a model, as in bn.select(net, bn.LPCM), or let bn.fit(net) choose."
        )
    ties, observed = (net.adjacency() != 0).toarray(), net.observed()
    folds = folds or (PAIR_FOLDS if net.directed else NODE_FOLDS)
    split = _pair_parts if net.directed else _node_parts
    candidates = {
        f"{count}, {corrected}": (count, corrected)
        for count, corrected in product(communities, (False, True))
    }
    rows = []
    with one_thread():
        for repeat in range(repeats or -(-SPLITS // folds)):
            for fold, part in enumerate(split(ties, observed, max(communities), folds, seed, repeat)):
                known, held = (ties & part.train).astype(float), np.nonzero(part.test)
                train = part.train.astype(float)
                for name, (count, corrected) in candidates.items() if held[0].size else ():
                    labels = _cluster(part.vectors, count, corrected, seed)
                    error = ties[held] - _block_probabilities(known, train, labels, corrected, *held)
                    rows.append({"model": name, "repeat": repeat, "fold": fold, "score": -np.mean(error**2)})
    if not rows:
        raise InputError(f"{net.n_nodes} nodes are too few for {folds} folds. Use fewer folds.")
    table = pd.DataFrame.from_dict(candidates, orient="index", columns=["communities", "degree_corrected"])
    return table, Comparison(pd.DataFrame(rows))


def _node_parts(
    ties: np.ndarray, observed: np.ndarray, rank: int, folds: int, seed: int, repeat: int
) -> Iterator[Part]:
    """The pairs within one fold of nodes are held out. The other nodes' rows place every node."""
    for fold in range(folds):
        held = row_fold(len(ties), fold, folds, seed, repeat=repeat)
        within = held[:, None] & held
        yield Part(observed & ~within, observed & within, _singular_vectors(ties[~held], rank, seed)[1:])


def _pair_parts(
    ties: np.ndarray, observed: np.ndarray, rank: int, folds: int, seed: int, repeat: int
) -> Iterator[Part]:
    """Pairs are held out at random. A low-rank completion of the rest places each node as sender and receiver."""
    for fold in range(folds):
        held = row_fold(ties.size, fold, folds, seed, repeat=repeat).reshape(ties.shape)
        yield Part(observed & ~held, observed & held, _singular_vectors(ties & ~held, rank, seed))


def _singular_vectors(ties: np.ndarray, rank: int, seed: int) -> list[np.ndarray]:
    from scipy.sparse import csr_array
    from sklearn.utils.extmath import randomized_svd

    left, _, right = randomized_svd(csr_array(ties, dtype=float), rank, n_iter=10, random_state=seed % 2**32)
    return [left, right.T]


def _cluster(vectors: list[np.ndarray], count: int, spherical: bool, seed: int) -> np.ndarray:
    """SciPy's k-means: on hundreds of small problems, scikit-learn's spends its time on setting up."""
    from scipy.cluster.vq import kmeans2, vq

    points = np.hstack([side[:, :count] for side in vectors])
    if spherical:  # a node's degree sets only its length
        points = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)
    count, random = min(count, len(np.unique(points.round(6), axis=0))), np.random.default_rng(seed)
    if count == 1:
        return np.zeros(len(points), int)
    with ignoring(message="One of the clusters is empty"):
        starts = [kmeans2(points, count, minit="++", seed=random)[0] for _ in range(STARTS)]
    return min((vq(points, centres) for centres in starts), key=lambda found: (found[1] ** 2).sum())[0]


def _block_probabilities(
    ties: np.ndarray,
    observed: np.ndarray,
    labels: np.ndarray,
    corrected: bool,
    sources: np.ndarray,
    targets: np.ndarray,
) -> np.ndarray:
    """sender_i receiver_j rate_kl by moments, from the training pairs."""
    membership = np.eye(labels.max() + 1)[labels]
    counts = membership.T @ ties @ membership

    def rates(sender: np.ndarray, receiver: np.ndarray) -> np.ndarray:
        return counts / np.maximum(
            (membership.T * sender) @ observed @ (membership * receiver[:, None]), 1e-9
        )

    sender = receiver = np.ones(labels.size)
    if corrected:
        plain = rates(sender, receiver)
        expected_out = ((observed @ membership) * plain[labels]).sum(1)
        expected_in = ((observed.T @ membership) * plain.T[labels]).sum(1)
        sender, receiver = (ties.sum(1) + 1) / (expected_out + 1), (ties.sum(0) + 1) / (expected_in + 1)
    rate = rates(sender, receiver)[labels[sources], labels[targets]]
    return np.minimum(sender[sources] * receiver[targets] * rate, 1)
