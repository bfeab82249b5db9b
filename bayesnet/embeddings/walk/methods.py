"""The walk embeddings. Each is the one skip-gram, with other walks, a pull on its vectors or a step after it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from bayesnet.data import Network
from bayesnet.data.louvain import louvain_levels
from bayesnet.data.walks import SecondOrderWalker, Walker, check_bias
from bayesnet.embeddings.walk.levels import drawn_together, merged
from bayesnet.embeddings.walk.pulls import Clusters, Mixture
from bayesnet.errors import InputError, check_count, check_positive
from bayesnet.method import Method

if TYPE_CHECKING:
    from bayesnet.embeddings.skipgram import SkipGram
    from bayesnet.embeddings.walk.result import WalkResult

LEAST_WALKS_EACH, LEAST_WALKS = 5, 4096  # a small network needs as many updates as a larger one
DENSE, MOST_WALKS_EACH = 45, 20  # the mean degree from which a node needs more walks
LIMITS = {"dimensions": 1024, "length": 10_000, "window": 1000, "negatives": 1000}
MOST_LEVELS = 16
BIASES = (1.0, 0.25, 0.5, 2.0, 4.0)

type Report = Callable[[float], object]


class Embedded(NamedTuple):
    vectors: np.ndarray  # (nodes, dimensions)
    levels: np.ndarray | None = None  # (levels, nodes): communities, finest first


@dataclass(frozen=True, repr=False)
class WalkMethod(Method):
    """`walks` of `length` nodes start at each node: by default 5, or more in a small network.

    They take ties in proportion to weight unless `weighted` is off, and either way along a directed tie
    unless `follow_direction` is on. `window` and `negatives` are word2vec's.
    """

    _: KW_ONLY
    walks: int | None = None
    length: int = 80
    window: int = 10
    negatives: int = 10
    weighted: bool = True
    follow_direction: bool = False

    if TYPE_CHECKING:

        @property
        def dimensions(self) -> int: ...

    def __post_init__(self) -> None:
        if self.walks is not None:
            check_count("walks", self.walks)
        for name, most in LIMITS.items():
            check_count(name, getattr(self, name), least=2 if name == "length" else 1)
            if getattr(self, name) > most:
                raise InputError(f"{name} can be at most {most:,}, not {getattr(self, name):,}.")
        self.check_flags()

    def train(self, data: Network, seed: int, progress: bool) -> WalkResult:
        from bayesnet.embeddings.walk.fitting import fit_walk_method

        return fit_walk_method(self, data, seed, progress)

    def settled(self, net: Network, merits: Callable[[list[Self]], list[float]]) -> Self:
        """The model with any open choice made. `merits` scores candidates on validation ties."""
        return self

    def embed(
        self, net: Network, random: np.random.Generator, report: Report = lambda share: None
    ) -> Embedded:
        """The vectors alone, without the calibration that `bn.fit` adds."""
        return Embedded(self._vectors(Walker([self.routes(net)]), self.dimensions, random, report))

    def routes(self, net: Network) -> csr_array:
        """The weight with which a walk goes from each node to each other."""
        adjacency = net.adjacency()
        if self.weighted and (adjacency.data < 0).any():
            raise InputError(
                "Walks take ties in proportion to weight, and some weights are negative. "
                "Leave those ties out, or set weighted=False to treat all ties alike."
            )
        if net.directed and not self.follow_direction:
            adjacency = abs(adjacency) + abs(adjacency).T
        return adjacency if self.weighted and net.weighted else (adjacency != 0).astype(float)

    def skip_gram(self, width: int) -> SkipGram:
        from bayesnet.embeddings.skipgram import SkipGram

        return SkipGram(width, self.window, self.negatives, rate=1.5, add_contexts=True)

    def for_density(self, net: Network) -> Self:
        """With more walks if the nodes have so many ties that the usual number would see too little of each."""
        wanted = min(MOST_WALKS_EACH, LEAST_WALKS_EACH + round((2 * net.n_edges / net.n_nodes - DENSE) / 3))
        return (
            replace(self, walks=wanted) if not self.walks and wanted > self.walks_each(net.n_nodes) else self
        )

    def walks_each(self, starts: int) -> int:
        return self.walks or max(LEAST_WALKS_EACH, math.ceil(LEAST_WALKS / max(starts, 1)))

    def _vectors(
        self, walker: Walker, width: int, random: np.random.Generator, report: Report, puller: Any = None
    ) -> np.ndarray:
        corpus = walker.corpus(self.walks_each(walker.starts.size), self.length, random)
        return self.skip_gram(width).train(corpus, random, puller=puller, report=report)


@dataclass(frozen=True, repr=False)
class DeepWalk(WalkMethod):
    """The skip-gram on plain random walks."""

    dimensions: int = 32


@dataclass(frozen=True, repr=False)
class Node2Vec(WalkMethod):
    """The skip-gram on second-order walks: a low `p` turns back, and a low `q` strays.

    Each that is unset is chosen from 0.25, 0.5, 1, 2 and 4 on validation ties, q first.
    """

    dimensions: int = 32
    p: float | None = None
    q: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_bias(*(1 if bias is None else bias for bias in (self.p, self.q)))

    def settled(self, net: Network, merits: Callable[[list[Self]], list[float]]) -> Self:
        best = replace(self, p=self.p or 1.0, q=self.q or 1.0)
        for name in ("q", "p"):
            if getattr(self, name) is None:
                candidates = [replace(best, **{name: bias}) for bias in BIASES]  # type: ignore[arg-type]
                best = candidates[np.argmax(merits(candidates))]
        return best

    def embed(
        self, net: Network, random: np.random.Generator, report: Report = lambda share: None
    ) -> Embedded:
        if self.p is None or self.q is None:
            raise InputError("Give both p and q, or use bn.fit, which chooses them.")
        walker = SecondOrderWalker(self.routes(net), self.p, self.q)
        return Embedded(self._vectors(walker, self.dimensions, random, report))


@dataclass(frozen=True, repr=False)
class EMGC(WalkMethod):
    """DeepWalk's vectors, drawn towards Louvain's communities at each of the finest `levels` in turn.

    `dimensions` is the total width. By default every level has all of it, and they are merged with DeepWalk's
    vectors and the coarsest communities'. As `published`, the levels divide it and stand side by side, and other
    communities repel. Where Louvain finds fewer levels, its last is used again.
    """

    dimensions: int = 32
    levels: int = 2
    _: KW_ONLY
    published: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("levels", self.levels)
        if self.levels > MOST_LEVELS:
            raise InputError(
                f"levels can be at most {MOST_LEVELS}, not {self.levels}. Louvain seldom finds 6."
            )
        if self.published and self.dimensions % self.levels:
            raise InputError(
                f"The published EMGC divides its {self.dimensions} dimensions among {self.levels} levels. "
                f"Give a multiple of {self.levels}; the paper's setting is dimensions={16 * self.levels}."
            )

    def embed(
        self, net: Network, random: np.random.Generator, report: Report = lambda share: None
    ) -> Embedded:
        routes = self.routes(net)
        width = self.dimensions // self.levels if self.published else self.dimensions
        rate, negatives = (0.01, self.negatives) if self.published else (1.0, 0)
        stages = [self._vectors(Walker([routes]), width, random, report)]
        levels = louvain_levels(routes, random)
        for level in range(self.levels):
            stages.append(
                drawn_together(stages[-1], levels[min(level, len(levels) - 1)], rate, negatives, random)
            )
        return Embedded(np.hstack(stages[1:]) if self.published else merged(stages, levels[-1]), levels)


@dataclass(frozen=True, repr=False)
class ClusteredMethod(WalkMethod):
    """The skip-gram, while `communities` clusters of the vectors pull on them with this `strength`."""

    communities: int
    dimensions: int = 32
    _: KW_ONLY
    strength: float = 0.5

    pull: ClassVar[type[Clusters]]

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("communities", self.communities)
        check_positive("strength", self.strength)

    def settled(self, net: Network, merits: Callable[[list[Self]], list[float]]) -> Self:
        if self.communities > net.n_nodes:
            raise InputError(
                f"{net.n_nodes} nodes cannot form {self.communities} communities. Ask for fewer."
            )
        return self

    def embed(
        self, net: Network, random: np.random.Generator, report: Report = lambda share: None
    ) -> Embedded:
        routes = self.routes(net)
        puller = self.pull(routes, self.communities, self.strength, random)
        vectors = self._vectors(Walker([routes]), self.dimensions, random, report, puller)
        return Embedded(vectors, puller.labels(vectors)[None])


@dataclass(frozen=True, repr=False)
class ComE(ClusteredMethod):
    """The skip-gram, while each node's neighbours and a Gaussian mixture of `communities` pull on it."""

    pull = Mixture


@dataclass(frozen=True, repr=False)
class GEMSEC(ClusteredMethod):
    """The skip-gram, while the nearest of `communities` centres pulls on each node, ever harder."""

    pull = Clusters
