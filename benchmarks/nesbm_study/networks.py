"""The simulated networks, drawn in plain NumPy so that they owe nothing to the models that are fitted."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

import bayesnet as bn

NODES, COMMUNITIES = 100, 3


def nesbm(separation: float, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    position = random.normal(0, 3, (NODES, 2))
    sender, receiver = random.normal(0, 0.5, (2, NODES))
    within = position @ position.T / np.linalg.norm(position, axis=1)
    return expit(np.where(labels[:, None] == labels, within, sender[:, None] + receiver - separation))


def lpcm(intercept: float, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    centre = 1.5 * np.exp(2j * np.pi * labels / COMMUNITIES)
    position = centre + random.normal(0, 0.6, (NODES, 2)) @ [1, 1j]
    return expit(intercept - np.abs(position[:, None] - position))


def sbm(within: float, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return np.where(labels[:, None] == labels, within, 0.1)


class Source(NamedTuple):
    probabilities: Callable[[float, np.ndarray, np.random.Generator], np.ndarray]
    symbol: str
    strengths: tuple[float, ...]


SOURCES = {
    "NE-SBM": Source(nesbm, "λ", (0, 1, 2)),
    "LPCM": Source(lpcm, "β", (1, 3, 5)),
    "SBM": Source(sbm, "ω", (0.2, 0.25, 0.3)),
}


def simulate(source: str, level: int, repeat: int) -> bn.Network:
    random = np.random.default_rng([list(SOURCES).index(source), level, repeat])
    labels = random.integers(COMMUNITIES, size=NODES)
    probabilities = SOURCES[source].probabilities(SOURCES[source].strengths[level], labels, random)
    ties = (random.random((NODES, NODES)) < probabilities) & ~np.eye(NODES, dtype=bool)
    return bn.Network.from_adjacency(ties.astype(int), directed=True).with_node_data(community=labels)
