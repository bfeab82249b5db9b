"""The choice among sizes of one model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bayesnet.data import Network
from bayesnet.errors import InputError
from bayesnet.evaluation.block_validation import validate_blocks
from bayesnet.evaluation.standings import Comparison
from bayesnet.method import Settings

MOST_COMMUNITIES = 8
MOST_VALIDATED_NODES = 2000
BY_BLOCKS, BY_MODEL = "minus the held-out squared error", "held-out log score"


class Selection:
    """`table` has a row for each candidate. The simplest within one standard error of the top score is chosen.

    Past the right size the score is nearly flat, so the top score alone would often pick too large a model.
    """

    def __init__(self, candidates: pd.DataFrame, comparison: Comparison, criterion: str) -> None:
        """`candidates` holds the settings of the comparison's models, simplest first."""
        if comparison.best is None:
            raise InputError(f"No candidate could be fitted. {comparison.failures[0]}")
        self.comparison, self.criterion = comparison, criterion
        standing = comparison.table.rename(columns={comparison.metric: "score"})
        table = candidates.join(standing[["score", "difference", "se"]])
        complete = standing["failed"] <= standing["failed"].iloc[0]
        close = (table["difference"] >= -table["se"].fillna(0)) & complete.reindex(table.index)
        self._chosen = int(close.to_numpy().argmax())
        self._candidates = candidates
        self.table = table.assign(chosen=np.arange(len(table)) == self._chosen).reset_index(drop=True)

    @property
    def best(self) -> dict[str, Any]:
        """The chosen settings, such as `{"communities": 3, "dimensions": 2}`."""
        return self._candidates.to_dict("records")[self._chosen]

    def summary(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.best.items())
        lines = [f"Chosen by {self.criterion}: {settings}."]
        for name in self._candidates.columns.intersection(["communities", "dimensions"]):
            if self._candidates[name].min() < self.best[name] == self._candidates[name].max():
                lines.append(f"That is the most {name} tried, and more might do better.")
        table = self.table.assign(chosen=np.where(self.table["chosen"], "*", ""))
        shown = table.to_string(index=False, float_format="{:.4f}".format, na_rep="")
        return "\n".join([*lines, "", shown, *self.comparison.notes])

    def plot(self, ax: Any = None) -> Any:
        """Each candidate's score, with the standard error of its gap to the top one."""
        from bayesnet import plot

        return plot.selection(self, ax=ax)

    def __repr__(self) -> str:
        return self.summary()


def usual_communities(net: Network) -> range:
    return range(1, max(1, min(MOST_COMMUNITIES, net.n_nodes // 4)) + 1)


@dataclass(frozen=True, repr=False)
class WithChosenCommunities(Settings):
    """A model whose number of communities comes from whatever it is fitted to.

    That is by network cross-validation or, for a large network, by its spectrum.
    """

    model: Any

    def choose(self, net: Network, seed: int) -> Any:
        if net.n_nodes > MOST_VALIDATED_NODES:
            from bayesnet.inference.patterns import count_communities
            from bayesnet.models.ties import Ties

            return replace(self.model, communities=count_communities(Ties.of(net), MOST_COMMUNITIES))
        selection = Selection(*validate_blocks(net, usual_communities(net), None, None, seed), BY_BLOCKS)
        return replace(self.model, communities=selection.best["communities"])
