"""A network of jumps that remembers its clicks, so that hiding a tie also hides the time spent on it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from bayesnet.data.network import Network
from bayesnet.data.records import Records
from bayesnet.data.splits import HeldOut, Split
from bayesnet.data.ties import pair_keys, settle
from bayesnet.errors import InputError


class Log(NamedTuple):
    """Clicks in order of visit, then of time."""

    node: np.ndarray
    time: np.ndarray  # microseconds
    jumps: np.ndarray  # whether the next click belongs to the same visit
    dwell: np.ndarray  # seconds until that click; NaN where it was not measured

    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """The source and the target of each jump."""
        return self.node[self.jumps], self.node[1:][self.jumps[:-1]]

    def keep(self, clicks: np.ndarray, jumps: np.ndarray) -> Log:
        """Only these clicks and, between them, only these jumps."""
        dwell = np.where(jumps, self.dwell, np.nan)
        return Log(self.node[clicks], self.time[clicks], jumps[clicks], dwell[clicks])

    def records(self, nodes: pd.Index) -> Records:
        size, timed = len(nodes), ~np.isnan(self.dwell)
        measured = np.bincount(self.node[timed], minlength=size)
        total = np.where(measured > 0, np.bincount(self.node[timed], self.dwell[timed], size), np.nan)
        by_node = {
            "clicks": np.bincount(self.node, minlength=size),
            "dwell": total,
            "mean_dwell": total / measured,
        }
        sources, targets = self.ends()
        return Records(nodes, sources, targets, np.ones(sources.size), True, pd.DataFrame(by_node))


@dataclass(frozen=True, eq=False, repr=False)
class ClickNetwork(Network):
    """What `read_clicks` returns. A tie's weight is its number of jumps.

    `node_data` has `clicks`, and `dwell` and `mean_dwell` in seconds over the clicks whose time is known.
    """

    _log: Log = field(kw_only=True)

    @classmethod
    def from_log(cls, log: Log, nodes: pd.Index, notes: tuple[str, ...] = ()) -> Self:
        net = Network.from_records(log.records(nodes))
        return cls(net._node_data, net._ties, None, notes, _log=log)

    def without_log(self) -> Network:
        """The same ties and totals, without anyone's trail of clicks. This is what a saved fit holds."""
        return Network(self._node_data, self._ties, None, self._notes)

    def clicked(self) -> np.ndarray:
        """False for the nodes whose every click was hidden, or came after a split."""
        return np.bincount(self._log.node, minlength=self.n_nodes) > 0

    def timed_jumps(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Source, target (by position) and dwell time of each jump that has one, loops included."""
        seconds = self._log.dwell[self._log.jumps]
        sources, targets = self._log.ends()
        timed = ~np.isnan(seconds)
        return sources[timed], targets[timed], seconds[timed]

    def hide(self, pairs: Any) -> Self:
        """As `Network.hide`. The pairs' jumps leave the log, with the clicks that only they accounted for."""
        hidden, log = super().hide(pairs), self._log
        cut = log.jumps.copy()
        cut[log.jumps] = np.isin(pair_keys(*log.ends(), self.n_nodes, True), hidden._ties.unobserved)
        jumps = log.jumps & ~cut
        return hidden._with_log(log.keep(_touched(jumps) | ~_touched(cut), jumps))

    def split_by_time(self, share: float) -> Split:
        """Hold out the `share` of ties that appeared last, in order of time.

        Training holds only the earlier clicks, so later jumps add nothing to its weights or dwell times.
        """
        if not 0 < share < 1:
            raise InputError(f"The share of ties to hold out must lie between 0 and 1, not {share!r}.")
        log, ties = self._log, self._ties
        keys = pd.Series(log.time[1:][log.jumps[:-1]], pair_keys(*log.ends(), self.n_nodes, True))
        first = keys.groupby(level=0).min().loc[ties.keys].to_numpy()
        order = np.argsort(first, kind="stable")
        earlier = order[: int((1 - share) * order.size) + 1]
        if not order.size or first[earlier[-1]] == first.min():
            raise InputError("The ties do not appear at enough different times to be split by time.")
        start = first[earlier[-1]]
        clicks = log.time < start
        train = self._with_log(log.keep(clicks, log.jumps & np.roll(clicks, -1)))
        later = order[first[order] >= start]
        sources, targets = np.divmod(ties.keys[later], self.n_nodes)
        test = HeldOut(sources, targets, ties.weight[later], np.ones(later.size))
        return Split(train, test, train.n_edges / self.n_edges)

    def _with_log(self, log: Log) -> Self:
        records = log.records(self.nodes)
        assert records.node_data is not None
        data = self._node_data.assign(
            **{name: column.to_numpy() for name, column in records.node_data.items()}
        )
        ties = replace(settle(records, None), unobserved=self._ties.unobserved)
        return replace(self, _node_data=data, _ties=ties, _notes=(), _log=log)


def _touched(jumps: np.ndarray) -> np.ndarray:
    """The clicks at either end of these jumps."""
    return jumps | np.roll(jumps, 1)
