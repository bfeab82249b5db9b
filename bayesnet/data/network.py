"""The network that every method takes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from bayesnet.data import export, ids
from bayesnet.data.edge_table import Choices, as_edge_table, edge_records
from bayesnet.data.graphs import igraph_records, networkx_records
from bayesnet.data.limits import MAX_DENSE_NODES, check_size
from bayesnet.data.matrix import matrix_records
from bayesnet.data.node_table import with_node_table
from bayesnet.data.records import Records
from bayesnet.data.ties import Ties, can_tie, pair_keys, settle
from bayesnet.errors import InputError

if TYPE_CHECKING:
    import igraph
    import networkx
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Nodes, their attributes, and the ties among them, stored sparsely. It never changes once made.

    Each pair of nodes has a tie, has none, or is unobserved. Make one with `read` or a `from_` method.
    """

    _node_data: pd.DataFrame
    _ties: Ties
    _modes: np.ndarray | None = None
    _notes: tuple[str, ...] = ()

    @classmethod
    def from_edges(
        cls,
        table: Any,
        *,
        directed: bool | None = None,
        nodes: Any = None,
        source: Hashable = None,
        target: Hashable = None,
        weight: Hashable = None,
        two_mode: bool = False,
    ) -> Self:
        """From a DataFrame, or a sequence of `(source, target)` or `(source, target, weight)`.

        `nodes` is a list of ids or a node table: it sets their order and adds isolates.
        """
        records = edge_records(as_edge_table(table), Choices(source, target, weight, two_mode))
        return cls.from_records(with_node_table(records, nodes), directed)

    @classmethod
    def from_adjacency(
        cls, array: Any, *, directed: bool | None = None, nodes: Any = None, two_mode: bool = False
    ) -> Self:
        """From a dense or sparse matrix or a DataFrame. Rows send to columns, and NaN is unobserved."""
        return cls.from_records(with_node_table(matrix_records(array, two_mode=two_mode), nodes), directed)

    @classmethod
    def from_networkx(cls, graph: networkx.Graph, *, weight: Hashable = None) -> Self:
        """From any NetworkX graph. The node attribute `bipartite` makes it two-mode."""
        return cls.from_records(networkx_records(graph, weight))

    @classmethod
    def from_igraph(cls, graph: igraph.Graph, *, weight: Hashable = None) -> Self:
        """From an igraph graph. The vertex attribute `name` gives ids, and `type` makes it two-mode."""
        return cls.from_records(igraph_records(graph, weight))

    @classmethod
    def from_records(cls, records: Records, directed: bool | None = None) -> Self:
        """From what a reader found. Every other constructor ends here."""
        if not len(records.nodes):
            raise InputError("There are no nodes and no ties. Check that these are the right data.")
        nodes = records.nodes.rename("node")
        node_data = (
            pd.DataFrame(index=nodes) if records.node_data is None else records.node_data.set_axis(nodes)
        )
        return cls(node_data, settle(records, directed), records.modes, records.notes)

    @property
    def nodes(self) -> pd.Index:
        return self._node_data.index.view()

    @property
    def node_data(self) -> pd.DataFrame:
        """Attributes, indexed by node."""
        return self._node_data.copy()

    @property
    def edges(self) -> pd.DataFrame:
        """`source, target, weight`, one row a tie, in node order."""
        return self._pair_table(self._ties.keys).assign(weight=self._ties.weight.copy())

    @property
    def unobserved(self) -> pd.DataFrame:
        """`source, target` of the pairs whose tie is unknown."""
        return self._pair_table(self._ties.unobserved)

    @property
    def modes(self) -> np.ndarray | None:
        """For a two-mode network, True for the nodes of the second mode."""
        return None if self._modes is None else self._modes.copy()

    @property
    def directed(self) -> bool:
        return self._ties.direction.directed

    @property
    def weighted(self) -> bool:
        return bool((self._ties.weight != 1).any())

    @property
    def mirrored(self) -> bool:
        """Whether every tie is returned, so that j -> i gives i -> j away."""
        tied = self.adjacency() != 0
        return (tied != tied.T).nnz == 0

    @property
    def n_nodes(self) -> int:
        return len(self._node_data)

    @property
    def n_edges(self) -> int:
        """Distinct ties, without loops; an undirected one counts once."""
        return len(self._ties.keys)

    @property
    def degrees(self) -> pd.Series:
        """Each node's ties, sent and received."""
        ends = np.concatenate(self._ends(self._ties.keys))
        return pd.Series(np.bincount(ends, minlength=self.n_nodes), self.nodes, name="degree")

    def adjacency(self) -> csr_array:
        """Weights by node position, N x N, symmetric if undirected."""
        from scipy.sparse import csr_array

        matrix = csr_array((self._ties.weight, self._ends(self._ties.keys)), shape=(self.n_nodes,) * 2)
        return matrix if self.directed else matrix + matrix.T

    def hidden(self) -> csr_array:
        """True for the unobserved pairs, laid out as `adjacency`."""
        from scipy.sparse import csr_array

        keys = self._ties.unobserved
        matrix = csr_array((np.ones(keys.size, bool), self._ends(keys)), shape=(self.n_nodes,) * 2)
        return matrix if self.directed else matrix + matrix.T

    def possible(self) -> np.ndarray:
        """Dense N x N: True for the pairs that could have a tie."""
        check_size(self.n_nodes, MAX_DENSE_NODES, "nodes in a dense matrix")
        everyone = np.arange(self.n_nodes)
        return self.can_tie(everyone[:, None], everyone)

    def observed(self) -> np.ndarray:
        """Dense N x N: True for the pairs that could have a tie and are known to have one or not."""
        return self.possible() & ~self.hidden().toarray()

    def locate(self, pairs: Any) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the sources and of the targets of id pairs, an (n, 2) array or a table."""
        source, target = ids.pair_columns(pairs)
        return ids.positions(self._node_data.index, source), ids.positions(self._node_data.index, target)

    def position(self, node: Hashable) -> int:
        return int(ids.positions(self._node_data.index, np.fromiter([node], dtype=object))[0])

    def can_tie(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """By node position: False for a loop, and for a pair within one mode of a two-mode network."""
        return can_tie(self._modes, source, target)

    def hide(self, pairs: Any) -> Self:
        """A copy that knows nothing of these pairs, which is not the same as their having no tie."""
        source, target = self.locate(pairs)
        possible = self.can_tie(source, target)
        hidden = pair_keys(source[possible], target[possible], self.n_nodes, self.directed)
        kept = ~np.isin(self._ties.keys, hidden)
        ties = replace(
            self._ties,
            keys=self._ties.keys[kept],
            weight=self._ties.weight[kept],
            unobserved=np.union1d(self._ties.unobserved, hidden),
            repeats=0,  # the count could tell of hidden ties
        )
        return replace(self, _ties=ties)

    def with_node_data(self, /, **columns: Any) -> Self:
        """A copy with more attributes. A Series or a dict is matched by id, a sequence by position."""
        data = self.node_data
        for name, values in columns.items():
            if isinstance(values, Mapping):
                values = pd.Series(list(values.values()), index=ids.as_index(values))
            if isinstance(values, pd.Series):
                ids.check_unique(values.index, f"the index of {name}")
                at = ids.positions(data.index, values.index.to_numpy())
                values = values.set_axis(at).reindex(range(self.n_nodes)).array
            elif pd.api.types.is_list_like(values) and len(values) != self.n_nodes:
                raise InputError(
                    f"{name} has {len(values)} values for {self.n_nodes} nodes. Give one a node."
                )
            data[name] = values
        return replace(self, _node_data=data)

    def to_networkx(self) -> networkx.Graph:
        """A Graph or DiGraph with the weights and node attributes."""
        return export.to_networkx(self)

    def to_igraph(self) -> igraph.Graph:
        """An igraph graph with the weights and node attributes, and the ids in `name`."""
        return export.to_igraph(self)

    def to_graphml(self, path: str | PathLike[str]) -> None:
        """Write the ties, weights and node attributes for Gephi, Cytoscape or R."""
        export.to_graphml(self, path)

    def summary(self) -> str:
        """What the network holds, and what was done to the data on the way in."""
        ties = self._ties
        kind = "directed" if self.directed else "undirected"
        lines = [f"{self.n_nodes:,} nodes, {self.n_edges:,} ties, {kind} ({ties.direction.reason})"]
        if self._modes is not None:
            lines.append(f"two-mode: {(~self._modes).sum():,} and {self._modes.sum():,} nodes")
        if self.weighted:
            lines.append(f"weighted: from {ties.weight.min():g} to {ties.weight.max():g}")
        lines += [
            f"isolates: {(self.degrees == 0).sum():,}",
            f"repeats merged: {ties.repeats:,}",
            f"loops set aside: {ties.loops:,}",
            f"unobserved pairs: {len(ties.unobserved):,}",
            f"node attributes: {', '.join(map(str, self._node_data.columns)) or 'none'}",
        ]
        return "\n  ".join([*lines, *self._notes])

    def __repr__(self) -> str:
        return f"Network: {self.summary()}"

    def _repr_html_(self) -> str:
        from bayesnet.report.display import network_html

        return network_html(self)

    def _ends(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.divmod(keys, self.n_nodes)

    def _pair_table(self, keys: np.ndarray) -> pd.DataFrame:
        source, target = self._ends(keys)
        return pd.DataFrame({"source": self.nodes[source], "target": self.nodes[target]})
