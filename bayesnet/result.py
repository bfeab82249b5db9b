"""What every fit offers, whichever method made it."""

from __future__ import annotations

import platform
from collections.abc import Hashable
from functools import cached_property
from importlib.metadata import version
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from bayesnet.data import Network
from bayesnet.errors import check_count
from bayesnet.links import likeliest_unknown, locate_possible
from bayesnet.shortlist import best_of_shortlist

if TYPE_CHECKING:
    import xarray as xr

LIBRARIES = {"jax": "JAX", "numpyro": "NumPyro", "numpy": "NumPy"}

REMEMBERED_LINKS = 1000  # so that the summary, the report and links.csv share one ranking


class Result:
    """A fitted model, keyed by the user's own ids."""

    model: Any
    seed: int

    @cached_property
    def software(self) -> str:
        """The versions that made the fit. One that is loaded has those of its file."""
        libraries = ", ".join(f"{title} {version(name)}" for name, title in LIBRARIES.items())
        return f"bayesnet {version('bayesnet')} (Python {platform.python_version()}, {libraries})"

    def predict(self, pairs: Any) -> np.ndarray:
        """One value a pair: the tie's probability, or the expected weight or rating."""
        raise NotImplementedError

    def top_links(self, n: int = 10, source: Any = None) -> pd.DataFrame:
        """The `n` likeliest pairs that are not known ties; only from `source`, if given."""
        raise NotImplementedError

    @property
    def ranks_all_pairs(self) -> bool:
        """Whether `top_links` without a source is quick enough for files and pages to call it unasked."""
        return True

    def summary(self) -> str:
        raise NotImplementedError

    def stored(self) -> dict[str, xr.Dataset]:
        """Everything but the model and the seed, as named netCDF groups."""
        raise NotImplementedError

    @classmethod
    def restore(cls, groups: dict[str, xr.Dataset], model: Any, seed: int) -> Self:
        """The result whose `stored` gave these groups."""
        raise NotImplementedError

    def save(self, path: str | PathLike[str]) -> None:
        """Write the data, the model and the fit as one netCDF file, which `bn.load` opens."""
        from bayesnet.storage import save_result

        save_result(self, path)

    def report(self, path: str | PathLike[str]) -> None:
        """Write one self-contained HTML page: the verdict, the data, the findings, the checks and the methods."""
        from bayesnet.report.page import write_report

        write_report(self, path)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        from bayesnet.report.display import result_html

        return result_html(self)


class LinkResult(Result):
    """A fit to a network. Subclasses work with node positions, and never see ids."""

    network: Network
    most_scanned_nodes = 10_000  # past this, `top_links` scores a shortlist and not all pairs

    def expected(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """`predict` for the pairs `sources[m] -> targets[m]`."""
        raise NotImplementedError

    def row_scores(self, rows: np.ndarray) -> np.ndarray:
        """(rows, N) scores that rank pairs as `expected` does. `rows` is short enough for that to be small."""
        size = self.network.n_nodes
        return self.expected(np.repeat(rows, size), np.tile(np.arange(size), rows.size)).reshape(-1, size)

    def predict(self, pairs: Any) -> np.ndarray:
        return self.expected(*locate_possible(self.network, pairs))

    def top_links(self, n: int = 10, source: Hashable = None) -> pd.DataFrame:
        check_count("n", n, least=0)
        if source is not None:
            sources, targets = likeliest_unknown(self.network, self.row_scores, n, source)
        else:
            sources, targets = (self._likeliest if n <= REMEMBERED_LINKS else self._rank(n))[:, :n]
        nodes = self.network.nodes
        ends = {"source": nodes[sources], "target": nodes[targets]}
        return pd.DataFrame(ends | self.link_columns(sources, targets))

    def link_columns(self, sources: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
        """What `top_links` says of each pair."""
        return {"probability": self.expected(sources, targets)}

    @cached_property
    def _likeliest(self) -> np.ndarray:
        return self._rank(REMEMBERED_LINKS)

    def _rank(self, count: int) -> np.ndarray:
        if self.network.n_nodes > self.most_scanned_nodes:
            return best_of_shortlist(self.network, self.expected, count)
        return np.stack(likeliest_unknown(self.network, self.row_scores, count, None))
