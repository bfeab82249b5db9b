"""Pairs to learn from and to validate on. Each step's ties are hidden from all that the step sees."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from bayesnet.data.negatives import NonTies, draw_nodes
from bayesnet.data.splits import count_non_ties
from bayesnet.data.ties import pair_keys
from bayesnet.embeddings.neural.graph import Graph
from bayesnet.embeddings.neural.messages import pad, padded_size
from bayesnet.embeddings.neural.overlap import PATHS
from bayesnet.embeddings.neural.pair_features import PairFeatures
from bayesnet.embeddings.neural.scoring import Batch
from bayesnet.embeddings.neural.validation import Validation

VALIDATION_SHARE, MOST_VALIDATION_TIES = 0.1, 4000
HIDDEN_SHARE = 0.15
STEPS_A_VIEW = 16  # at most
STEPS_A_ROUND = 16
FEWEST_NEGATIVES = 256
MIXTURE = (0.3, 0.35, 0.3, 0.05)  # targets that are uniform, by degree, two steps away, and one step away


class Pairs(NamedTuple):
    sources: np.ndarray
    targets: np.ndarray
    tied: np.ndarray
    features: np.ndarray
    rate: np.ndarray  # how often a non-tie of this description is drawn, on average


class Examples:
    def __init__(self, graph: Graph, random: np.random.Generator) -> None:
        self._graph, self._random, self._non_ties = graph, random, NonTies(graph.net)
        count = graph.keys.size
        order = random.permutation(count)
        self._validating, self._learning = np.split(
            order, [min(int(VALIDATION_SHARE * count), MOST_VALIDATION_TIES)]
        )
        self.visible = self._without(np.ones(count, bool), self._validating)
        self._salt = random.integers(2**63, dtype=np.uint64)
        self._active = graph.present().astype(float)
        self._log_odds = np.log((count + 0.5) / (count_non_ties(graph.net) + 0.5))

    def validation(self, features: PairFeatures) -> Validation:
        """Ties and non-ties that training never meets, with weights that restore the network's density."""
        ties, graph = self._validating, self._graph
        draws = round(max(8 * ties.size, FEWEST_NEGATIVES) / VALIDATION_SHARE)
        pairs = self._with_informed_negatives(ties, self.visible, features, draws, reserved=True)
        each = ties.size / graph.keys.size / VALIDATION_SHARE / (1 if graph.directed else 2)
        weights = np.where(pairs.tied, 1, each / pairs.rate)
        return Validation(pairs.sources, pairs.targets, pairs.features, pairs.tied, weights, self._log_odds)

    def rounds(self, batch: int, negatives: int, informed: bool) -> Iterator[Batch]:
        """The batches of one round after another, stacked."""
        steps, rows = self._steps(batch, negatives, informed), 0
        while True:
            batches = list(islice(steps, STEPS_A_ROUND))
            if (needed := max(step.rows.size for step in batches)) > rows:
                rows = min(padded_size(needed + needed // 32 + 32), self._graph.size)
            batches = [step._replace(rows=pad(step.rows, rows)) for step in batches]
            yield Batch(*map(np.stack, zip(*batches, strict=True)))

    def _steps(self, batch: int, negatives: int, informed: bool) -> Iterator[Batch]:
        graph, random = self._graph, self._random
        # Pair features are costly, so one choice of hidden ties serves several steps.
        hidden = int(
            np.clip(HIDDEN_SHARE * self._learning.size, 1, batch * (STEPS_A_VIEW if informed else 1))
        )
        steps = -(-hidden // batch)
        draws = max(negatives * hidden, FEWEST_NEGATIVES if informed else 0)
        size = padded_size(-(-(hidden + draws) // steps))
        while True:
            ties = random.choice(self._learning, hidden, replace=False)
            visible = self._without(self.visible, ties)
            if informed:
                pairs = self._with_informed_negatives(
                    ties, visible, PairFeatures(graph, visible, random), draws
                )
                tie_rate = hidden / graph.keys.size / (1 if graph.directed else 2)
                offset = self._log_odds + np.log(tie_rate / pairs.rate / (1 - VALIDATION_SHARE))
            else:
                pairs = self._with_corrupted(ties, negatives)
                offset = np.zeros(pairs.tied.size)
            seen = graph.tie_weights(visible), graph.node_features(visible)
            for part in np.array_split(random.permutation(offset.size), steps):
                rows, ends = np.unique(np.r_[pairs.sources[part], pairs.targets[part]], return_inverse=True)
                share = np.full(part.size, steps / hidden)
                numbers = (
                    x.astype(np.float32)
                    for x in (pairs.features[part], pairs.tied[part], offset[part], share)
                )
                yield Batch(*seen, rows, *(pad(x, size) for x in (*np.split(ends, 2), *numbers)))

    def _with_corrupted(self, ties: np.ndarray, negatives: int) -> Pairs:
        """Each tie, and copies of it with one end replaced at random."""
        ends = self._ends(ties)
        copies = np.tile(ends, negatives)
        count = copies.shape[1]
        copies[self._random.integers(2, size=count), np.arange(count)] = self._random.integers(
            self._graph.size, size=count
        )
        sources, targets = np.c_[ends, self._usable(copies, reserved=False)]
        tied = np.arange(sources.size) < ties.size
        return Pairs(sources, targets, tied, np.empty((tied.size, 0)), np.ones(tied.size))

    def _with_informed_negatives(
        self,
        ties: np.ndarray,
        visible: np.ndarray,
        features: PairFeatures,
        draws: int,
        reserved: bool = False,
    ) -> Pairs:
        """Mostly non-ties that look like ties. Each one's chance is known, so training can undo the bias."""
        graph, random, near = self._graph, self._random, features.near
        sending, receiving = (
            np.bincount(end[visible[graph.arcs[2]]], minlength=graph.size) for end in graph.arcs[:2]
        )
        anyone = self._active / self._active.sum()
        sending, receiving = (
            (degree + self._active) / (degree + self._active).sum() for degree in (sending, receiving)
        )
        counts = random.multinomial(draws, MIXTURE)
        starts = draw_nodes(sending, draws, random)
        _, _, far, close = np.split(starts, np.cumsum(counts[:-1]))
        drawn = [draw_nodes(anyone, counts[0], random), draw_nodes(receiving, counts[1], random)]
        drawn += [near.step(near.step(far, random), random), near.step(close, random)]

        sources, targets = np.c_[
            self._ends(ties), self._usable(np.stack([starts, np.concatenate(drawn)]), reserved)
        ]
        found = features.of_pairs(sources, targets)
        degree = np.maximum(near.degree[sources], 1)
        chances = anyone[targets], receiving[targets], found[:, 0] / degree, (found[:, PATHS] > 0) / degree
        rate = (
            draws
            * sending[sources]
            * sum(share * chance for share, chance in zip(MIXTURE, chances, strict=True))
        )
        return Pairs(sources, targets, np.arange(sources.size) < ties.size, found, rate)

    def _ends(self, ties: np.ndarray) -> np.ndarray:
        ends = np.stack([self._graph.sources[ties], self._graph.targets[ties]])
        return ends if self._graph.directed else self._random.permuted(ends, axis=0)

    def _usable(self, ends: np.ndarray, reserved: bool) -> np.ndarray:
        """The non-ties among these pairs. A hash of the pair reserves some for validation."""
        mixed = (
            pair_keys(ends[0], ends[1], self._graph.size, self._graph.directed).astype(np.uint64) + self._salt
        )
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
            mixed = (mixed ^ (mixed >> 30)) * np.uint64(factor)
        ends = ends[:, (mixed < np.uint64(VALIDATION_SHARE * 2**64)) == reserved]
        return ends[:, self._non_ties.holds(ends[0], ends[1])]

    @staticmethod
    def _without(visible: np.ndarray, ties: np.ndarray) -> np.ndarray:
        visible = visible.copy()
        visible[ties] = False
        return visible
