"""Link scores that need no training. A model that cannot beat them has learnt nothing of use."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, diags_array

from bayesnet.data import Network

type RowScores = Callable[[np.ndarray], np.ndarray]  # from some sources' positions to (sources, N) scores


def heuristics(net: Network) -> dict[str, RowScores]:
    weights = abs(net.adjacency())
    either = weights + weights.T if net.directed else weights
    ties, neighbours, damped = (weights > 0).astype(float), (either > 0).astype(float), either.log1p()
    sent, received = ties.sum(axis=1), ties.sum(axis=0)
    balanced = _row_shares(either).multiply(_row_shares(either).T).sqrt()  # over the root of both strengths
    return {
        "Degree product": lambda rows: np.outer(sent[rows], received),
        "Common neighbours": _two_steps(neighbours, neighbours),
        "Resource allocation": _two_steps(neighbours, _row_shares(neighbours)),
        "Weighted resource allocation": _two_steps(damped, _row_shares(damped)),
        "Two steps of a random walk": _two_steps(_row_shares(either), _row_shares(either)),
        "Two normalised steps": _two_steps(balanced, balanced),
    }


def _row_shares(matrix: csr_array) -> csr_array:
    totals = matrix.sum(axis=1)
    return diags_array(1 / np.where(totals > 0, totals, 1)) @ matrix


def _two_steps(first: csr_array, second: csr_array) -> RowScores:
    first, second = csr_array(first), csr_array(second)
    return lambda rows: (first[rows] @ second).toarray()
