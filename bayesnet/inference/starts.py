"""Partitions to start from, and jolts to partitions that have settled. Neither is part of any Markov chain."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, issparse
from scipy.sparse.linalg import svds
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from bayesnet.data.louvain import louvain_levels
from bayesnet.models.ties import Ties

DENSE_SVD_NODES, ITERATED_SVD_NODES = 300, 30_000
KMEANS_ROUNDS = 8
MODULAR_SHARE = 0.25


class Partitions:
    """Random guesses at a network's communities, informed by its leading singular vectors and by Louvain."""

    def __init__(self, ties: Ties, communities: int) -> None:
        self.communities = communities
        adjacency = self._strength = ties.strength
        self._partners = adjacency + adjacency.T
        self._popularity = self._partners.sum(0) / self._partners.sum()
        scaled = normalised(adjacency)
        if ties.modes is not None:  # or the two modes would look like the most different communities
            scaled = scaled + scaled.T + eye_array(ties.size)
        left, values, right = leading_svd(scaled, 2 * communities)
        views = [
            np.hstack([left[:, :rank] * values[:rank], right.T[:, :rank] * values[:rank]])
            for rank in (communities, communities + 2, 2 * communities)
        ]
        # Unit rows group nodes by whom they tie to; raw rows also by how much.
        self._views = [
            view / (np.linalg.norm(view, axis=1, keepdims=True) + 1e-12) for view in views
        ] + views[:1]

    def guesses(self, random: np.random.Generator, count: int) -> np.ndarray:
        """Some are Louvain's, since singular vectors can show the geometry within communities before them."""
        modular = math.ceil(MODULAR_SHARE * count) if self.communities > 1 else 0
        found = [self.modular(louvain_levels(self._partners, random)[-1], random) for _ in range(modular)]
        return np.stack([*found, *(self.spectral(random) for _ in range(count - modular))])

    def likeliest(self, guesses: Iterable[np.ndarray]) -> np.ndarray:
        """By the profile likelihood of a degree-corrected block model (Karrer and Newman, 2011)."""
        ties, count = self._strength.tocoo(), self.communities

        def block_fit(labels: np.ndarray) -> float:
            places = labels[ties.row] * count + labels[ties.col]
            blocks = np.bincount(places, ties.data, count**2).reshape(count, count)
            return xlogy(blocks, blocks).sum() - sum(
                xlogy(ends, ends).sum() for ends in map(blocks.sum, (0, 1))
            )

        return max(guesses, key=block_fit)

    def spectral(self, random: np.random.Generator) -> np.ndarray:
        return _kmeans(self._view(random), self.communities, random)

    def modular(self, groups: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Groups that are numbered by size, merged or split into as many as are wanted."""
        count, member = self.communities, csr_array((np.ones(groups.size), (groups, np.arange(groups.size))))
        links = (member @ self._partners @ member[:count].T).toarray()
        homes = (links / links.sum(0).clip(1e-9) + 1e-9 * random.random(links.shape)).argmax(1)
        labels = np.where(groups < count, groups, homes[groups])
        for new in range(len(links), count):
            members = np.flatnonzero(labels == random.choice(labels))
            labels[members[_kmeans(self._view(random)[members], 2, random) == 1]] = new
        return labels

    def jolt(self, random: np.random.Generator, labels: np.ndarray, other: np.ndarray) -> np.ndarray:
        """`labels` after one change that moves of single nodes would rarely make. `other` is another good partition."""
        labels, count = labels.copy(), self.communities
        if count == 1:
            return labels
        first, second = random.choice(count, 2, replace=False)
        match random.choice(
            ["redivide", "merge and split", "hubs", "splinter", "transplant", "shift", "exchange", "none"]
        ):
            case "redivide" | "merge and split" as kind:
                labels[labels == first] = second
                members = np.flatnonzero(labels == (second if kind == "redivide" else random.choice(labels)))
                labels[members[_kmeans(self._view(random)[members], 2, random) == 1]] = first
            case "splinter":  # a hub founds a community with some of its best-connected partners
                labels[labels == first] = second
                hub = random.choice(labels.size, p=self._popularity)
                pull = (
                    self._partners[[hub]].toarray()[0]
                    * np.sqrt(self._popularity)
                    * random.random(labels.size)
                )
                labels[[hub, *np.argsort(-pull)[: random.integers(1, 6)]]] = first
            case "hubs":
                hubs = random.choice(labels.size, random.integers(1, 3), p=self._popularity)
                labels[hubs] = (labels[hubs] + random.integers(1, count, hubs.size)) % count
            case "transplant":
                donor = other if random.random() < 0.5 else self.spectral(random)
                group = donor == random.choice(donor)
                labels[group] = np.bincount(labels[group]).argmax() if random.random() < 0.5 else first
            case "shift":
                labels[self._clump(random, labels == first)] = second
            case "exchange":
                there, back = self._clump(random, labels == first), self._clump(random, labels == second)
                labels[there], labels[back] = second, first
        return labels

    def _view(self, random: np.random.Generator) -> np.ndarray:
        return self._views[random.integers(len(self._views))]

    def _clump(self, random: np.random.Generator, among: np.ndarray) -> np.ndarray:
        """Some of these nodes that resemble each other."""
        members = np.flatnonzero(among)
        return members[_kmeans(self._view(random)[members], int(random.integers(2, 6)), random) == 0]


def normalised(adjacency: csr_array) -> csr_array:
    """Adding the mean degree keeps leaves and isolates from owning the leading vectors."""
    sent, received = (diags_array((ends + ends.mean()) ** -0.5) for ends in map(adjacency.sum, (1, 0)))
    return sent @ adjacency @ received


def leading_svd(matrix: Any, rank: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if matrix.shape[0] <= max(DENSE_SVD_NODES, 4 * rank):
        left, values, right = np.linalg.svd(matrix.toarray() if issparse(matrix) else matrix)
        return left, values, right
    if matrix.shape[0] > ITERATED_SVD_NODES:  # rough vectors serve, and exact ones can take very long
        from sklearn.utils.extmath import randomized_svd

        return randomized_svd(matrix.astype(np.float32), rank + 2, n_iter=8, random_state=0)
    left, values, right = svds(matrix, rank + 2, random_state=0)
    return left[:, ::-1], values[::-1], right[::-1]


def _kmeans(points: np.ndarray, clusters: int, random: np.random.Generator) -> np.ndarray:
    """A few rounds from random points: the aim is varied answers, and a library call costs more than a sweep."""
    if len(points) <= clusters:
        return np.arange(len(points))
    centres = points[random.choice(len(points), clusters, replace=False)]
    for _ in range(KMEANS_ROUNDS):
        labels = cdist(points, centres).argmin(1)
        members = labels == np.arange(clusters)[:, None]
        centres = np.where(
            members.any(1)[:, None], members @ points / members.sum(1).clip(1)[:, None], centres
        )
    return labels
