"""How well models pick out held-out ties: against sampled non-ties, and ranked among all nodes."""

from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayesnet.data import Network, as_network
from bayesnet.data.click_network import ClickNetwork
from bayesnet.data.negatives import NONE, NonTies
from bayesnet.data.splits import hold_out_ties
from bayesnet.embeddings.neural.flows import row_chunks, shares_of_new_ties
from bayesnet.embeddings.neural.result import NeuralResult
from bayesnet.embeddings.rating.methods import RatingMethod
from bayesnet.errors import InputError, check_count
from bayesnet.evaluation.candidates import named
from bayesnet.evaluation.heuristics import RowScores, heuristics
from bayesnet.evaluation.metrics import auc
from bayesnet.fitting import fit_model
from bayesnet.result import LinkResult

NEGATIVES = ("uniform", "degree-matched")
HITS = (1, 3, 10)
VALIDATION_SHARE = 0.2  # of the held-out ties


class RankingTask(NamedTuple):
    """A network to train on, and held-out ties by position. The first `validating` of them set thresholds."""

    whole: Network
    train: Network
    sources: np.ndarray
    targets: np.ndarray  # (3, ties): the tie's own, a uniform non-tie's, and a degree-matched one's
    validating: int


def ranking_task(data: Any, *, train: float = 0.8, split: str = "random", seed: int = 0) -> RankingTask:
    """Keep the share `train` of the ties, at random or the earliest. The others look like non-ties."""
    check_count("seed", seed, least=0)
    if not isinstance(train, Real) or not 0 < float(train) < 1:
        raise InputError(f"train must be a share between 0 and 1, such as 0.8, not {train!r}.")
    net, random = as_network(data), np.random.default_rng(seed)
    if split == "random":
        kept, held, _ = hold_out_ties(net, 1 - train, random)
    elif split != "time":
        raise InputError(f"split={split!r} is not known. Choose from 'random', 'time'.")
    elif isinstance(net, ClickNetwork):
        kept, held, _ = net.split_by_time(1 - train)
    else:
        raise InputError("split='time' needs the times of the ties. Read the log with bn.read_clicks.")
    ends = np.stack([held.sources, held.targets])
    sources, targets = ends if net.directed else random.permuted(ends, axis=0)
    validating, non_ties = int(VALIDATION_SHARE * sources.size), NonTies(net)
    if not validating:
        raise InputError(f"Only {sources.size} ties would be held out, and 5 are needed. Lower train=.")
    negatives = non_ties.targets(sources, random), non_ties.targets(sources, random, among=targets)
    return RankingTask(net, kept, sources, np.stack([targets, *negatives]), validating)


def evaluate_links(
    data: Any,
    models: Any = (),
    *,
    train: float = 0.8,
    split: str = "random",
    seed: int = 0,
    progress: bool = True,
) -> pd.DataFrame:
    """One row for each of `models` (a list, or a dict by name), and one for each heuristic.

    `split="time"` trains on the earliest ties of a click log. See `score_rows` for the columns.
    """
    models = named(models) if models else {}
    for model in models.values():
        if isinstance(model, RatingMethod):
            raise InputError(f"{model!r} predicts ratings, not links. Use bn.compare on the ratings.")
    task = ranking_task(data, train=train, split=split, seed=seed)
    rows = {
        name: score_fit(task, fit_model(task.train, model, seed=seed, progress=progress))
        for name, model in models.items()
    }
    rows |= {name: score_rows(task, scores) for name, scores in heuristics(task.train).items()}
    return pd.DataFrame(rows).T.rename_axis("model")


def score_fit(task: RankingTask, fit: LinkResult) -> pd.Series:
    """`score_rows` for a fit to `task.train`."""
    # Other results' `row_scores` only rank as their predictions do.
    return score_rows(
        task, fit.row_scores if isinstance(fit, NeuralResult) else partial(LinkResult.row_scores, fit)
    )


def score_rows(task: RankingTask, row_scores: RowScores) -> pd.Series:
    """The scores of anything that gives each pair a number of at least 0, a few sources at a time.

    A tie and its non-tie share their source, so pairs are compared by their share of the source's total,
    as `predict_next` gives it. `pair_auc` compares the numbers as they are. Ranks are filtered: the source's
    other ties, held out or not, do not compete.
    """
    raw, shares, ranks = (
        np.zeros(task.targets.shape),
        np.zeros(task.targets.shape),
        np.zeros(task.sources.size),
    )
    known, everyone = task.whole.adjacency(), np.arange(task.whole.n_nodes)
    for rows, ties, row in row_chunks(task.sources, everyone.size):
        scores, targets = row_scores(rows), task.targets[:, ties]
        raw[:, ties] = scores[row, targets]
        shares[:, ties] = shares_of_new_ties(task.train, rows, scores)[row, targets]
        rivals = task.whole.can_tie(rows[:, None], everyone)
        rivals[known[rows].nonzero()] = False
        ranks[ties] = [
            filtered_rank(own, scores[at], rivals[at]) for own, at in zip(raw[0, ties], row, strict=True)
        ]
    testing = np.arange(ranks.size) >= task.validating
    found = {}
    for kind, name in enumerate(NEGATIVES, 1):
        paired = task.targets[kind] != NONE
        test, validation = (shares[[0, kind]][:, paired & part] for part in (testing, ~testing))
        areas = {"auc": _auc(test), "pair_auc": _auc(raw[[0, kind]][:, paired & testing])}
        found[name] = areas | classification_scores(test[0], test[1], best_threshold(*validation))
    found["ranking"] = {"mrr": np.mean(1 / ranks[testing])} | {
        f"hits@{k}": np.mean(ranks[testing] <= k) for k in HITS
    }
    return pd.concat({name: pd.Series(scores) for name, scores in found.items()})


def filtered_rank(own: float, scores: np.ndarray, rivals: np.ndarray) -> float:
    """From 1, among the `rivals`. Equal scores share the mean of their ranks."""
    return 1 + (np.count_nonzero((scores > own) & rivals) + np.count_nonzero((scores >= own) & rivals)) / 2


def best_threshold(ties: np.ndarray, non_ties: np.ndarray) -> float:
    """The score above which calling a tie is right most often."""
    cuts = np.unique(np.r_[-np.inf, ties, non_ties])
    below = [np.searchsorted(np.sort(scores), cuts, side="right") for scores in (ties, non_ties)]
    return float(cuts[np.argmax(below[1] - below[0])])


def classification_scores(ties: np.ndarray, non_ties: np.ndarray, threshold: float) -> dict[str, float]:
    right, wrong = np.sum(ties > threshold), np.sum(non_ties > threshold)
    with np.errstate(invalid="ignore"):
        return {
            "accuracy": (right + non_ties.size - wrong) / (ties.size + non_ties.size),
            "precision": right / (right + wrong),
            "recall": right / ties.size,
            "f1": 2 * right / (right + wrong + ties.size),
        }


def _auc(scores: np.ndarray) -> float:
    """Of (2, pairs): the ties' scores, then the non-ties'."""
    return auc(np.repeat([True, False], scores.shape[1]), scores.ravel())
