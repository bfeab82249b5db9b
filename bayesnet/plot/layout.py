"""Where the nodes of a network go on the page."""

import igraph
import numpy as np
import pandas as pd

from bayesnet.data import Network
from bayesnet.data.louvain import seeded_igraph

PULL_BETWEEN = 0.25  # of a tie between groups, against 1 within
MOST_PARTED = 300


def layout(net: Network, labels: np.ndarray) -> np.ndarray:
    """(N, 2) points in about the unit disc, the same each time. Isolates and crumbs go in rows beneath it."""
    sources, targets = net.locate(net.edges)
    group = pd.factorize(labels)[0]
    pull = np.where(group[sources] == group[targets], 1, PULL_BETWEEN)
    graph = igraph.Graph(net.n_nodes, np.column_stack([sources, targets]).tolist(), edge_attrs={"pull": pull})
    part = np.array(graph.connected_components().membership)
    sizes = np.bincount(part)[part]
    main = sizes >= min(max(3, net.n_nodes / 100), max(int(sizes.max()), 2))
    points = np.zeros((net.n_nodes, 2))
    if main.any():
        core = graph.induced_subgraph(np.flatnonzero(main).tolist(), "copy_and_delete")
        points[main] = _parted(_evened(_by_forces(core)))
    rest = np.flatnonzero(~main)[np.argsort(part[~main], kind="stable")]
    across = max(8, int(1.8 * np.sqrt(net.n_nodes)))
    row, column = np.divmod(np.arange(rest.size), across)
    points[rest] = np.column_stack([column - (min(rest.size, across) - 1) / 2, -row]) * 2 / across + [
        0,
        points[:, 1].min() - 0.15,
    ]
    return points


def _by_forces(graph: igraph.Graph) -> np.ndarray:
    with seeded_igraph(0):
        return np.array(graph.layout_fruchterman_reingold("pull", niter=300, grid=graph.vcount() > 2000))


def _evened(points: np.ndarray) -> np.ndarray:
    """Widest along x but not much wider, with the crowded middle opened and far outliers drawn in."""
    points = points - np.median(points, axis=0)
    spreads, directions = np.linalg.eigh(points.T @ points)
    stretch = np.clip(0.7 * np.sqrt(spreads[1] / max(spreads[0], 1e-9)), 1, 2.5)
    points = points @ directions[:, ::-1] * [1, stretch]
    radius = np.maximum(np.linalg.norm(points, axis=1), 1e-9)
    even = np.sqrt((radius.argsort().argsort() + 0.5) / radius.size)
    return points * ((0.3 * radius / radius.max() + 0.7 * even) / radius)[:, None]


def _parted(points: np.ndarray) -> np.ndarray:
    """Nodes with the same neighbours land on one spot. Where each can be seen, push them apart."""
    least = 0.8 / np.sqrt(len(points))
    for _ in range(20 if len(points) <= MOST_PARTED else 0):
        apart = points[:, None] - points
        distance = np.maximum(np.linalg.norm(apart, axis=2, keepdims=True), 1e-9)
        points = points + 0.4 * (apart / distance * np.maximum(least - distance, 0)).sum(1)
    return points
