"""A fitted walk embedding."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from bayesnet.data import Network
from bayesnet.embeddings.calibration import Calibration
from bayesnet.embeddings.walk.features import PairFeatures
from bayesnet.result import LinkResult

if TYPE_CHECKING:
    import xarray as xr

PAIRS_A_CHUNK = 2**17


@dataclass(eq=False, repr=False)
class WalkResult(LinkResult):
    """A vector for each node, calibrated tie probabilities and, if the method finds them, communities."""

    network: Network
    model: Any
    seed: int
    vectors: np.ndarray
    labels: np.ndarray | None  # (levels, nodes)
    calibration: Calibration
    calibration_ties: int

    @property
    def embedding(self) -> pd.DataFrame:
        """A row for each node. An isolate's is zero."""
        columns = pd.RangeIndex(self.vectors.shape[1], name="dimension")
        return pd.DataFrame(self.vectors, self.network.nodes, columns, copy=True)

    @property
    def levels(self) -> pd.DataFrame:
        """Each node's community at every level, from 1, the finest. Communities are numbered by size."""
        if self.labels is None:
            raise AttributeError(f"{self.model!r} finds no communities. EMGC, ComE and GEMSEC do.")
        columns = pd.RangeIndex(1, len(self.labels) + 1, name="level")
        return pd.DataFrame(self.labels.T, self.network.nodes, columns, copy=True)

    @property
    def communities(self) -> pd.Series:
        """The coarsest level, which for Louvain has the highest modularity."""
        return self.levels.iloc[:, -1].rename("community")

    @cached_property
    def _features(self) -> PairFeatures:
        return PairFeatures(self.network, self.vectors)

    def expected(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        chances = np.empty(len(sources))
        for start in range(0, len(sources), PAIRS_A_CHUNK):
            some = slice(start, start + PAIRS_A_CHUNK)
            chances[some] = self.calibration.probability(
                self._features.of_pairs(sources[some], targets[some])
            )
        return chances

    def row_scores(self, rows: np.ndarray) -> np.ndarray:
        scores = np.zeros((rows.size, self.network.n_nodes), np.float32)
        for slope, feature in zip(
            self.calibration.slopes.tolist(), self._features.of_rows(rows), strict=True
        ):
            scores += slope * feature
        return scores

    def top_links(self, n: int = 10, source: Hashable = None) -> pd.DataFrame:
        # The rows are ranked in single precision.
        return (
            super()
            .top_links(n, source)
            .sort_values("probability", ascending=False, kind="stable", ignore_index=True)
        )

    def summary(self) -> str:
        net = self.network
        lines = [
            f"{self.model!r} on {net.n_nodes:,} nodes and {net.n_edges:,} ties",
            f"embedding: {self.vectors.shape[1]} dimensions",
            f"probabilities: calibrated on {self.calibration_ties:,} held-out ties",
        ]
        if net.directed:
            lines.append(
                f"walks: {'along' if self.model.follow_direction else 'either way along'} directed ties"
            )
        if self.labels is not None:
            counts = ", ".join(f"{level.max() + 1:,}" for level in self.labels)
            lines.append(f"communities{', finest level first' if len(self.labels) > 1 else ''}: {counts}")
        return "\n  ".join(lines)

    def stored(self) -> dict[str, xr.Dataset]:
        from bayesnet.storage import pack

        names = [field.name for field in fields(self) if field.name not in ("model", "seed")]
        return {"fit": pack(**{name: getattr(self, name) for name in names})}

    @classmethod
    def restore(cls, groups: dict[str, xr.Dataset], model: Any, seed: int) -> Self:
        from bayesnet.storage import unpack

        return cls(model=model, seed=seed, **unpack(groups["fit"]))
