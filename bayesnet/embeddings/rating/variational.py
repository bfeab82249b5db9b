"""Bayesian biases and low-rank factors, whose penalties the data set, by mean-field variational inference.

    rating(u, m) ~ Normal(b_u + b_m + p_u . q_m, 1 / precision)
    (b_u, p_u) ~ Normal(features_u W, diag(1 / tau)),  W[:, k] ~ Normal(0, 1 / (tau_k kappa_k))

and likewise for items. The features are the metapath vectors, so a node without ratings gets what its
attributes suggest. Factors that the data do not need shrink to zero. Ratings are in standard units.
"""

import numpy as np

from bayesnet.embeddings.rating.observed import Observed, Product

NEW_PENALTY = 100.0  # on the slopes that carry attributes over to new nodes
VANISHED = 1e-12  # a factor that explains less variance than this does not come back, and is dropped


class Side:
    """The posterior means and variances of the users, or of the items. Coordinate 0 is the bias."""

    def __init__(self, rank: int, vectors: np.ndarray, new: np.ndarray, random: np.random.Generator) -> None:
        paths, size, width = vectors.shape
        self.new = new
        self.vectors = vectors.transpose(1, 0, 2).reshape(size, paths * width)
        self.mean = random.normal(0, 0.1, (rank + 1, size)).astype(np.float32)
        self.variance, self.prior = np.zeros_like(self.mean), np.zeros_like(self.mean)
        self.tau, self.kappa = np.r_[6.0, np.full(rank, 10.0)], np.full(rank + 1, 100.0)

    def observe(self, seen: Observed) -> None:
        self.rated, self.values, counts = seen.matrix(), seen.matrix(seen.value), seen.counts
        self.active = counts > 0
        activity = np.log(np.maximum(counts, counts[self.active].min()))
        activity -= activity[self.active].mean()
        # Scaled up, the intercept and the activity are shrunk less than the many vectors.
        features = [np.full(counts.size, 10), 3 * activity, self.vectors]
        self.features = np.column_stack(features).astype(np.float32)
        self.known = self.features * self.active[:, None]
        self.spectrum, self.axes = np.linalg.eigh(self.known.T.astype(float) @ self.known)

    def update(self, other: Side, precision: float) -> float:
        """Each coordinate of every node in turn. Returns E[sum of (rating - prediction)^2 - rating^2]."""
        width = len(self.mean)
        design = np.vstack([np.ones_like(other.mean[:1]), other.mean[1:]])
        first, second = np.triu_indices(width)
        packed = np.zeros((width, width), int)
        packed[first, second] = packed[second, first] = np.arange(first.size)
        products = np.vstack([design[first] * design[second], design * other.mean[0]])
        products[packed.diagonal()[1:]] += other.variance[1:]
        sums = np.ascontiguousarray((self.rated @ products.T).T)
        pulls = (self.values @ design.T).T - sums[first.size :]
        error = 0.0
        for k, tau in enumerate(self.tau.tolist()):
            gram = sums[packed[k]]
            self.mean[k], self.variance[k] = 0, 1 / (precision * gram[k] + tau)
            pull = pulls[k] - np.einsum("kn,kn->n", gram, self.mean)
            self.mean[k] = self.variance[k] * (precision * pull + tau * self.prior[k])
            earlier = np.einsum("kn,kn->n", gram[:k], self.mean[:k])
            own = gram[k] * (self.mean[k] ** 2 + self.variance[k]) + 2 * self.mean[k] * (earlier - pulls[k])
            error += own.sum(dtype=float)
        bias = other.mean[0]
        of_other = self.rated @ (bias**2 + other.variance[0]) - 2 * (self.values @ bias)
        return error + of_other.sum(dtype=float)

    def update_prior(self) -> None:
        certainty = np.maximum(self.spectrum, 0) + self.kappa[:, None]
        turned = self.mean @ self.known @ self.axes / certainty
        self.prior = (turned @ self.axes.T).astype(np.float32) @ self.features.T
        size = np.square(turned).sum(axis=1)
        misfit = (np.square(self.mean - self.prior) + self.variance) @ self.active.astype(np.float32)
        self.tau = (self.active.sum() + 2) / (misfit + self.kappa * size + 0.2)
        learned = (1 - self.kappa[:, None] / certainty).sum(axis=1)
        self.kappa = (learned + 2) / (self.tau * size + 0.02)

    def as_if_new(self, other: Side) -> np.ndarray:
        """(coordinates, nodes): a regression on attributes alone, in which nodes weigh by their ratings.

        The prior would not do for a new node: it takes one without ratings for an unpopular one, and leans
        on metapaths through the ratings, which it lacks.
        """
        attributes = self.vectors[:, self.vectors[self.new].any(axis=0)]
        features = np.column_stack([np.full(self.new.size, 100), attributes])
        counts = np.diff(self.rated.indptr).astype(float)
        weighted = features.T * counts * (counts.sum() / (counts @ counts))
        ridge = weighted @ features + NEW_PENALTY * np.eye(len(weighted))
        guess = (features @ np.linalg.solve(ridge, weighted @ self.mean.T)).T
        # People choose what they will like. A guess misses that, so it is raised to the mean rating.
        met = (self.rated @ other.mean.T).T
        total = counts @ guess[0] + met[0].sum() + (guess[1:] * met[1:]).sum()
        guess[0] += (self.values.sum() - total) / counts.sum()
        return guess

    def keep(self, coordinates: np.ndarray) -> None:
        self.mean, self.variance, self.prior = (
            part[coordinates] for part in (self.mean, self.variance, self.prior)
        )
        self.tau, self.kappa = self.tau[coordinates], self.kappa[coordinates]


