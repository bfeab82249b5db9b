"""Node classification: how well a linear classifier recovers labels from an embedding."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bayesnet.data import ids
from bayesnet.embeddings.calibration import logistic_regression
from bayesnet.errors import InputError, check_count
from bayesnet.process import one_thread

MOST_CLASSES = 1000


def node_classification(
    fit: Any, labels: Any, train: float | Iterable[float] = 0.5, *, repeats: int = 10, seed: int = 0
) -> pd.DataFrame:
    """Micro- and Macro-F1 of one-against-rest logistic regression, a row for each share and repeat.

    `fit` has an embedding, or is one. `labels` names a node attribute, or is a Series or dict by node, or a
    table of 0 and 1 with a column for each label. A node may have a list of labels, and is then given as many
    as it has. Nodes with none are left out. The share `train` of the rest trains the classifier; with one seed, every
    embedding meets the same splits.
    """
    check_count("repeats", repeats)
    check_count("seed", seed, least=0)
    embedding, shares = embedding_of(fit), checked_shares(train)
    table = _indicators(labels_by_node(fit, labels))
    at = ids.positions(embedding.index, table.index.to_numpy())
    vectors, truth = embedding.to_numpy(float)[np.sort(at)], table.to_numpy()[np.argsort(at)]
    rows = []
    with one_thread():
        for share in shares:
            count = int(np.clip(round(share * len(truth)), 1, len(truth) - 1))
            for repeat in range(repeats):
                known, test = np.split(np.random.default_rng([seed, repeat]).permutation(len(truth)), [count])
                scores = linear_scores(vectors[known], truth[known], vectors[test])
                rank = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
                given = rank < truth[test].sum(axis=1, keepdims=True)
                rows.append({"share": share, "repeat": repeat, **_f1(truth[test], given)})
    return pd.DataFrame(rows)


def linear_scores(train: np.ndarray, truth: np.ndarray, test: np.ndarray) -> np.ndarray:
    """(test, labels) log odds, from a ridge logistic regression for each column of `truth`, with C = 1."""
    design, precision = np.c_[np.ones(len(train)), train], np.r_[0, np.ones(train.shape[1])]
    weights = np.stack(
        [logistic_regression(design, column, np.ones(len(train)), precision) for column in truth.T]
    )
    return weights[:, 0] + test @ weights[:, 1:].T


def embedding_of(fit: Any) -> pd.DataFrame:
    embedding = fit if isinstance(fit, pd.DataFrame) else getattr(fit, "embedding", None)
    if not isinstance(embedding, pd.DataFrame):
        raise InputError(
            "This needs an embedding: the fit of a model such as bn.DeepWalk(), or a table with a row for each node."
        )
    if (
        not all(dtype.kind in "fiub" for dtype in embedding.dtypes)
        or not np.isfinite(embedding.to_numpy(float)).all()
    ):
        raise InputError("An embedding must hold only finite numbers, with the node ids as its index.")
    ids.check_unique(embedding.index, "the embedding's index")
    return embedding


def labels_by_node(fit: Any, labels: Any) -> pd.Series | pd.DataFrame:
    if isinstance(labels, Mapping):
        labels = pd.Series(list(labels.values()), index=ids.as_index(labels))
    if isinstance(labels, pd.Series | pd.DataFrame):
        ids.check_unique(labels.index, "the labels' index")
        return labels
    attributes = fit.network.node_data if hasattr(fit, "network") else pd.DataFrame()
    if not isinstance(labels, Hashable) or labels not in attributes:
        known = ", ".join(map(repr, attributes.columns)) or "none"
        raise InputError(f"Give a Series or dict by node, or name a node attribute. There are: {known}.")
    return attributes[labels]


def checked_shares(shares: Any) -> list[float]:
    listed = list(shares) if isinstance(shares, Iterable) else [shares]
    if not listed or not all(isinstance(share, Real) and 0 < float(share) < 1 for share in listed):
        raise InputError(f"Shares must lie between 0 and 1, such as 0.5 for a half, not {shares!r}.")
    return listed


def _indicators(labels: pd.Series | pd.DataFrame) -> pd.DataFrame:
    """True where a node has a label, for the nodes that have any."""
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    if isinstance(labels, pd.Series):
        listed = labels.reset_index(drop=True).explode().dropna()
        codes, classes = pd.factorize(listed)
        if len(classes) > MOST_CLASSES:
            raise InputError(
                f"There are {len(classes):,} labels, and the limit is {MOST_CLASSES:,}. Group them."
            )
        marks = np.zeros((len(labels), len(classes)), bool)
        marks[listed.index, codes] = True
        labels = pd.DataFrame(marks, labels.index)
    if not labels.isin([0, 1]).all(axis=None):
        raise InputError(
            "A table of labels must hold only 0 and 1, a column for each label. Or give one column."
        )
    table = labels.astype(bool)
    table = table.loc[table.any(axis=1), table.any(axis=0)]
    if min(table.shape) < 2:
        raise InputError("Classification needs at least two labelled nodes and two different labels.")
    return table


def _f1(truth: np.ndarray, given: np.ndarray) -> dict[str, float]:
    """The macro mean is over the labels that the test nodes have or are given."""
    hits, total = 2 * (truth & given).sum(axis=0), truth.sum(axis=0) + given.sum(axis=0)
    return {"micro_f1": hits.sum() / total.sum(), "macro_f1": np.mean(hits[total > 0] / total[total > 0])}
