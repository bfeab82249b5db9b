"""An embedding, in the plane."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bayesnet.data import ids
from bayesnet.errors import InputError
from bayesnet.evaluation.classification import embedding_of, labels_by_node
from bayesnet.plot.labels import name_points
from bayesnet.plot.style import MOST_IN_LEGEND, axes, keep_literal, scatter_groups

MOST_TSNE_NODES = 50_000


def embedding(fit: Any, *, colour_by: Any = None, projection: str = "pca", ax: Axes | None = None) -> Axes:
    """A point for each node, coloured by `colour_by`, or else by the fit's communities if it has any.

    `colour_by` names a node attribute, or is a Series or dict by node. `projection` is "pca", the plane of most
    spread, or "tsne", which keeps neighbours together and takes longer.
    """
    table = embedding_of(fit)
    title, groups = _groups(fit, colour_by, table.index)
    points, names = _projected(table.to_numpy(float), projection)
    ax = axes(ax, (6.5, 6.2))
    ax.set(xlabel=names[0], ylabel=names[1])
    ax.set_aspect("equal", "datalim")
    scatter_groups(ax, points, groups, title=title)
    name_points(ax, points, table.index, fit.network.degrees.to_numpy() if hasattr(fit, "network") else None)
    return keep_literal(ax)


def _groups(fit: Any, labels: Any, nodes: pd.Index) -> tuple[str, Any]:
    """A title and each node's group. The smallest of many groups are drawn as one."""
    if labels is None and not hasattr(fit, "communities"):
        return "", None
    given = fit.communities if labels is None else labels_by_node(fit, labels)
    if given.ndim > 1 or given.map(lambda label: isinstance(label, list | set)).any():
        raise InputError("A node can have only one colour. Give one label for each.")
    groups = given.set_axis(ids.positions(nodes, given.index.to_numpy())).reindex(range(len(nodes)))
    sizes = groups.value_counts()
    if len(sizes) >= MOST_IN_LEGEND or groups.isna().any():
        common = sizes.index[: 15 if len(sizes) >= MOST_IN_LEGEND - 1 else None]
        names = groups.convert_dtypes().astype(object).where(groups.isin(common), "(other)")
        groups = pd.Categorical(names.mask(groups.isna(), "(none)"), [*common, "(other)", "(none)"])
    return "Community" if labels is None else str(given.name or "Label"), groups


def _projected(vectors: np.ndarray, projection: str) -> tuple[np.ndarray, list[str]]:
    if projection not in ("pca", "tsne"):
        raise InputError(f'projection must be "pca" or "tsne", not {projection!r}.')
    padded = np.pad(vectors - vectors.mean(axis=0), [(0, 0), (0, max(2 - vectors.shape[1], 0))])
    if projection == "pca":
        points = padded @ np.linalg.eigh(padded.T @ padded)[1][:, :-3:-1]
        shares = points.var(axis=0) / (padded.var(axis=0).sum() or 1)
        return points, [
            f"Component {at + 1} ({share:.0%} of the variance)" for at, share in enumerate(shares)
        ]
    if not 4 <= len(vectors) <= MOST_TSNE_NODES:
        raise InputError(f't-SNE is for 4 to {MOST_TSNE_NODES:,} nodes. Use projection="pca".')
    from sklearn.manifold import TSNE

    tsne = TSNE(perplexity=min(30, (len(vectors) - 1) / 3), random_state=0)
    return tsne.fit_transform(padded), ["t-SNE 1", "t-SNE 2"]