class Factorisation:
    def __init__(
        self, seen: Observed, rank: int, vectors: tuple[np.ndarray, np.ndarray], random: np.random.Generator
    ) -> None:
        self.users, self.items = (
            Side(rank, own, side.counts == 0, random)
            for side, own in zip((seen, seen.T), vectors, strict=True)
        )
        self.precision = 2.0

    def fit(self, seen: Observed, sweeps: int, ridge_sweeps: int = 0) -> Product:
        """Go on from the present state with these ratings. Returns the posterior mean of the prediction.

        Plain ridge regressions come first, since factors that start as noise would be shrunk away.
        """
        users, items, total = self.users, self.items, np.square(seen.value).sum()
        users.observe(seen)
        items.observe(seen.T)
        for _ in range(ridge_sweeps):
            for side, other in ((users, items), (items, users)):
                side.update(other, self.precision)
                side.variance[:] = 0
        for _ in range(sweeps):
            for side, other in ((users, items), (items, users)):
                side.update_prior()
                error = total + side.update(other, self.precision)
            self.precision = float((seen.value.size + 2) / (max(error, 0) + 1))
            strength = np.square(users.mean).mean(axis=1) * np.square(items.mean).mean(axis=1)
            alive = np.r_[True, strength[1:] > VANISHED]
            users.keep(alive)
            items.keep(alive)
        left = np.where(users.new, users.as_if_new(items), users.mean)
        right = np.where(items.new, items.as_if_new(users), items.mean)
        return Product.of_biases(left[0], right[0]).plus(Product(left[1:].T, right[1:].T))


def expected_biases(
    seen: Observed, held: np.ndarray, vectors: tuple[np.ndarray, np.ndarray], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """What their metapath vectors say of each user's bias and of each item's, before their own ratings."""
    biases = Factorisation(seen, 0, vectors, random)
    biases.fit(seen.standard().where(~held), sweeps=12)
    users, items = biases.users, biases.items
    return (
        np.where(users.new, users.as_if_new(items), users.prior)[0],
        np.where(items.new, items.as_if_new(users), items.prior)[0],
    )
