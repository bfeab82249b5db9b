"""A trained neural link predictor."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from bayesnet.data import Network
from bayesnet.embeddings.neural.flows import row_chunks, shares_of_new_ties
from bayesnet.embeddings.neural.graph import Graph
from bayesnet.embeddings.neural.learning import Learned, final_scorer
from bayesnet.embeddings.neural.scoring import Scorer
from bayesnet.links import locate_possible
from bayesnet.process import one_thread
from bayesnet.result import LinkResult

if TYPE_CHECKING:
    import xarray as xr


class NeuralResult(LinkResult):
    """`predict` is the probability that a pair has a tie, at the network's own density."""

    most_scanned_nodes = 2000  # each pair passes through the decoder's layers

    def __init__(self, network: Network, model: Any, seed: int, learned: Learned) -> None:
        self.network, self.model, self.seed, self._learned = network, model, seed, learned

    @property
    def embedding(self) -> pd.DataFrame:
        """The encoder's vectors, by node."""
        return pd.DataFrame(self._learned.states, index=self.network.nodes, copy=True).rename_axis(
            columns="dimension"
        )

    @property
    def history(self) -> pd.Series:
        """The log loss of the validation pairs, by step of training."""
        steps = self._learned.steps_a_round * np.arange(1, self._learned.validation_loss.size + 1)
        return pd.Series(
            self._learned.validation_loss, pd.Index(steps, name="step"), name="validation_loss", copy=True
        )

    def predict_next(self, pairs: Any) -> np.ndarray:
        """The probability that the source's next new tie goes to the target; 0 where it has that tie already.

        This is `predict` over its sum for the source, so it compares pairs across busy and quiet sources.
        """
        sources, targets = locate_possible(self.network, pairs)
        found = np.empty(sources.size)
        for rows, places, row in row_chunks(sources, self.network.n_nodes):
            found[places] = shares_of_new_ties(self.network, rows, self.row_scores(rows))[
                row, targets[places]
            ]
        return found

    def rank_nodes(self) -> pd.DataFrame:
        """Each node's mean probability of a tie as a target and as a source, the likeliest target first."""
        net, everyone = self.network, np.arange(self.network.n_nodes)
        received, sent, partners = np.zeros((3, everyone.size))
        for rows, _, _ in row_chunks(everyone, everyone.size):
            possible = net.can_tie(rows[:, None], everyone)
            chances = self.row_scores(rows) * possible
            received += chances.sum(axis=0)
            sent[rows], partners[rows] = chances.sum(axis=1), possible.sum(axis=1)
        table = pd.DataFrame(
            {"as_target": received / partners, "as_source": sent / partners}, index=net.nodes
        )
        ranks = table.rank(ascending=False, method="min").astype(int)
        table = table.assign(target_rank=ranks["as_target"], source_rank=ranks["as_source"])
        return table.sort_values("target_rank", kind="stable")

    def expected(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self._probability(self._scorer.of_pairs(sources, targets))

    def row_scores(self, rows: np.ndarray) -> np.ndarray:
        with one_thread():
            return self._probability(self._scorer.of_rows(rows))

    def summary(self) -> str:
        net, learned = self.network, self._learned
        kept, made = learned.best_round * learned.steps_a_round, self.history.index[-1]
        if self.history.isna().all():
            training = f"Trained for {made:,} steps. The network is too small or too dense to validate on."
        else:
            training = (
                f"Kept step {kept:,} of {made:,}, with a validation log loss of {self.history[kept]:.3g}."
            )
            training += " It was still falling: more steps= may help." if kept == made else ""
        return f"{self.model!r} on {net.n_nodes:,} nodes and {net.n_edges:,} ties\n{training}"

    def stored(self) -> dict[str, xr.Dataset]:
        from bayesnet.storage import pack

        return {"fit": pack(network=self.network, **self._learned._asdict())}

    @classmethod
    def restore(cls, groups: dict[str, xr.Dataset], model: Any, seed: int) -> Self:
        from bayesnet.storage import unpack

        values = unpack(groups["fit"])
        return cls(values.pop("network"), model, seed, Learned(**values))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_scorer"}

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        intercept, slope = self._learned.line
        return expit(np.clip(intercept + slope * scores, -30, 30))

    @cached_property
    def _scorer(self) -> Scorer:
        learned, graph = self._learned, Graph(self.network)
        return final_scorer(
            graph, self.model.recipe(), self.seed, learned.decoder, learned.states, learned.node_features
        )
