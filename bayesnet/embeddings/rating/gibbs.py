"""Biases and low-rank factors, sampled by Gibbs, so that the data set their penalties.

    rating(u, m) ~ Normal(b_u + b_m + p_u . q_m, 1 / precision)
    (b_u, p_u) ~ Normal(features_u W, diag(1 / tau)),  W[:, k] ~ Normal(0, 1 / (tau_k kappa_k))

and likewise for items. The features are the metapath vectors, so a node without ratings gets what its
attributes suggest. Ratings are centred and in units of their spread.
"""

import numpy as np

from bayesnet.embeddings.rating.observed import Observed, Product

BLOCK = 10  # sweeps averaged together: few enough that the factors have not turned
NOISE_SAMPLE = 30_000


class Side:
    """The state of the users, or of the items. Coordinate 0 is the bias."""

    def __init__(self, size: int, rank: int, vectors: np.ndarray, random: np.random.Generator) -> None:
        self.random, self.vectors = random, vectors.transpose(1, 0, 2).reshape(size, -1)
        self.draw = random.normal(0, 0.1, (rank + 1, size)).astype(np.float32)
        self.tau, self.kappa = np.r_[6.0, np.full(rank, 12.0)], np.full(rank + 1, 100.0)

    def observe(self, seen: Observed) -> None:
        self.rated, self.values = seen.matrix(), seen.matrix(seen.value)
        counts = seen.counts
        self.active = counts > 0
        activity = np.log(np.maximum(counts, counts[self.active].min()))
        activity -= activity[self.active].mean()
        self.features = np.column_stack([np.full(counts.size, 10), 3 * activity, self.vectors]).astype(
            np.float32
        )
        self.known = self.features[self.active]
        self.spectrum, self.axes = np.linalg.eigh(self.known.T.astype(float) @ self.known)

    def update(self, other: "Side", precision: float) -> np.ndarray:
        """Draw each coordinate of every node in turn. Returns the means that they were drawn around."""
        prior = self._update_prior()
        width = len(self.draw)
        design = np.vstack([np.ones_like(other.draw[:1]), other.draw[1:]])
        first, second = np.triu_indices(width)
        packed = np.zeros((width, width), int)
        packed[first, second] = packed[second, first] = np.arange(first.size)
        products = np.vstack([design[first] * design[second], design * other.draw[0]])
        sums = np.ascontiguousarray((self.rated @ products.T).T)
        pulls = (self.values @ design.T).T - sums[first.size :]
        noise, means = self.random.standard_normal(self.draw.shape, np.float32), np.empty_like(self.draw)
        for k, tau in enumerate(self.tau.tolist()):
            gram = sums[packed[k]]
            self.draw[k] = 0
            certainty = precision * gram[k] + tau
            means[k] = (
                precision * (pulls[k] - np.einsum("kn,kn->n", gram, self.draw)) + tau * prior[k]
            ) / certainty
            self.draw[k] = means[k] + noise[k] / np.sqrt(certainty)
        return means

    def _update_prior(self) -> np.ndarray:
        random, draws = self.random, self.draw[:, self.active]
        certainty = np.maximum(self.spectrum, 0) + self.kappa[:, None]
        turned = draws @ self.known @ self.axes / certainty
        turned += random.standard_normal(turned.shape) / np.sqrt(certainty * self.tau[:, None])
        prior = (turned @ self.axes.T).astype(np.float32) @ self.features.T
        size, count = np.square(turned).sum(axis=1), turned.shape[1]
        misfit = np.square(draws - prior[:, self.active]).sum(axis=1) + self.kappa * size
        self.tau = random.gamma(1 + (draws.shape[1] + count) / 2, 1 / (0.1 + misfit / 2))
        self.kappa = random.gamma(1 + count / 2, 1 / (0.01 + self.tau * size / 2))
        return prior


class Chain:
    def __init__(
        self, rank: int, vectors: tuple[np.ndarray, np.ndarray], random: np.random.Generator
    ) -> None:
        self.users, self.items = (Side(own.shape[1], rank, own, random) for own in vectors)
        self.random, self.precision = random, 2.0

    def run(self, seen: Observed, warmup: int, blocks: int) -> Product:
        """Go on from the present state with these ratings. Returns the posterior mean of the prediction."""
        self.users.observe(seen)
        self.items.observe(seen.T)
        sample = seen.where(self.random.permutation(seen.row.size)[:NOISE_SAMPLE])
        for _ in range(warmup):
            self._sweep(sample)
        means = []
        for _ in range(blocks):
            users, items = zip(*(self._sweep(sample) for _ in range(BLOCK)), strict=True)
            means.append(_product(np.mean(users, axis=0), np.mean(items, axis=0)))
        return Product(
            np.hstack([mean.users for mean in means]) / blocks, np.hstack([mean.items for mean in means])
        )

    def _sweep(self, sample: Observed) -> tuple[np.ndarray, np.ndarray]:
        means = self.users.update(self.items, self.precision), self.items.update(self.users, self.precision)
        errors = sample.value - _product(self.users.draw, self.items.draw).at(sample.row, sample.column)
        self.precision = float(
            self.random.gamma(1 + errors.size / 2, 1 / (0.5 + np.square(errors).sum() / 2))
        )
        return means


def _product(users: np.ndarray, items: np.ndarray) -> Product:
    return Product(
        np.ascontiguousarray(np.vstack([users[0], np.ones_like(users[0]), users[1:]]).T),
        np.ascontiguousarray(np.vstack([np.ones_like(items[0]), items]).T),
    )
