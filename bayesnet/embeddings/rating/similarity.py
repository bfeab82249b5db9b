"""How alike two rows are, from sums over the paths row-column-row that join them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from bayesnet.embeddings.rating.observed import Observed

type Factors = list[tuple[csr_array, csr_array]]  # each sum over paths is the product of two sparse matrices


class PathCount(NamedTuple):
    """The paper's similarity: the number of paths along one rating level."""

    damping: float = 1e-9  # weight of an imagined neighbour who has nothing to add

    def factors(self, seen: Observed) -> Factors:
        return [_along_one_level(seen)]

    def weight(self, same: np.ndarray) -> np.ndarray:
        return same


class Agreement(NamedTuple):
    """The share of all paths that keep to one level, shrunk and sharpened. Counts favour heavy raters."""

    damping: float = 0.07
    shrinkage: float = 15

    def factors(self, seen: Observed) -> Factors:
        rated = seen.matrix()
        return [_along_one_level(seen), (rated, rated.T.tocsr())]

    def weight(self, same: np.ndarray, both: np.ndarray) -> np.ndarray:
        share = same / (both + self.shrinkage)
        return share * share * share


class Correlation(NamedTuple):
    """The shrunk correlation of the values, where it is positive, squared."""

    damping: float = 0.01
    shrinkage: float = 100

    def factors(self, seen: Observed) -> Factors:
        standard = seen.value / seen.spread
        rated, values, squares = seen.matrix(), seen.matrix(standard), seen.matrix(standard**2)
        pairs = (values, values), (squares, rated), (rated, squares), (rated, rated)
        return [(left, right.T.tocsr()) for left, right in pairs]

    def weight(
        self, products: np.ndarray, own: np.ndarray, other: np.ndarray, both: np.ndarray
    ) -> np.ndarray:
        shrunk = np.maximum(products, 0) * both / (both + self.shrinkage)
        return np.square(shrunk) / (own * other + 1e-12)


type Similarity = PathCount | Agreement | Correlation


def _along_one_level(seen: Observed) -> tuple[csr_array, csr_array]:
    levels = int(seen.level.max()) + 1
    typed = seen._replace(
        column=seen.column * levels + seen.level, shape=(seen.shape[0], seen.shape[1] * levels)
    )
    matrix = typed.matrix()
    return matrix, matrix.T.tocsr()
