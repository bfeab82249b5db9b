"""What GEMSEC and ComE add to the skip-gram's gradient. Clusters and vectors are fitted in turn."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from bayesnet.data.louvain import by_size
from bayesnet.data.steps import Steps

STARTS, ROUNDS = 4, 5  # fresh starts of the clusters, and rounds of fitting at each turn
WARM_UP = 0.3  # the share of training before the vectors are worth clustering
MOST_STIFFNESS = 1.0  # more would overshoot at the skip-gram's rate


class Clusters:
    """GEMSEC: the cost is each vector's distance to the nearest centre. Its weight grows tenfold in training."""

    def __init__(self, routes: csr_array, count: int, strength: float, random: np.random.Generator) -> None:
        self._placed = np.flatnonzero(routes.sum(axis=0) + routes.sum(axis=1))
        self._routes, self._strength, self._random = routes, strength, random
        self._count = min(count, self._placed.size)
        self._shares: np.ndarray | None = None  # (placed, count): how much each belongs to each cluster

    def __call__(self, vectors: np.ndarray, done: float) -> tuple[np.ndarray, np.ndarray]:
        """The force and stiffness of the skip-gram's `Pull`."""
        force, stiffness = np.zeros_like(vectors), np.zeros_like(vectors)
        if done >= WARM_UP:
            points = vectors[self._placed].astype(float)
            anchors, springs = self._springs(points, self._refit(points), done)
            stiffness[self._placed] = springs = np.minimum(springs, MOST_STIFFNESS)
            force[self._placed] = springs * anchors
        return force, stiffness

    def labels(self, vectors: np.ndarray) -> np.ndarray:
        """Each node's likeliest cluster, numbered by size. Isolates join the largest."""
        labels = np.zeros(len(vectors), int)
        if self._placed.size:
            labels[self._placed] = by_size(self._refit(vectors[self._placed].astype(float)).argmax(axis=1))
        return labels

    def _refit(self, points: np.ndarray) -> np.ndarray:
        if self._shares is None:
            self._shares = min((self._k_means(points) for _ in range(STARTS)), key=lambda found: found[1])[0]
        for _ in range(ROUNDS):
            self._shares = self._reassigned(points, self._shares)
        return self._shares

    def _k_means(self, points: np.ndarray) -> tuple[np.ndarray, float]:
        """Memberships from a random start, and their cost."""
        from sklearn.cluster import kmeans_plusplus

        centres = kmeans_plusplus(points, self._count, random_state=self._random.integers(2**31))[0]
        for _ in range(2 * ROUNDS):
            shares = _nearest(points, centres)
            centres = _means(points, shares)
        return shares, ((points - shares @ centres) ** 2).sum()

    def _reassigned(self, points: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return _nearest(points, _means(points, shares))

    def _springs(self, points: np.ndarray, shares: np.ndarray, done: float) -> tuple[np.ndarray, np.ndarray]:
        """Where each point is pulled to, and how hard for each unit of distance."""
        anchors = shares @ _means(points, shares)
        distance = np.linalg.norm(points - anchors, axis=1, keepdims=True)
        return anchors, self._strength * 10 ** (done - 1) / (distance + 1e-6)


class Mixture(Clusters):
    """ComE: the log density of a mixture of diagonal Gaussians, over their number, and first-order proximity."""

    def __call__(self, vectors: np.ndarray, done: float) -> tuple[np.ndarray, np.ndarray]:
        force, stiffness = super().__call__(vectors, done)
        # One neighbour a turn estimates the gradient of the mean of log sigmoid(z . neighbour).
        steps = Steps(self._routes)
        nodes = np.flatnonzero(steps.degree)
        neighbours = vectors[steps.target[steps.choose(nodes, self._random.random(nodes.size))]]
        force[nodes] += (
            self._strength * expit(-(vectors[nodes] * neighbours).sum(axis=1))[:, None] * neighbours
        )
        return force, stiffness

    def _reassigned(self, points: np.ndarray, shares: np.ndarray) -> np.ndarray:
        means, precisions = _gaussians(points, shares)
        level = (np.log(precisions) - precisions * means**2).sum(axis=1) / 2 + np.log(
            shares.sum(axis=0) + 1e-9
        )
        return softmax(level + points @ (precisions * means).T - points**2 @ precisions.T / 2, axis=1)

    def _springs(self, points: np.ndarray, shares: np.ndarray, done: float) -> tuple[np.ndarray, np.ndarray]:
        means, precisions = _gaussians(points, shares)
        total = shares @ precisions
        return shares @ (precisions * means) / total, self._strength / self._count * total


def _means(points: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """An empty cluster sits at the mean of all."""
    return (shares.T @ points + 1e-9 * points.mean(axis=0)) / (shares.sum(axis=0)[:, None] + 1e-9)


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
    return (nearest[:, None] == np.arange(len(centres))).astype(float)


def _gaussians(points: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and precisions. Each variance is given one more point, with the spread of all."""
    means, sizes = _means(points, shares), shares.sum(axis=0)[:, None]
    squares = np.maximum(shares.T @ points**2 - sizes * means**2, 0)
    return means, (sizes + 1) / (squares + points.var(axis=0) + 1e-12)
